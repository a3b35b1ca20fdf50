#pragma once

#include <topn/select/key_scanner.hpp>
#include <topn/select/number_scanner.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Lists the positions of the best rows of a batch of `Row`, best first, and returns whether they
/// reach k, which is not 0. Rows that the kept row `earlier` rules out may be left out.
template <class Row, class Ranking, class Rows>
bool list_best(const Ranking& ranking, const Rows& rows, limit keep, shortlist& list,
               const owned_t<Row>* earlier = nullptr) {
  bar known;
  if (earlier != nullptr) {
    const std::uint64_t rank = lead_of<Ranking>(ranking.template key_of<Row>(*earlier)).rank();
    known = {{rank, bar::earlier_row}, keep.keeps_ties()};
  }
  if constexpr (ranks_by_number<Ranking, Row>) {
    using Lead = lead_t<Ranking, Row>;
    return with_numbers<Row>(ranking, rows, [&](const auto& numbers) {
      return search(number_scanner<Lead::best, typename Lead::number>(numbers), list, keep, known);
    });
  } else {
    return search(key_scanner<Row, Ranking, Rows>(ranking, rows, earlier), list, keep, known);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
