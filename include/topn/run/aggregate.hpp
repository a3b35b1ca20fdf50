#pragma once

#include <topn/core/feed.hpp>

namespace topn {

/// The result of `agg` over any input range, which is left as it is. Only move-only rows are moved
/// out of an rvalue container.
template <std::ranges::input_range Range, aggregation<detail::row_t<Range>> Agg>
TOPN_ENTRY [[nodiscard]] result_t<Agg, detail::row_t<Range>> aggregate(Range&& rows,
                                                                       const Agg& agg) {
  using Row = detail::row_t<Range>;
  auto state = detail::start<Row>(agg);
  detail::feed<Row>(agg, state, std::forward<Range>(rows));
  return agg.result(std::move(state));
}

}  // namespace topn
