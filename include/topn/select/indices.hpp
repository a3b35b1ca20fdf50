#pragma once

#include <topn/core/feed.hpp>
#include <topn/core/shape.hpp>
#include <topn/select/best_rows.hpp>
#include <topn/select/row_storage.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// For rows that can't be visited again: keys that may win wait beside their positions.
template <class Range, class Key, class Order>
std::vector<std::size_t> best_indices_in_passing(Range& rows, std::size_t k, const Key& key,
                                                 const Order& order) {
  using Row = row_t<Range>;
  using Value = key_t<Key, Row>;
  std::vector<owned_t<Value>> keys, best_keys;
  std::vector<std::size_t> indices, best;
  reserve_large(keys, shortlist_slack);
  reserve_large(indices, shortlist_slack);
  local_shortlist<> list;
  const auto cut_back = [&] {
    list_best<Value>(order, batch_of(keys), {k}, list);
    reserve_large(best_keys, list.size());
    reserve_large(best, list.size());
    for (const candidate& winner : list) {
      append(best_keys, std::move(keys[winner.position]));
      append(best, indices[winner.position]);
    }
    keys.swap(best_keys);
    indices.swap(best);
    best_keys.clear();
    best.clear();
  };
  gate entry;
  bool is_full = false;
  std::size_t position = 0;
  for (const Row& row : rows) {
    const std::size_t index = position++;
    const auto& next = project(key, row);
    if (!is_present(next) || !lead_of<Order>(next).passes(entry)) continue;
    if (is_full && !row_before<Value>(order, next, std::as_const(keys)[k - 1])) continue;
    append(keys, reshape<owned_t<Value>>(next));
    append(indices, index);
    if (keys.size() < shortlist_slack || keys.size() / 2 < k) continue;
    cut_back();
    entry = gate_for<Value>(order, std::as_const(keys).back(), false);
    is_full = true;
  }
  cut_back();
  return indices;
}

template <direction Best, class Range, class Key, class Comp>
std::vector<std::size_t> best_indices(Range& rows, std::size_t k, Key key, Comp comp) {
  if (k == 0) return {};
  if constexpr (resident_range<Range>) {
    const ranking<Best, Key, Comp> order{std::move(key), std::move(comp)};
    local_shortlist<> list;
    list_best<row_t<Range>>(order, as_batch(rows), {k}, list);
    std::vector<std::size_t> indices;
    reserve_large(indices, list.size());
    append_rows(indices, list.size(), [&](std::size_t i) { return list[i].position; });
    return indices;
  } else {
    return best_indices_in_passing(rows, k, key,
                                   ranking<Best, std::identity, Comp>{{}, std::move(comp)});
  }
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
