#pragma once

// Adding rows in the loop that finds their groups, which hides the wait for each cell. Heavier work
// would hold up the look-ups, so it gets a loop of its own.

#include <topn/core/column.hpp>
#include <topn/core/inert.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// `State` is a `grouped_state` of `Agg`.
template <class State, class Agg, class Rows>
concept is_fused = light_row<typename decltype(State::column)::cell> && requires(State& state) {
  requires !has_own_loop<decltype(state.column), Agg, decltype(state.table.cells()), Rows>;
};

/// An adder that gives a long run of one key to the aggregation's batch path.
template <class Adder, class State, class Agg, class Rows>
struct run_taker : Adder {
  static constexpr std::size_t min_rows = 32;

  State& grouped;
  const Agg& inner;
  const Rows& block;

  TOPN_INLINE bool take_run(auto& cell, group_id id, std::size_t first, std::size_t end) const {
    if (end - first < min_rows) return false;
    auto own = start<typename State::row_type>(inner);
    add_batch(inner, own, block.subspan(first, end - first));
    grouped.column.merge(inner, cell, id, std::move(own));
    return true;
  }
};

/// The visit that adds at most `block_rows` to their groups.
template <class State, class Agg, class Rows>
TOPN_INLINE auto fused_adder(State& state, const Agg& agg, const Rows& rows) {
  const auto adder = state.column.adder(agg, state.table.cells(), rows);
  using Adder = std::remove_const_t<decltype(adder)>;
  // The default adder is as fast as a batch path, and a user's code should see no extra merges.
  if constexpr (std::same_as<Adder, state_adder<Agg, Rows>> ||
                !inert<Agg, typename State::row_type>) {
    return adder;
  } else {
    return run_taker<Adder, State, Agg, Rows>{adder, state, agg, rows};
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
