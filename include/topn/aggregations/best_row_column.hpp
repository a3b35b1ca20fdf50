#pragma once

// `min_by` and `max_by` for many groups, where the key is a number. A gate beside each group's row
// rejects most others in one comparison.

#include <topn/core/column.hpp>
#include <topn/select/lead.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Agg>
struct best_row_column : state_column<Row, Agg> {
  using State = state_t<Agg, Row>;
  using Ranking = std::remove_cvref_t<decltype(std::declval<const Agg&>().ranking())>;

  struct cell {
    gate entry;
    State best;
  };

  template <class Rows>
  struct gated_adder {
    held_t<Agg> agg;
    Rows rows;

    TOPN_INLINE void operator()(cell& own, group_id id, std::size_t i) const {
      add(agg, own, id, rows[i]);
    }
  };

  static cell start(const Agg& /*agg*/) { return {}; }

  template <class Given>
  TOPN_INLINE static void add(const Agg& agg, cell& own, group_id /*id*/, Given&& row) {
    const auto lead = lead_of<Ranking>(agg.ranking().template key_of<Row>(row));
    if (lead.passes(own.entry)) [[unlikely]] {
      add_row(agg, own.best, std::forward<Given>(row));
      own.entry = gate_for<Row>(agg.ranking(), *own.best.row, false);
    }
  }

  template <class Rows>
  TOPN_INLINE static gated_adder<Rows> adder(const Agg& agg, auto /*cells*/, const Rows& rows) {
    return {agg, rows};
  }

  static void merge(const Agg& agg, cell& own, group_id id, State&& later) {
    if (later.row) add(agg, own, id, std::move(*later.row));
  }

  static const State& state(const Agg& /*agg*/, const cell& own, group_id /*id*/) {
    return own.best;
  }
  static State take(const Agg& /*agg*/, cell& own, group_id /*id*/) { return std::move(own.best); }
};

}  // namespace topn::detail::inline TOPN_TARGET
