#pragma once

#include <topn/aggregations/top.hpp>
#include <topn/core/feed.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <direction Best, class Range, class Key, class Comp>
std::vector<std::size_t> best_indices(Range& rows, std::size_t k, Key key, Comp comp) {
  using Row = row_t<Range>;
  std::vector<std::size_t> indices;
  if (k == 0) return indices;
  if constexpr (resident_range<Range>) {
    local_shortlist<> list;
    list_best<Row>(ranking<Best, Key, Comp>{std::move(key), std::move(comp)}, as_batch(rows), {k},
                   list);
    reserve_large(indices, list.size());
    for (const candidate& best : list) indices.push_back(best.position);
  } else {
    // The rows can't be visited again, so the best keys are kept beside their positions.
    using Value = key_t<Key, Row>;
    const top_t<Best, element_t<0>, Comp> best(k, {}, std::move(comp));
    auto state = best.template start<std::tuple<Value, std::size_t>>();
    std::size_t position = 0;
    for (const Row& row : rows) {
      best.add(state, std::tuple<const Value&, std::size_t>(project(key, row), position++));
    }
    for (const auto& kept : best.result(std::move(state))) indices.push_back(std::get<1>(kept));
  }
  return indices;
}

}  // namespace detail::inline TOPN_TARGET

/// The positions, from 0, of the rows that `top(k, key, comp)` keeps, best first. No row is copied.
/// Throws `error` if k is negative.
template <std::ranges::input_range Range, class Count, projection Key = std::identity,
          comparator Comp = std::less<>>
  requires std::is_arithmetic_v<Count>
TOPN_ENTRY [[nodiscard]] std::vector<std::size_t> top_indices(Range&& rows, Count k, Key key = {},
                                                              Comp comp = {}) {
  return detail::best_indices<detail::direction::greatest>(rows, detail::checked_count(k, "k"),
                                                           std::move(key), std::move(comp));
}

/// Likewise for `bottom(k, key, comp)`.
template <std::ranges::input_range Range, class Count, projection Key = std::identity,
          comparator Comp = std::less<>>
  requires std::is_arithmetic_v<Count>
TOPN_ENTRY [[nodiscard]] std::vector<std::size_t> bottom_indices(Range&& rows, Count k,
                                                                 Key key = {}, Comp comp = {}) {
  return detail::best_indices<detail::direction::least>(rows, detail::checked_count(k, "k"),
                                                        std::move(key), std::move(comp));
}

}  // namespace topn
