#pragma once

#include <topn/core/feed.hpp>
#include <topn/core/shape.hpp>
#include <topn/select/best_rows.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// Swaps the listed rows to the front, in the list's order.
template <class Iterator>
void swap_to_front(Iterator first, shortlist& list) {
  // For each place at the front, which entry of the list wants the row that is now there. One more
  // place and one more entry stand for "none", so that the loops have no branch to mispredict.
  const std::size_t k = list.size();
  list.reserve(k + 1);
  candidate* const wanted_by = list.scratch();
  for (std::size_t place = 0; place < k; ++place) wanted_by[place].position = k;
  for (std::size_t i = 0; i < k; ++i) wanted_by[(std::min)(list[i].position, k)].position = i;
  for (std::size_t place = 0; place < k; ++place) {
    const std::size_t from = list[place].position, displaced = wanted_by[place].position;
    if (from == place) continue;
    using Distance = std::iter_difference_t<Iterator>;
    std::ranges::iter_swap(first + static_cast<Distance>(place),
                           first + static_cast<Distance>(from));
    list[displaced].position = from;
    wanted_by[(std::min)(from, k)].position = displaced;
  }
}

}  // namespace detail::inline TOPN_TARGET

/// Puts the k least rows under `comp` at the front, in order, and leaves the others behind them in
/// no particular order, as std::ranges::partial_sort does. NaN goes last, and a k beyond the size
/// sorts all. Takes about one pass and O(k) memory. Returns the end of the range. Throws `error` if
/// k is negative.
template <std::ranges::random_access_range Range, class Count, comparator Comp = std::ranges::less,
          projection Key = std::identity>
  requires std::permutable<std::ranges::iterator_t<Range>> && std::is_arithmetic_v<Count>
TOPN_ENTRY std::ranges::borrowed_iterator_t<Range> partial_sort(Range&& range, Count k,
                                                                Comp comp = {}, Key key = {}) {
  using Row = detail::row_t<Range>;
  const auto first = std::ranges::begin(range);
  const auto last = std::ranges::next(first, std::ranges::end(range));
  const std::ranges::subrange rows(first, last);
  const auto count =
      (std::min)(detail::checked_count(k, "k"), static_cast<std::size_t>(last - first));
  if constexpr (!detail::resident_range<decltype(rows)> ||
                detail::optional_like<detail::key_t<Key, Row>>) {
    // Proxy rows have no address, and an empty key can't be skipped where every row stays.
    const auto less = [&](const auto& a, const auto& b) -> bool {
      using Order = detail::ranking<detail::direction::least, Key, Comp>;
      if constexpr (!detail::calls_comparator<Comp, detail::present_t<detail::key_t<Key, Row>>>) {
        if (detail::is_present(a) && detail::is_present(b)) {
          return detail::ranks_before<Order::best>(a, b);
        }
        return detail::is_present(Order::best == detail::direction::least ? b : a);
      } else {
        return std::invoke(comp, a, b);
      }
    };
    std::ranges::partial_sort(
        rows, first + static_cast<std::ranges::range_difference_t<Range>>(count), less, key);
  } else if (count != 0) {
    const detail::ranking<detail::direction::least, Key, Comp> order{std::move(key),
                                                                     std::move(comp)};
    detail::local_shortlist<> list;
    detail::list_best<Row>(order, detail::as_batch(rows), {count}, list);
    detail::swap_to_front(first, list);
  }
  return last;
}

}  // namespace topn
