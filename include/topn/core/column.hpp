#pragma once

// A column holds one state for each group. Each group has a cell, which the table keeps beside the
// group's key, so that one cache miss brings both. By default the cell is the state. An aggregation
// may offer a column of its own from `column<Row>()`, with the members of `state_column`: it keeps
// in the cell what every row needs, and the rest in arrays of its own, by group id.
//
// In place of `adder`, a column that needs its own loops has `add_batch(agg, cells, ids, rows)`.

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
inline constexpr std::uint32_t prefetch_rows = 40;

/// Asks for both ends of an array element that may straddle two cache lines.
template <class T>
TOPN_INLINE void prefetch_object(const T& object) noexcept {
  prefetch(std::addressof(object));
  if constexpr (64 % sizeof(T) != 0) prefetch_ahead(std::addressof(object), sizeof(T) - 1);
}

/// Asks for the cache lines that hold some bytes.
TOPN_INLINE void prefetch_lines(const void* first, std::size_t bytes) noexcept {
  for (std::size_t at = 0; at < bytes; at += 64) prefetch_ahead(first, at);
  prefetch_ahead(first, bytes - 1);
}

/// Calls `fetch(i)` and, `Lag` later, `use(i)`, for each `i` below `count`.
template <std::uint32_t Lag = prefetch_rows, class Count, class Fetch, class Use>
TOPN_INLINE void pipeline(Count count, const Fetch& fetch, const Use& use) {
  const Count lag = count < Lag ? count : Lag;
  for (Count i = 0; i < count + lag; ++i) {
    if (i < count) fetch(i);
    if (i >= lag) use(i - lag);
  }
}

/// Whether a few probes find the ids in long runs.
TOPN_INLINE bool come_in_runs(const group_id* ids, std::size_t count) noexcept {
  constexpr std::size_t long_run = 8, samples = 4;
  std::size_t in_runs = 0;
  for (std::size_t s = 0; count >= samples * 2 * long_run && s < samples; ++s) {
    const group_id* const run = ids + count / samples * s;
    in_runs += run[0] == run[long_run / 2] && run[0] == run[long_run];
  }
  return in_runs >= samples - 1;
}

/// Calls `f(cells(ids[i]), ids[i], i)` for each `i` below `count`. In a run of one id each call
/// would wait for the last one's store, so where runs are long, a copy of the cell stays in
/// registers.
template <class Cells, class F>
TOPN_INLINE void for_each_cell(Cells cells, const group_id* ids, std::size_t count, const F& f) {
  if (!come_in_runs(ids, count)) {
    return unrolled(count, [&](std::size_t i) TOPN_INLINE_LAMBDA { f(cells(ids[i]), ids[i], i); });
  }
  std::size_t i = 0;
  while (i < count) {
    const group_id id = ids[i];
    with_local_copy(cells(id), [&](auto& cell) TOPN_INLINE_LAMBDA {
      for (; i < count && ids[i] == id; ++i) f(cell, id, i);
    });
  }
}

/// Starting a group with a small state, and merging it later, costs as much as this many rows.
inline constexpr std::size_t usual_start_cost = 20;

template <class Agg, class Rows>
struct state_adder {
  held_t<Agg> agg;
  Rows rows;

  TOPN_INLINE void operator()(auto& state, group_id /*id*/, std::size_t i) const {
    add_row(agg, state, rows[i]);
  }
};

/// The default column.
template <class Row, class Agg>
struct state_column {
  using cell = state_t<Agg, Row>;

  /// The cell of a new group.
  static cell start(const Agg& agg) { return detail::start<Row>(agg); }

  /// What a group costs to start and to merge, in rows.
  static std::size_t start_cost(const Agg& /*agg*/) noexcept { return usual_start_cost; }

  /// Lengthens the column's own arrays to `groups`.
  static void grow(const Agg& /*agg*/, std::size_t /*groups*/) noexcept {}

  template <class Given>
  TOPN_INLINE static void add(const Agg& agg, cell& state, group_id /*id*/, Given&& row) {
    add_row(agg, state, std::forward<Given>(row));
  }

  /// For at most `block_rows`, a function of `(cell, id, i)` that adds `rows[i]` to that group.
  /// Those of several columns can share one loop. `cells(id)` is any group's cell for now: groups
  /// may be added while the function is in use.
  template <class Rows>
  TOPN_INLINE static state_adder<Agg, Rows> adder(const Agg& agg, auto /*cells*/,
                                                  const Rows& rows) {
    return {agg, rows};
  }

  static void merge(const Agg& agg, cell& state, group_id /*id*/, cell&& later) {
    agg.merge(state, std::move(later));
  }

  /// One group's state, as a reference or a value.
  static const cell& state(const Agg& /*agg*/, const cell& state, group_id /*id*/) {
    return state;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  /// Moves one group's state out. Threads may take different groups at once.
  static cell take(const Agg& /*agg*/, cell& state, group_id /*id*/) { return std::move(state); }

  /// A hint that this group, which no other thread is taking, will soon be read or taken.
  static void expect(group_id /*id*/) noexcept {}

  /// Empties the column's own arrays, keeping their memory.
  static void clear() noexcept {}
};

template <class Column, class Agg, class Cells, class Rows>
concept has_own_loop = requires(Column& column, const Agg& agg, Cells cells, const group_id* ids,
                                const Rows& rows) { column.add_batch(agg, cells, ids, rows); };

template <class Column, class Agg, class Cells, class Rows>
TOPN_NOINLINE void run_adder(Column& column, const Agg& agg, Cells cells, const group_id* ids,
                             Rows rows) {
  for_each_cell(cells, ids, rows.size(), column.adder(agg, cells, rows));
}

/// Adds `rows[i]` to the group `ids[i]`, whose cell is `cells(ids[i])`, for at most `block_rows`.
template <class Column, class Agg, class Cells, class Rows>
TOPN_INLINE void add_to_groups(Column& column, const Agg& agg, Cells cells, const group_id* ids,
                               const Rows& rows) {
  if constexpr (has_own_loop<Column, Agg, Cells, Rows>) {
    column.add_batch(agg, cells, ids, rows);
  } else {
    run_adder(column, agg, cells, ids, rows);
  }
}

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
