#pragma once

#include <topn/core/aggregation.hpp>
#include <topn/core/inert.hpp>
#include <topn/select/extreme_rows.hpp>

namespace topn {
namespace detail {

template <class Row>
struct best_row_state {
  static_assert(keepable_row<Row>());
  using holds = owned_t<Row>;
  static constexpr bool is_bounded = true;
  std::optional<holds> row;
  gate entry{};  // Passes whatever may beat that row.
};

}  // namespace detail

/// The type of `min_by(...)` and `max_by(...)`.
template <detail::direction Best, projection Key, comparator Comp>
class best_row_t {
  using ranking_type = detail::ranking<Best, Key, Comp>;
  template <class Row>
  using state = detail::best_row_state<Row>;

 public:
  template <class Row>
  static constexpr bool is_inert = detail::inert_ranking<ranking_type, Row>;

  constexpr best_row_t(Key key, Comp comp) : ranking_{std::move(key), std::move(comp)} {}

  template <class Row>
  [[nodiscard]] static state<Row> start() noexcept {
    return {};
  }

  template <class Row, class Given>
  TOPN_INLINE void add(state<Row>& kept, Given&& row) const {
    const auto& key = ranking_.template key_of<Row>(row);
    if (!detail::is_present(key)) return;
    const auto lead = detail::lead_of<ranking_type>(key);
    if (!lead.passes(kept.entry)) [[likely]] {
      return;
    }
    if (kept.row && !ranking_.template before<Row>(key, ranking_.template key_of<Row>(*kept.row))) {
      return;
    }
    keep(kept.row, std::forward<Given>(row));
    kept.entry = lead.above(lead.rank(), false);
  }

  /// Copies one row at most.
  template <class Row>
  TOPN_ENTRY void add_batch(state<Row>& kept, const batch auto& rows) const {
    if (rows.size() == 0) return;
    std::size_t best = 0;
    if constexpr (detail::ranks_by_number<ranking_type, Row>) {
      best = detail::best_position<Row>(ranking_, rows);
    } else {
      for (std::size_t i = 1; i < rows.size(); ++i) {
        // The best key so far is projected once for all the rows that fail to beat it.
        const auto& bar = ranking_.template key_of<Row>(rows[best]);
        const auto beats = [&](const auto& key) {
          return detail::is_present(key) &&
                 (!detail::is_present(bar) || ranking_.template before<Row>(key, bar));
        };
        while (i < rows.size() && !beats(ranking_.template key_of<Row>(rows[i]))) ++i;
        if (i < rows.size()) best = i;
      }
    }
    add(kept, rows[best]);
  }

  template <class Row>
  TOPN_ENTRY void merge(state<Row>& kept, state<Row>&& later) const {
    if (later.row) add(kept, std::move(*later.row));
  }

  template <class Row>
  [[nodiscard]] static std::optional<detail::owned_t<Row>> result(state<Row>&& kept) {
    return std::move(kept.row);
  }

  template <class Row>
  static void describe(auto& shape) {
    shape.kind(ranking_type::best == detail::direction::greatest ? "max_by" : "min_by");
    shape.template type<detail::owned_t<Row>>();
  }

  template <class Row>
  TOPN_ENTRY static void save(auto& out, const state<Row>& kept) {
    out.write(kept.row);
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] state<Row> load(auto& in) const {
    state<Row> kept{in.template read<std::optional<detail::owned_t<Row>>>()};
    in.require(!kept.row || detail::is_present(ranking_.template key_of<Row>(*kept.row)),
               "the kept row has no key");
    return kept;
  }

 private:
  template <class Kept, class Given>
  TOPN_INLINE static void keep(std::optional<Kept>& kept, Given&& row) {
    if constexpr (std::same_as<std::remove_cvref_t<Given>, Kept>) {
      if (!kept) return (void)kept.emplace(std::forward<Given>(row));  // Saves a move.
    }
    kept.emplace(detail::reshape<Kept>(std::forward<Given>(row)));
  }

  [[no_unique_address]] ranking_type ranking_;
};

/// The row with the least key under `comp`, as a std::optional that is empty if there is none. Of
/// rows that tie, the earliest wins. Takes one pass, in vectors for numeric keys.
template <projection Key = std::identity, comparator Comp = std::less<>>
[[nodiscard]] constexpr auto min_by(Key key = {}, Comp comp = {}) {
  return best_row_t<detail::direction::least, Key, Comp>(std::move(key), std::move(comp));
}

/// Likewise the row with the greatest key.
template <projection Key = std::identity, comparator Comp = std::less<>>
[[nodiscard]] constexpr auto max_by(Key key = {}, Comp comp = {}) {
  return best_row_t<detail::direction::greatest, Key, Comp>(std::move(key), std::move(comp));
}

}  // namespace topn
