#pragma once

// Most rows that a group keeps for a while are dropped again. While a batch is at hand, they need
// not be copied: an aggregation may offer a `draft<Row>()`, which has
//
//   operator()(row)    a light stand-in for a row, which may refer to it
//   inner()            the aggregation to run on those, whose column has the same type of cell
//   finish(result)     the state for the rows, from what that gives
//   expect(result), expect_owned(result)    an early and a late hint that it will be finished

#include <topn/combinators/grouped_state.hpp>
#include <topn/combinators/transform.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The first pass has a copy of the `Key` projection, into which no key may point.
template <class Key, class Agg, class Row, class Rows>
concept has_draft = !holds_data<Key> && requires(const Agg& agg, const Rows& rows) {
  agg.template draft<Row>();
  { rows[0] } -> std::same_as<const Row&>;
};

/// A smaller batch is not worth a second pass over its groups.
inline constexpr std::size_t min_drafted_rows = 4096;

/// Stand-ins are made anew at each use, as most are only asked for their key.
template <class Draft>
struct draft_step : map_step<Draft> {
  template <class Rows>
  void many(auto ids, const Rows& rows, const auto& next) const {
    next(ids, projected_batch<Rows, Draft>{rows, &this->f});
  }
};

/// The aggregation that runs the draft of `agg` on the rows themselves.
template <class Row, class Agg>
auto drafting(const Agg& agg) {
  const auto draft = agg.template draft<Row>();
  using Step = draft_step<std::remove_const_t<decltype(draft)>>;
  return adaptor<Step, decltype(draft.inner())>({{draft}}, draft.inner());
}

/// Fills an empty `grouped_state` of `agg` from one of `drafting(agg)`, which is used up.
template <class State, class Agg>
void finish_drafts(State& state, const Agg& agg, auto drafts) {
  const auto inner = drafting<typename State::row_type>(agg);
  const auto& draft = inner.step().f;
  state.table = std::move(drafts.table);
  state.column.grow(agg, state.size());
  constexpr group_id lag = 2, held = 4 * lag;
  typename decltype(drafts)::entry::second_type results[held];
  const auto take = [&](group_id id) {
    auto& cell = state.table.cell(id);
    draft.expect(results[id % held] = inner.result(drafts.column.take(inner, cell, id)));
    cell = state.column.start(agg);
  };
  const auto finish = [&](group_id id) {
    if (id + lag < state.size()) draft.expect_owned(results[(id + lag) % held]);
    state.merge_into(agg, id, draft.finish(results[id % held]));
  };
  pipeline<2 * lag>(state.size(), take, finish);
}

}  // namespace topn::detail::inline TOPN_TARGET
