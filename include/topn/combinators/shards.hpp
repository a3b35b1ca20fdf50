#pragma once

// Many groups on many threads. Merging big tables one after another would leave all threads but one
// idle, so the keys are dealt out by hash, and each thread builds the one shard that holds its own.

#include <topn/combinators/grouping.hpp>
#include <topn/core/parts.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Groups whose keys are in no other shard.
template <class State>
struct shard {
  State state;
  /// For each group, a number that gives its place in the order of first appearance. They ascend.
  large_vector<std::size_t> origins;

  /// Notes the groups that a block opened, given `origin_of(i)` for its i-th entry.
  void note_origins(const group_id* ids, const auto& origin_of) {
    std::size_t next = origins.size();
    origins.resize(state.size());
    // Each entry writes the next group's origin, and the last to do so is the one that opened it.
    for (std::size_t i = 0; next < origins.size(); ++i) {
      origins[next] = origin_of(i);
      next += ids[i] == next;
    }
  }
};

/// With more threads than this, the time that each spends on the others' rows is too much.
inline constexpr std::size_t max_scanning_threads = 4;

/// The keys that one of `count` shards takes: those whose hashes lie in a range.
class key_share {
 public:
  key_share(std::size_t count, std::size_t index) noexcept
      : width_(width_for(count)), first_(index * width_) {}

  [[nodiscard]] TOPN_INLINE bool has(std::uint64_t word) const noexcept {
    return hash(word) - first_ < width_;
  }

  /// The index of the share that has a key.
  TOPN_INLINE static std::size_t of(std::uint64_t word, std::size_t count) noexcept {
    return static_cast<std::uint32_t>(hash(word)) / static_cast<std::uint32_t>(width_for(count));
  }

 private:
  TOPN_INLINE static std::uint64_t hash(std::uint64_t word) noexcept {
    return word * golden_multiplier >> 33;
  }
  TOPN_INLINE static std::uint64_t width_for(std::size_t count) noexcept {
    return 0x7FFF'FFFF / count + 1;
  }

  std::uint64_t width_;
  std::uint64_t first_;
};

/// Runs `fill(shard, index)` on a thread for each of `count` new shards.
template <class Row, class Grouping, class Fill>
auto build_shards(const Grouping& grouping, std::size_t count, const Fill& fill) {
  return results_of_tasks(count, [&](std::size_t index) {
    shard<state_t<Grouping, Row>> own{grouping.template start<Row>(), {}};
    fill(own, index);
    return own;
  });
}

/// The shards of the merge of consecutive parts, which are used up.
template <class Grouping, class State>
std::vector<shard<State>> shards_of_parts(const Grouping& grouping, std::vector<State>& parts,
                                          std::size_t count) {
  const auto dealt = results_of_tasks(parts.size(), [&](std::size_t part) {
    const auto& table = parts[part].table;
    large_vector<large_vector<group_id>> hands(count);
    for (auto& hand : hands) hand.reserve(table.size() / count + table.size() / count / 8);
    for (group_id id = 0; id < table.size(); ++id) {
      hands[key_share::of(table.word_of(id), count)].push_back(id);
    }
    return hands;
  });
  const auto fill = [&](shard<State>& own, std::size_t index) {
    own.state.table.reserve(dealt[0][index].size());
    std::size_t earlier = 0;
    for (std::size_t part = 0; part < parts.size(); earlier += parts[part++].size()) {
      const auto merge = [&](std::span<const group_id> hand, std::size_t /*offset*/) {
        group_id ids[lookup_rows];
        grouping.merge_block(own.state, parts[part], hand, ids);
        own.note_origins(ids, [&](std::size_t i) { return earlier + hand[i]; });
      };
      for_each_block(std::span(dealt[part][index]), merge, lookup_rows);
    }
  };
  auto shards = build_shards<typename State::row_type>(grouping, count, fill);
  destroy_on_threads(parts);
  return shards;
}

/// The shards of a batch. Every thread hashes every key, and adds only the rows that are its own.
template <class Row, class Grouping, class Rows>
auto shards_of_rows(const Grouping& grouping, const Rows& rows, std::size_t count) {
  return build_shards<Row>(grouping, count, [&](auto& own, std::size_t index) {
    using Table = decltype(own.state.table);
    const auto add_own = [&](const Rows stretch, std::size_t offset) {
      const std::uint64_t seed = own.state.table.seed();
      const held_t<std::remove_cvref_t<decltype(grouping.key())>> key = grouping.key();
      const key_share share(count, index);
      std::uint32_t positions[max_scanning_threads * lookup_rows];
      std::uint32_t* end = positions;
      unrolled(stretch.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
        *end = static_cast<std::uint32_t>(i);
        end += share.has(
            Table::word(Table::form::prepare(project(key, read_ahead(stretch, i)), seed), seed));
      });
      const auto add = [&](const picked_batch<Rows>& picked, std::size_t /*offset*/) {
        group_id ids[lookup_rows];
        grouping.add_block(own.state, picked, ids);
        own.note_origins(ids, [&](std::size_t i) { return offset + picked.positions[i]; });
      };
      for_each_block(picked_batch<Rows>{stretch, {positions, end}}, add, lookup_rows);
    };
    for_each_block(rows, add_own,
                   count * (lookup_rows - lookup_rows / 8));  // Mostly one block each.
  });
}

/// Whether `shards_of_rows` beats cutting the rows into slices and merging those. It does with few
/// rows to a group, and no key that would overload one thread.
template <class Row, class Grouping, class Rows>
bool rows_suit_shards(const Grouping& grouping, const Rows& rows, std::size_t threads) {
  if (threads > max_scanning_threads) return false;
  const auto state = grouping.template start<Row>();
  key_sample<decltype(state.table)> sample;
  const auto suits = [&](std::size_t draws, std::size_t max_rows_per_group) {
    sample.draw(grouping.key(), rows, draws);
    std::size_t load[max_scanning_threads] = {};
    for (const std::uint64_t word : sample.words()) ++load[key_share::of(word, threads)];
    // Runs are cheap to add, and keep most groups within one slice.
    return !sample.comes_in_runs() &&
           *std::max_element(load, load + threads) * threads <= draws + draws / 6 &&
           sample.likely_groups() >= rows.size() / max_rows_per_group;
  };
  const std::size_t draws = sample.usual_size(rows.size());
  const std::size_t cost = state.column.start_cost(grouping.inner());
  // The other threads wait for this, so a part of the sample first rules out what is far off.
  constexpr std::size_t part = 8, min_draws = 512;
  return (draws < part * min_draws || suits(draws / part, part * cost)) && suits(draws, cost);
}

}  // namespace topn::detail::inline TOPN_TARGET
