#pragma once

#include <topn/select/extreme_rows.hpp>
#include <topn/select/key_scanner.hpp>
#include <topn/select/number_scanner.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Lists the positions of the best rows of a batch of `Row`, best first, and returns whether they
/// reach k, which is not 0. With an `earlier` row to beat, the list is as loose as `search` says.
template <class Row, class Ranking, class Rows>
bool list_best(const Ranking& ranking, const Rows& rows, limit keep, shortlist& list,
               const owned_t<Row>* earlier = nullptr) {
  const auto search_in = [&](auto& scanner, const auto& lead_for) {
    bar known;
    if (earlier != nullptr) {
      const std::uint64_t rank = lead_for(ranking.template key_of<Row>(*earlier)).rank();
      known = {{rank, bar::earlier_row}, keep.keeps_ties()};
    }
    return search(scanner, list, keep, known);
  };
  if constexpr (ranks_by_array<Ranking, Row, Rows>) {
    if (keep.k == 1 && !keep.keeps_ties() && rows.size() != 0) {  // It needs no sample and no sort.
      list.resize(0);
      list.push_back(best_candidate<Row>(ranking, rows));
      return true;
    }
    using Lead = lead_t<Ranking, Row>;
    number_scanner<Lead::best, typename Lead::number> numbers(
        {key_array(rows, unreversed(ranking.key))}, rows.size());
    return search_in(numbers, [](const auto& key) { return lead_of<Ranking>(key); });
  } else {
    key_scanner<Row, Ranking, Rows> keys(ranking, rows, earlier);
    return search_in(keys, [&](const auto& key) { return keys.lead_for(key); });
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
