#pragma once

// A column holds one state for each group, by dense group id. An aggregation may offer its own
// from `column<Row>()`, with the members of `state_column`. A group is given its first row right
// after `grow` adds it, but a combinator such as `where` may hold that row back.

#include <topn/core/aggregation.hpp>
#include <topn/core/memory.hpp>

#include <cstdint>

namespace topn {

/// A group's place in a column: 0 for the first group seen, 1 for the next.
using group_id = std::uint32_t;

namespace detail::inline TOPN_TARGET {

/// A table larger than this is no longer in the second-level cache, so its readers prefetch.
inline constexpr std::size_t cached_bytes = std::size_t{384} << 10;

/// How many rows ahead to prefetch: about as many misses as a core can keep in flight.
inline constexpr std::size_t prefetch_rows = 24;

/// Calls `f(items[ids[i]], i)` for each `i` below `count`, in order.
template <class T, class F>
TOPN_INLINE void for_each_at(large_vector<T>& items, const group_id* ids, std::size_t count, F f) {
  T* const base = items.data();
  std::size_t i = 0;
  if (items.size() * sizeof(T) > cached_bytes && count > prefetch_rows) {
    for (std::size_t ahead = 0; ahead < prefetch_rows; ++ahead) prefetch(base + ids[ahead]);
    for (; i < count - prefetch_rows; ++i) {
      prefetch(base + ids[i + prefetch_rows]);
      f(base[ids[i]], i);
    }
  }
  for (; i < count; ++i) f(base[ids[i]], i);
}

/// The default column: an array of states.
template <class Row, class Agg>
class state_column {
  using State = state_t<Agg, Row>;

 public:
  /// Adds empty states until there are `groups`.
  void grow(const Agg& agg, std::size_t groups) {
    while (cells_.size() < groups) cells_.push_back({start<Row>(agg)});
  }

  template <class Given>
  TOPN_INLINE void add(const Agg& agg, group_id id, Given&& row) {
    agg.add(cells_[id].state, std::forward<Given>(row));
  }

  /// Adds `rows[i]` to group `ids[i]`, for at most `block_rows` rows.
  template <class Rows>
  void add_batch(const Agg& agg, const group_id* ids, Rows rows) {
    for_each_at(cells_, ids, rows.size(),
                [&](cell& group, std::size_t i) { agg.add(group.state, rows[i]); });
  }

  void merge(const Agg& agg, group_id id, State&& later) {
    agg.merge(cells_[id].state, std::move(later));
  }

  /// One group's state, as a reference or a value.
  [[nodiscard]] const State& state(const Agg& /*agg*/, group_id id) const {
    return cells_[id].state;
  }

  /// Moves one group's state out. Threads may take different groups at once.
  [[nodiscard]] State take(const Agg& /*agg*/, group_id id) { return std::move(cells_[id].state); }

  /// Drops every group, keeping memory.
  void clear() noexcept { cells_.clear(); }

 private:
  struct cell {  // Keeps std::vector<bool> out.
    State state;
  };
  large_vector<cell> cells_;
};

template <class Row, class Agg>
auto make_column(const Agg& agg) {
  if constexpr (requires { agg.template column<Row>(); }) {
    return agg.template column<Row>();
  } else {
    return state_column<Row, Agg>();
  }
}

template <class Agg, class Row>
using column_t = decltype(make_column<Row>(std::declval<const Agg&>()));

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
