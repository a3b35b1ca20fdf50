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

/// A thread's share of the keys is worth starting it for from this many groups.
inline constexpr std::size_t min_groups_per_shard = 8192;

/// With more threads than this, the time that each spends on the others' rows is too much.
inline constexpr std::size_t max_scanning_threads = 4;

/// Which of `count` shards takes a key.
template <class Table>
TOPN_INLINE std::size_t shard_of(const typename Table::probe& key, std::uint64_t seed,
                                 std::size_t count) {
  const std::uint64_t hash = Table::word(key, seed) * golden_multiplier;
  return static_cast<std::size_t>((hash >> 32) * count >> 32);
}

template <class Table>
std::size_t shard_of_group(const Table& table, group_id id, std::size_t count) {
  return shard_of<Table>(table.recall(id), table.seed(), count);
}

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
      hands[shard_of_group(table, id, count)].push_back(id);
    }
    return hands;
  });
  const auto fill = [&](shard<State>& own, std::size_t index) {
    own.state.table.reserve(dealt[0][index].size());
    std::size_t earlier = 0;
    for (std::size_t part = 0; part < parts.size(); earlier += parts[part++].size()) {
      for_each_block(std::span(dealt[part][index]), [&](auto hand, std::size_t /*offset*/) {
        group_id ids[block_rows];
        grouping.merge_block(own.state, parts[part], hand, ids);
        own.note_origins(ids, [&](std::size_t i) { return earlier + hand[i]; });
      });
    }
  };
  auto shards = build_shards<typename State::row_type>(grouping, count, fill);
  run_tasks(parts.size(), [&](std::size_t part) { State freed = std::move(parts[part]); });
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
      std::uint32_t positions[max_scanning_threads * block_rows];
      std::uint32_t* end = positions;
      unrolled(stretch.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
        *end = static_cast<std::uint32_t>(i);
        end += index ==
               shard_of<Table>(Table::form::prepare(project(key, read_ahead(stretch, i)), seed),
                               seed, count);
      });
      if (end == positions) return;
      for_each_block(
          picked_batch<Rows>{stretch, {positions, end}}, [&](const auto& picked, std::size_t) {
            group_id ids[block_rows];
            grouping.add_block(own.state, picked, ids);
            own.note_origins(ids, [&](std::size_t i) { return offset + picked.positions[i]; });
          });
    };
    for_each_block(rows, add_own,
                   count * (block_rows - block_rows / 16));  // Mostly one block each.
  });
}

/// Whether `shards_of_rows` beats cutting the rows into slices and merging those. It does with few
/// threads, few rows to a group and no key that would overload one thread. A sample tells.
template <class Row, class State, class Key, class Rows>
bool rows_suit_shards(const Key& key, const Rows& rows, std::size_t threads) {
  // A state that keeps rows costs far more to build twice and merge than a few numbers do.
  constexpr std::size_t max_rows_per_group = sizeof(State) <= 48 ? 64 : 2048;
  if (threads > max_scanning_threads) return false;
  // About 4 * sqrt(rows): then a table at the limit shows hundreds of keys twice.
  const std::size_t draws = (std::min)(
      rows.size(), std::size_t{4} << static_cast<std::size_t>(std::bit_width(rows.size())) / 2);
  key_table<owned_t<key_t<Key, Row>>, std::size_t> sample;
  for (std::size_t draw = 1; draw <= draws; ++draw) {
    const std::uint64_t random = fold_multiply(draw * golden_multiplier, root3_multiplier);
    const auto at = static_cast<std::size_t>(multiply(random, rows.size()).high);
    ++sample.cell(
        sample.intern(sample.prepare(project(key, rows[at])), [] { return std::size_t{0}; }));
  }
  std::size_t seen[3] = {};  // How many keys were drawn once, and twice.
  std::size_t load[max_scanning_threads] = {};
  for (group_id id = 0; id < sample.size(); ++id) {
    const std::size_t times = sample.cell(id);
    if (times <= 2) ++seen[times];
    load[shard_of_group(sample, id, threads)] += times;
  }
  const std::size_t groups = sample.size() + seen[1] * seen[1] / (2 * seen[2] + 1);  // Chao's.
  const bool balanced = *std::max_element(load, load + threads) * threads <= draws + draws / 6;
  return balanced && groups * max_rows_per_group >= rows.size();
}

/// The threaded paths of a grouping. `Self` adds `result` and `result_of_shards`.
template <class Self, class Key, class Agg>
class threaded_grouping : public grouping<Key, Agg> {
 public:
  using grouping<Key, Agg>::grouping;

  template <class State>
  [[nodiscard]] auto result_of_parts(std::vector<State>& parts, std::size_t threads) const {
    std::size_t later_groups = 0;
    for (std::size_t part = 1; part < parts.size(); ++part) later_groups += parts[part].size();
    const std::size_t count = (std::min)(threads, later_groups / min_groups_per_shard);
    if (count < 2) return self().result(merge_parts(self(), parts));
    auto shards = shards_of_parts(*this, parts, count);
    return self().result_of_shards(shards);
  }

  template <class Row, class Rows>
  [[nodiscard]] auto result_of_rows(const Rows& rows, std::size_t threads) const {
    if (!rows_suit_shards<Row, state_t<Agg, Row>>(this->key(), rows, threads)) {
      return result_of_slices<Row>(self(), rows, threads);
    }
    auto shards = shards_of_rows<Row>(*this, rows, threads);
    return self().result_of_shards(shards);
  }

 private:
  friend Self;
  [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }
};

}  // namespace topn::detail::inline TOPN_TARGET
