#pragma once

// The draft (combinators/draft.hpp) of plain `top` and `bottom`, for rows that are costly to copy.

#include <topn/core/column.hpp>
#include <topn/select/lead.hpp>

#include <cstring>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking>
struct ranked_address {
  typename lead_t<Ranking, Row>::number key;
  const Row* row;
};

struct key_of_address {
  TOPN_INLINE auto operator()(const auto& stand_in) const noexcept { return stand_in.key; }
};

/// `Inner` is the same selection over `ranked_address`.
template <class Row, class Agg, class Inner>
struct top_draft {
  using Ranking = typename Agg::ranking_type;
  using stand_in = ranked_address<Row, Ranking>;

  const Agg* agg;

  [[nodiscard]] Inner inner() const { return Inner(agg->k()); }

  TOPN_INLINE stand_in operator()(const Row& row) const {
    return {lead_of<Ranking>(agg->ranking().template key_of<Row>(row)).value, std::addressof(row)};
  }

  TOPN_INLINE static void expect(const std::vector<stand_in>& winners) noexcept {
    for (const stand_in& winner : winners) prefetch_object(*winner.row);
  }

  /// A copy also reads what a row owns, such as a long text. Any of its first words may point
  /// there.
  TOPN_INLINE static void expect_owned(const std::vector<stand_in>& winners) noexcept {
    constexpr std::size_t bytes = (std::min<std::size_t>)(sizeof(Row), 128), usual_text = 40;
    for (const stand_in& winner : winners) {
      for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
        const void* owned = nullptr;
        std::memcpy(static_cast<void*>(&owned), reinterpret_cast<const char*>(winner.row) + at,
                    sizeof owned);
        prefetch(owned);
        prefetch_ahead(owned, usual_text);
      }
    }
  }

  [[nodiscard]] auto finish(const std::vector<stand_in>& winners) const {
    std::vector<owned_t<Row>> rows;
    rows.reserve(winners.size());
    for (const stand_in& winner : winners) {
      if constexpr (std::same_as<owned_t<Row>, Row>) {
        rows.push_back(*winner.row);
      } else {
        rows.push_back(reshape<owned_t<Row>>(*winner.row));
      }
    }
    return agg->template state_of_sorted<Row>(std::move(rows));
  }
};

}  // namespace topn::detail::inline TOPN_TARGET
