#pragma once

// Putting one row among a few sorted ones.

#include <topn/core/batch.hpp>
#include <topn/select/lead.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Puts `row` among sorted rows that are followed by a free place, `hole`. Light rows with numbers
/// for keys are all passed over, with no branch on the row's place. `view` shows the rows as const.
template <class Row, class Ranking, class Kept>
TOPN_INLINE void put_in_place(const Ranking& ranking, auto& rows, const auto& view,
                              std::size_t hole, Kept& row) {
  if constexpr (light_row<Kept> && std::is_copy_assignable_v<std::remove_const_t<Kept>> &&
                lead_t<Ranking, Row>::is_exact) {
    const auto lead_at = [&](std::size_t i) TOPN_INLINE_LAMBDA {
      return lead_of<Ranking>(ranking.template key_of<Row>(view[i]));
    };
    // A gate may pass NaN, which would be last.
    if (hole != 0 && !is_nan(lead_at(hole - 1).value)) {
      const gate stays = gate_for<Row>(ranking, row, true);
      if (!lead_at(0).passes(stays)) {  // On rising input each row is the best so far.
        std::remove_const_t<Kept> moving = row;
        for (std::size_t i = 0; i < hole; ++i) {
          const auto next = view[i];
          rows[i] = moving;
          moving = next;
        }
        rows[hole] = moving;
        return;
      }
      std::size_t place = 0;
      for (; hole != 0; --hole) {
        const bool is_ahead = lead_at(hole - 1).passes(stays);
        place += is_ahead;
        rows[hole] = view[hole - 1 + is_ahead];
      }
      rows[place] = row;
      return;
    }
  }
  for (; hole != 0 && row_before<Row>(ranking, row, view[hole - 1]); --hole) {
    rows[hole] = std::move(rows[hole - 1]);
  }
  rows[hole] = std::move(row);
}

}  // namespace topn::detail::inline TOPN_TARGET
