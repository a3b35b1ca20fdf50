#pragma once

#include <topn/aggregations/top_column.hpp>
#include <topn/aggregations/top_draft.hpp>
#include <topn/aggregations/top_keeper.hpp>
#include <topn/aggregations/top_queue.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/shape.hpp>

namespace topn {

/// A row of a `ranked()` result, with its rank from 1.
template <class Row>
struct ranked_row {
  std::size_t rank;
  Row row;

  friend bool operator==(const ranked_row&, const ranked_row&) = default;
};

/// The type of `top(...)` and `bottom(...)`. `K` is k, if that is fixed at compile time.
template <detail::direction Best, projection Key = std::identity, comparator Comp = std::less<>,
          detail::ties Ties = detail::ties::earliest, bool Ranked = false,
          std::size_t K = std::dynamic_extent>
class top_t {
  template <class Row>
  using state = detail::top_state<Row, K>;

 public:
  using ranking_type = detail::ranking<Best, Key, Comp>;

  template <class Row>
  static constexpr bool is_inert = detail::inert_ranking<ranking_type, Row>;

  /// Throws `error` if k is negative.
  template <class Count>
    requires(std::is_arithmetic_v<Count> && K == std::dynamic_extent)
  constexpr explicit top_t(Count k, Key key = {}, Comp comp = {})
      : ranking_{std::move(key), std::move(comp)}, k_(detail::checked_count(k, "k")) {}

  constexpr top_t(Key key, Comp comp)
    requires(K != std::dynamic_extent)
      : ranking_{std::move(key), std::move(comp)}, k_(K) {}

  /// Also keeps every row that ties with the k-th, as SQL's `RANK() <= k` does.
  [[nodiscard]] constexpr auto with_ties() const { return with<detail::ties::all>(); }

  /// Keeps every row of the k best distinct keys, as SQL's `DENSE_RANK() <= k` does.
  [[nodiscard]] constexpr auto dense() const { return with<detail::ties::dense>(); }

  /// Keeps the first row of each of the k best distinct keys.
  [[nodiscard]] constexpr auto distinct_keys() const { return with<detail::ties::distinct>(); }

  /// Gives each row as a `ranked_row`, numbered as the matching SQL function numbers it.
  [[nodiscard]] constexpr top_t<Best, Key, Comp, Ties, true, K> ranked() const {
    if constexpr (K == std::dynamic_extent) {
      return top_t<Best, Key, Comp, Ties, true>(k_, ranking_.key, ranking_.comp);
    } else {
      return {ranking_.key, ranking_.comp};
    }
  }

  [[nodiscard]] constexpr std::size_t k() const noexcept {
    return K == std::dynamic_extent ? k_ : K;
  }
  [[nodiscard]] constexpr const ranking_type& ranking() const noexcept { return ranking_; }

  template <class Row>
  [[nodiscard]] state<Row> start() const noexcept {
    return {};
  }

  /// The state that holds `rows`, which must be at most k, and sorted best first.
  template <class Row>
    requires(K == std::dynamic_extent && Ties == detail::ties::earliest)
  TOPN_ENTRY [[nodiscard]] state<Row> state_of_sorted(
      std::vector<detail::owned_t<Row>> rows) const {
    state<Row> kept;
    kept.rows = std::move(rows);
    keeper<Row>().mark_sorted(kept, kept.rows.size() == k_);
    return kept;
  }

  template <class Row, class Given>
  TOPN_INLINE void add(state<Row>& kept, Given&& row) const {
    keeper<Row>().add(kept, std::forward<Given>(row));
  }

  template <class Row>
  TOPN_ENTRY void add_batch(state<Row>& kept, const batch auto& rows) const {
    keeper<Row>().add_batch(kept, rows);
  }

  template <class Row>
  TOPN_ENTRY void merge(state<Row>& kept, state<Row>&& later) const {
    keeper<Row>().merge(kept, std::move(later));
  }

  template <class Row>
  static void clear(state<Row>& kept) noexcept {
    kept.clear();
  }

  template <class Row>
    requires(K == std::dynamic_extent && Ties == detail::ties::earliest && !std::same_as<Row, bool>)
  TOPN_ENTRY [[nodiscard]] static auto column() {
    return detail::top_column<Row, top_t>();
  }

  template <class Row>
    requires(K == std::dynamic_extent && Ties == detail::ties::earliest &&
             detail::ranks_by_number<ranking_type, Row> && !detail::light_row<detail::owned_t<Row>>)
  TOPN_ENTRY [[nodiscard]] auto draft() const {
    using Inner = top_t<detail::lead_t<ranking_type, Row>::best, detail::key_of_address>;
    return detail::top_draft<Row, top_t, Inner>{this};
  }

  template <class Row>
    requires(Ties == detail::ties::earliest && !std::same_as<Row, bool>)
  TOPN_ENTRY [[nodiscard]] auto queue() const {
    return detail::top_queue<Row, top_t>(*this);
  }

