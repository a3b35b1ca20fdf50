#pragma once

// The queue of `group_by` and `top_groups`: a queue for each group, and for each row its group and
// that group's next row. A bit marks the oldest row of each group, which gives their order.

#include <topn/core/assignable.hpp>
#include <topn/core/queue.hpp>
#include <topn/core/ring.hpp>
#include <topn/table/key_table.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Whether equal keys are sure to look alike, which 0.0 and -0.0 do not.
template <class Key>
constexpr bool has_one_spelling() {
  if constexpr (optional_like<Key>) {
    return has_one_spelling<typename Key::value_type>();
  } else if constexpr (tuple_like<Key>) {
    return all_parts<Key>([]<class Part>() { return has_one_spelling<Part>(); });
  } else {
    return integer_like<Key> || text_like<Key>;
  }
}

/// `State` is the `grouped_state` that the same rows would make, and `Agg` runs in each group.
template <class State, class Agg>
class group_queue {
  using Row = typename State::row_type;
  using Key = plain_t<typename State::key_type>;

 public:
  TOPN_INLINE void push(const auto& outer, const Row& row) {
    const auto& key = project(outer.key(), row);
    const group_id key_id = table_.intern(table_.prepare(key), [] { return no_group; });
    const group_id known = table_.cell(key_id);
    const group_id id = known != no_group ? known : spare_group(outer.inner());
    group& own = groups_[id];
    own.queue.push(outer.inner(), row);
    const std::uint64_t position = links_.tail();
    if (position % word_bits == 0) marks_.push(0);
    if constexpr (has_one_spelling<Key>()) {
      links_.push({no_row, id, {}});
    } else {
      links_.push({no_row, id, assignable<Key>(reshape<Key>(key))});
    }
    if (known != no_group) {
      links_[own.newest].next = position;
    } else {
      own.key.emplace(reshape<Key>(key));
      own.key_id = key_id;
      own.pushed = 0;
      table_.cell(key_id) = id;
      spare_.pop_back();
      mark(position);
    }
    own.newest = position;
    ++own.pushed;
  }

  TOPN_INLINE void pop(const auto& outer) {
    const link oldest = links_.pop();
    if (links_.head() % word_bits == 0) marks_.pop();
    groups_[oldest.id].queue.pop(outer.inner());
    oldest.next != no_row ? mark(oldest.next) : retire(oldest.id, outer.inner());
  }

  [[nodiscard]] auto result(const auto& outer) const {
    return outer.template result_of_groups<State>(live(), [&](auto take) {
      for_each_oldest([&](const link& oldest) {
        take([&]() -> const Key& { return key_of(oldest); },
             groups_[oldest.id].queue.result(outer.inner()));
      });
    });
  }

  template <class Given>
  [[nodiscard]] auto find(const auto& outer, const Given& key) const
    requires requires(const State& state) { outer.find(state, key); }
  {
    using Result = std::optional<result_t<Agg, Row>>;
    const group_id id = outer.template id_of<Key>(table_, key);
    if (id == table_.absent || table_.cell(id) == no_group) return Result();
    return Result(std::in_place, groups_[table_.cell(id)].queue.result(outer.inner()));
  }

 private:
  static constexpr std::uint64_t no_row = ~std::uint64_t{0};
  static constexpr std::uint64_t word_bits = 64;
  static constexpr group_id no_group = ~group_id{0};
  /// A table can't drop a key, so it is refilled when it has this many for each group.
  static constexpr std::size_t max_keys_per_group = 4;
  static constexpr std::size_t min_dropped_keys = 64;
  /// A group that has lost its rows serves the next new key, unless it has memory for many.
  static constexpr std::uint64_t max_spare_rows = 16;

  struct group {
    queue_t<Agg, Row> queue;
    std::optional<Key> key{};  // Empty while it is spare.
    group_id key_id = 0;
    std::uint64_t newest = 0;
    std::uint64_t pushed = 0;
  };

  struct link {
    std::uint64_t next;
    group_id id;
    [[no_unique_address]] std::conditional_t<has_one_spelling<Key>(), std::tuple<>, assignable<Key>>
        key;
  };

  [[nodiscard]] std::size_t live() const noexcept { return groups_.size() - spare_.size(); }

  [[nodiscard]] const Key& key_of(const link& row) const {
    if constexpr (has_one_spelling<Key>()) {
      return *groups_[row.id].key;
    } else {
      return *row.key;
    }
  }

  TOPN_INLINE void mark(std::uint64_t position) noexcept {
    marks_[position / word_bits] |= std::uint64_t{1} << position % word_bits;
  }

  TOPN_INLINE void for_each_oldest(auto f) const {
    std::uint64_t in_window = ~std::uint64_t{0} << links_.head() % word_bits;
    for (std::uint64_t word = marks_.head(), left = live(); left != 0; ++word) {
      for (std::uint64_t bits = marks_[word] & in_window; bits != 0; bits &= bits - 1, --left) {
        f(links_[word * word_bits + static_cast<unsigned>(std::countr_zero(bits))]);
      }
      in_window = ~std::uint64_t{0};
    }
  }

  group_id spare_group(const Agg& agg) {
    if (spare_.empty()) {
      groups_.push_back({make_queue<Row>(agg)});
      spare_.push_back(static_cast<group_id>(groups_.size() - 1));
    }
    return spare_.back();
  }

  void retire(group_id id, const Agg& agg) {
    group& own = groups_[id];
    own.key.reset();
    if (own.pushed > max_spare_rows) own.queue = make_queue<Row>(agg);
    table_.cell(own.key_id) = no_group;
    spare_.push_back(id);
    if (table_.size() > max_keys_per_group * groups_.size() + min_dropped_keys) refill_table();
  }

  TOPN_NOINLINE void refill_table() {
    table_.clear();
    for (group_id id = 0; id < groups_.size(); ++id) {
      group& own = groups_[id];
      if (own.key) own.key_id = table_.intern(table_.prepare(*own.key), [id] { return id; });
    }
  }

  key_table<typename State::key_type, group_id> table_;
  std::vector<group> groups_;
  large_vector<group_id> spare_;
  ring<link> links_;
  ring<std::uint64_t> marks_;
};

}  // namespace topn::detail::inline TOPN_TARGET
