#pragma once

// The aggregation concept, and a plain default for each optional member:
//
//   add_batch(state, rows)     many rows at once (batch.hpp)
//   add_batch_if(state, rows, passes)       those of them for which `passes(row)`
//   clear(state)               empty again, keeping its memory
//   column<Row>()              the states of many groups, in a layout of its own (column.hpp)
//   draft<Row>()               a first pass over stand-ins for grouped rows (draft.hpp)
//   queue<Row>()               the rows of a window, kept in a way of its own (queue.hpp)
//   describe<Row>(shape)       its kind and parameters (shape.hpp)
//   save(out, state), load<Row>(in)         its state as bytes (storage.hpp)
//   is_inert<Row>, prefers_batches<Row>     single rows may be held back (backlog.hpp)
//   result_of_parts(parts, threads)         the result of several threads' states (parts.hpp)
//   result_of_rows<Row>(rows, threads)      its own way to share a batch among threads
//
// A state holds data only. Keys and comparators stay in the aggregation, which every call is given.

#include <topn/core/batch.hpp>
#include <topn/core/error.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <class Row, class Agg>
  requires requires(const Agg& agg) { agg.template start<Row>(); } ||
           requires(const Agg& agg) { agg.start(); }
constexpr auto start(const Agg& agg) {
  if constexpr (requires { agg.template start<Row>(); }) {
    return agg.template start<Row>();
  } else {
    return agg.start();
  }
}

}  // namespace detail::inline TOPN_TARGET

/// The partial state of `Agg` over rows of type `Row`.
template <class Agg, class Row>
using state_t = decltype(detail::start<Row>(std::declval<const Agg&>()));

/// A computation over rows of type `Row`: `start`, `add`, `merge` and `result`. It must keep the
/// law that `merge(a, b)` leaves what `a` would hold had it been given `b`'s rows after its own.
template <class Agg, class Row>
concept aggregation =
    std::copy_constructible<Agg> && requires(const Agg& agg, state_t<Agg, Row>& state, Row&& row) {
      requires std::movable<state_t<Agg, Row>>;
      agg.add(state, std::move(row));
      agg.merge(state, std::move(state));
      agg.result(std::move(state));
    };

/// What `Agg` gives for rows of type `Row`.
template <class Agg, class Row>
using result_t = std::remove_cvref_t<decltype(std::declval<const Agg&>().result(
    std::declval<state_t<Agg, Row>>()))>;

/// What can be known of an aggregation before its row type is: a copyable class.
template <class Agg>
concept aggregation_like = std::is_class_v<Agg> && std::copy_constructible<Agg>;

namespace detail::inline TOPN_TARGET {

/// `agg.add(state, row)`. A proxy that it does not accept is given as the row that it stands for.
template <class Agg, class State, class Given>
TOPN_INLINE void add_row(const Agg& agg, State& state, Given&& row) {
  if constexpr (!is_proxy<std::remove_cvref_t<Given>> || requires { agg.add(state, row); }) {
    agg.add(state, std::forward<Given>(row));
  } else {
    agg.add(state, typename row_of<std::remove_cvref_t<Given>>::type(row));
  }
}

template <class Agg, class State, class Rows>
concept has_add_batch =
    requires(const Agg& agg, State& state, const Rows& rows) { agg.add_batch(state, rows); };

template <class Agg, class State, class Rows>
TOPN_INLINE void add_batch(const Agg& agg, State& state, const Rows& rows) {
  if constexpr (has_add_batch<Agg, State, Rows>) {
    agg.add_batch(state, rows);
  } else {
    with_local_copy(state, [&](State& local) TOPN_INLINE_LAMBDA {
      for (std::size_t i = 0, n = rows.size(); i < n; ++i) add_row(agg, local, read_ahead(rows, i));
    });
  }
}

template <class Row, class Agg, class State>
void clear(const Agg& agg, State& state) {
  if constexpr (requires { agg.clear(state); }) {
    agg.clear(state);
  } else if constexpr (requires { agg.template clear<Row>(state); }) {
    agg.template clear<Row>(state);
  } else {
    state = start<Row>(agg);
  }
}

/// The result of a state that must stay as it is, also where `agg` only takes rvalues.
template <class Agg, class State>
auto result_of(const Agg& agg, const State& state) {
  if constexpr (requires { agg.result(state); }) {
    return agg.result(state);
  } else {
    return agg.result(State(state));
  }
}

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