  /// False if a row with this key would be rejected.
  template <class Row, class Given>
  TOPN_ENTRY [[nodiscard]] bool may_keep(const state<Row>& kept, const Given& key) const {
    using Wanted = detail::key_t<Key, Row>;
    if constexpr (std::same_as<Given, Wanted>) {
      return keeper<Row>().admits(kept, key);
    } else if constexpr (detail::text_like<Wanted> && ranking_type::is_standard) {
      return keeper<Row>().admits(kept, detail::as_text<std::decay_t<const Given&>>(key));
    } else {
      return !detail::converts_exactly<Wanted>(key) ||
             keeper<Row>().admits(kept, detail::reshape<detail::owned_t<Wanted>>(key));
    }
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto result(const state<Row>& kept) const {
    return present<Row>(kept_rows<Row>(kept));
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto result(state<Row>&& kept) const {
    if constexpr (state<Row>::capacity == K) {
      if (kept.pending() == 0) {
        auto rows = std::move(kept.rows);
        kept.clear();
        return present<Row>(std::move(rows));
      }
    }
    return present<Row>(kept_rows<Row>(kept));
  }

  template <class Row>
  void describe(auto& shape) const {
    constexpr const char* tie_modes[] = {"earliest", "with ties", "dense", "distinct keys"};
    shape.kind(ranking_type::best == detail::direction::greatest ? "top" : "bottom");
    shape.kind(tie_modes[static_cast<std::size_t>(Ties)]);
    shape.parameter(k());
    shape.template type<detail::owned_t<Row>>();
  }

  /// Writes the kept rows, best first.
  template <class Row>
  TOPN_ENTRY void save(auto& out, const state<Row>& kept) const {
    const auto write = [&](const auto& rows) {
      out.write_varint(rows.size());
      for (const detail::owned_t<Row>& row : rows) out.write(row);
    };
    kept.pending() == 0 ? write(kept.rows) : write(kept_rows<Row>(kept));
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] state<Row> load(auto& in) const {
    using Kept = detail::owned_t<Row>;
    const auto order = keeper<Row>();
    state<Row> kept;
    const auto& rows = kept.rows;
    const std::size_t count = in.read_count();
    detail::reserve_rows(kept.rows, in.template affordable<Kept>(count));
    detail::cutter judge({k(), Ties});
    for (std::size_t i = 0; i < count; ++i) {
      Kept row = in.template read<Kept>();
      in.require(detail::is_present(order.key_of(row)), "a kept row has no key");
      in.require(i == 0 || !order.before(row, rows.back()), "the kept rows are out of order");
      const auto tied = [&] { return !order.before(rows.back(), row); };
      in.require(judge.next(tied) == detail::verdict::keep, "more rows are kept than k allows");
      kept.rows.push_back(std::move(row));
    }
    order.mark_sorted(kept, judge.full());
    return kept;
  }

 private:
  template <detail::ties Mode>
  [[nodiscard]] constexpr auto with() const {
    static_assert(Ties == detail::ties::earliest,
                  "topn: choose one of with_ties(), dense() and distinct_keys()");
    return top_t<Best, Key, Comp, Mode, Ranked>(k(), ranking_.key, ranking_.comp);
  }

  template <class Row>
  [[nodiscard]] TOPN_INLINE auto keeper() const noexcept {
    return detail::top_keeper<state<Row>, ranking_type, Ties>(ranking_, k_);
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto kept_rows(auto& kept) const {
    detail::row_storage<detail::owned_t<Row>, K> rows;
    keeper<Row>().append_kept(kept, rows);
    return rows;
  }

  /// The result, from the kept rows.
  template <class Row, class Rows>
  TOPN_ENTRY [[nodiscard]] auto present(Rows&& rows) const {
    if constexpr (Ranked) {
      detail::row_storage<ranked_row<detail::owned_t<Row>>, K> numbered;
      detail::reserve_rows(numbered, rows.size());
      std::size_t rank = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const bool may_tie = i != 0 && detail::limit{k(), Ties}.keeps_ties();
        if (!may_tie || keeper<Row>().before(numbered.back().row, std::as_const(rows)[i])) {
          rank = Ties == detail::ties::dense ? rank + 1 : i + 1;
        }
        numbered.push_back({rank, std::move(rows[i])});
      }
      return numbered;
    } else {
      return Rows(std::forward<Rows>(rows));
    }
  }

  [[no_unique_address]] ranking_type ranking_;
  std::size_t k_;
};

/// The k rows with the greatest keys under `comp`, as a std::vector, best first. Of rows that tie,
/// the earlier wins. Takes about one pass in any order of input, and memory for O(k) rows. Throws
/// `error` if k is negative.
template <class Count, projection Key = std::identity, comparator Comp = std::less<>>
  requires std::is_arithmetic_v<Count>
[[nodiscard]] constexpr auto top(Count k, Key key = {}, Comp comp = {}) {
  return top_t<detail::direction::greatest, Key, Comp>(k, std::move(key), std::move(comp));
}

/// Likewise the k rows with the least keys, least first.
template <class Count, projection Key = std::identity, comparator Comp = std::less<>>
  requires std::is_arithmetic_v<Count>
[[nodiscard]] constexpr auto bottom(Count k, Key key = {}, Comp comp = {}) {
  return top_t<detail::direction::least, Key, Comp>(k, std::move(key), std::move(comp));
}

/// `top(K, key, comp)` as a `fixed_vector`, with no allocation of its own.
template <std::size_t K, projection Key = std::identity, comparator Comp = std::less<>>
[[nodiscard]] constexpr auto top(Key key = {}, Comp comp = {}) {
  return top_t<detail::direction::greatest, Key, Comp, detail::ties::earliest, false, K>(
      std::move(key), std::move(comp));
}

/// `bottom(K, key, comp)` as a `fixed_vector`, with no allocation of its own.
template <std::size_t K, projection Key = std::identity, comparator Comp = std::less<>>
[[nodiscard]] constexpr auto bottom(Key key = {}, Comp comp = {}) {
  return top_t<detail::direction::least, Key, Comp, detail::ties::earliest, false, K>(
      std::move(key), std::move(comp));
}

}  // namespace topn
