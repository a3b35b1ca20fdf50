#pragma once

// What `top` and `bottom` do to their state.

#include <topn/aggregations/top_insertion.hpp>
#include <topn/aggregations/top_state.hpp>
#include <topn/select/best_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A batch shorter than this costs less row by row.
inline constexpr std::size_t min_searched_rows = 8;
/// The same once there are k rows, when most others stop at the gate.
inline constexpr std::size_t min_searched_late_rows = 64;

/// A floating number that is passed in an integer register, which is where a gate wants it.
template <class T>
struct as_bits {
  bits_t<T> bits;

  explicit operator T() const noexcept { return std::bit_cast<T>(bits); }
};

/// A ranking and a k, at work on a `top_state`. It lasts for one call, and fits two registers.
/// It refers to k, so that a loop of rejected rows need not load it.
template <class State, class Ranking, ties Ties>
class top_keeper {
  using Row = typename State::row_type;
  using Kept = typename State::holds;
  using List =
      std::conditional_t<State::is_fixed, local_shortlist<State::is_fixed ? State::max_pending : 0>,
                         local_shortlist<>>;
  static constexpr bool keeps_ties = limit{0, Ties}.keeps_ties();

 public:
  top_keeper(const Ranking& ranking, const std::size_t& k) noexcept : ranking_(ranking), k_(k) {}

  /// False if a row with this key can't be among the best.
  TOPN_INLINE bool admits(const State& state, const auto& key) const {
    if (!is_present(key)) return false;
    const auto first = lead_of<Ranking>(key);
    if (!first.passes(state.entry)) [[likely]] {
      return false;
    }
    if (!state.full) return k_ != 0;
    if (first.is_exact && is_sure(state.entry, first.value)) return true;
    return clears<Row>(ranking_, key, key_of(state.rows[state.sorted - 1]), keeps_ties);
  }

  template <class Given>
  TOPN_INLINE void add(State& state, Given&& row) const {
    if (!admits(state, key_of(row))) [[likely]] {
      return;
    }
    if constexpr (Ties == ties::distinct) {
      if (has_tie(state, row)) return;
    }
    if constexpr (ieee_float<Kept>) {
      store<as_bits<Kept>>(*this, state, {std::bit_cast<bits_t<Kept>>(static_cast<Kept>(row))});
    } else if constexpr (scalar_like<Kept>) {
      store<Kept>(*this, state, row);
    } else {
      store<Given&&>(*this, state, std::forward<Given>(row));
    }
  }

  /// Copies only the rows that are among the batch's own best.
  template <class Rows>
  void add_batch(State& state, const Rows& rows) const {
    if (k_ == 0) return;
    if constexpr (std::is_arithmetic_v<Row> && std::same_as<Rows, std::span<const Row>> &&
                  ranks_by_array<Ranking, Row, Rows> && !keeps_ties) {
      if (k_ == 1) {  // The row is its key, so where it lies does not matter.
        return for_each_extreme<Row, lead_t<Ranking, Row>::best>(
            ranking_, rows, [&](auto best) { add(state, std::bit_cast<Row>(best)); });
      }
    }
    List list;
    const bool takes_all = wants_most(state, rows);
    const bool searches =
        !takes_all && rows.size() >= (state.full ? min_searched_late_rows : min_searched_rows) &&
        k_ <= State::max_pending;
    const bool full = searches && list_best<Row>(ranking_, rows, {k_, Ties}, list, worst_of(state));
    // On rising input the new rows displace all the old ones.
    if (full && state.sorted != 0 && state.pending() == 0 &&
        before(rows[list.end()[-1].position], std::as_const(state.rows)[0])) {
      state.clear();
    }
    const std::size_t count = searches ? list.size() : rows.size();
    const auto row_at = [&](std::size_t i) -> decltype(auto) {
      return rows[searches ? list[i].position : i];
    };
    const bool is_first = state.rows.empty();
    if (takes_all || (searches && (is_first || (!State::is_fixed && k_ > insertion_limit)))) {
      if (is_first) reserve_rows(state.rows, count);
      append_rows(state.rows, count, [&](std::size_t i) { return reshape<Kept>(row_at(i)); });
      return is_first ? mark_sorted(state, full) : prune_if_due(state);
    }
    for (std::size_t i = 0; i < count; ++i) add(state, row_at(i));
  }

  void merge(State& state, State&& later) const {
    if (state.rows.empty()) {
      state = std::move(later);
    } else {
      for (auto&& row : later.rows) add(state, Kept(std::move(row)));
    }
  }

  /// Appends the kept rows to `out`, best first, and returns whether they reach k. They are moved
  /// unless the state is const. `out` may be the state's own rows.
  template <class Source, class Out>
  bool append_kept(Source& state, Out& out) const {
    const std::size_t sorted = state.sorted;
    List list;
    const auto pending = batch_of(state.rows).subspan(sorted, state.pending());
    const bool pending_full =
        state.pending() != 0 && list_best<Row>(ranking_, pending, {k_, Ties}, list);
    // On rising input the new rows displace all the old ones.
    const bool displaced = pending_full && sorted != 0 &&
                           before(pending[list.end()[-1].position], std::as_const(state.rows)[0]);
    std::size_t early = displaced ? sorted : 0;
    const std::size_t offered = sorted - early + list.size();
    reserve_rows(out, out.size() + (keeps_ties ? offered : (std::min)(offered, k_)));

    const auto rows = batch_of(state.rows);
    const auto source = state.rows.begin();
    const candidate *late = list.begin(), *const late_end = list.end();
    const auto next_place = [&]() TOPN_INLINE_LAMBDA {
      if (early == sorted) return sorted + (late++)->position;
      if (late == late_end) return early++;
      // Either side is as likely to win, so the choice is made without a branch.
      const std::size_t late_place = sorted + late->position;
      const bool late_wins = beats(*late, rows[late_place], rows[early]);
      const std::size_t place = early + ((late_place - early) & (0 - std::size_t{late_wins}));
      late += late_wins;
      early += !late_wins;
      return place;
    };
    const auto take = [&](std::size_t place)
        -> std::conditional_t<std::same_as<Kept, bool>, bool, decltype(std::move(*source))> {
      return std::move(source[static_cast<std::ptrdiff_t>(place)]);
    };
    if constexpr (Ties == ties::earliest) {
      append_rows(out, (std::min)(offered, k_),
                  [&](std::size_t) -> decltype(auto) { return take(next_place()); });
      return offered >= k_;
    } else {
      cutter judge({k_, Ties});
      for (std::size_t left = offered; left != 0; --left) {
        const std::size_t place = next_place();
        const verdict fate =
            judge.next([&] { return !before(std::as_const(out).back(), rows[place]); });
        if (fate == verdict::stop) break;
        if (fate == verdict::keep) out.push_back(take(place));
      }
      return judge.full();
    }
  }

  /// Records that all of the state's rows are kept ones, in order.
  TOPN_INLINE void mark_sorted(State& state, bool full) const {
    state.sorted = state.rows.size();
    state.full = full && state.sorted != 0;
    if (state.full) {
      state.entry = gate_for<Row>(ranking_, std::as_const(state.rows).back(), keeps_ties);
    }
  }

  TOPN_INLINE decltype(auto) key_of(const auto& row) const {
    return ranking_.template key_of<Row>(row);
  }

  TOPN_INLINE bool before(const auto& a, const auto& b) const {
    return row_before<Row>(ranking_, a, b);
  }

 private:
  /// The row that a new one has to beat, if there is one and it has an address.
  static const Kept* worst_of(const State& state) noexcept {
    if constexpr (std::same_as<Kept, bool>) {
      return nullptr;
    } else {
      return state.full ? &state.rows[state.sorted - 1] : nullptr;
    }
  }

  /// Whether it looks as if a search would list nearly all of these rows, which follow others.
  bool wants_most(const State& state, const auto& rows) const {
    constexpr std::size_t probes = 4;
    if (State::is_fixed || optional_like<ranking_key_t<Ranking, Row>> || k_ <= insertion_limit) {
      return false;
    }
    if (rows.size() > k_ || rows.size() < min_searched_rows || state.rows.empty()) return false;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / probes) {
      if (!admits(state, key_of(rows[i]))) return false;
    }
    return true;
  }

  /// `before(row, other)`, where `row` is listed as `entry`.
  TOPN_INLINE bool beats(const candidate& entry, const auto& row, const auto& other) const {
    if constexpr (ranks_by_number<Ranking, Row>) {
      return entry.rank > lead_of<Ranking>(key_of(other)).rank();
    } else {
      return before(row, other);
    }
  }

  /// Whether one of the sorted rows ties with `row`.
  bool has_tie(const State& state, const auto& row) const {
    const auto first = state.rows.begin(), last = first + static_cast<std::ptrdiff_t>(state.sorted);
    const auto found =
        std::partition_point(first, last, [&](const Kept& kept) { return before(kept, row); });
    return found != last && !before(row, *found);
  }

  /// Takes in a row that was admitted. The keeper and a small row come by value, so that the
  /// caller's loop need not keep them in memory.
  template <class Given>
  TOPN_NOINLINE static void store(top_keeper self, State& state, Given row) {
    if (self.k_ <= insertion_limit && state.rows.size() <= insertion_limit &&
        state.pending() == 0) {
      return self.insert(state, reshape<Kept>(std::forward<Given>(row)));
    }
    if constexpr (State::capacity > insertion_limit) {
      state.rows.push_back(reshape<Kept>(std::forward<Given>(row)));
      self.prune_if_due(state);
    }
  }

  /// Sorting as many rows as are sorted already takes amortised constant time for each.
  TOPN_INLINE void prune_if_due(State& state) const {
    const bool may_drop = Ties == ties::distinct || state.rows.size() >= k_;
    if ((state.pending() >= state.sorted && may_drop) || state.pending() == State::max_pending) {
      prune(*this, state);
    }
  }

  TOPN_INLINE void insert(State& state, Kept row) const {
    auto& rows = state.rows;
    if (!state.full || keeps_ties) {
      rows.push_back(std::move(row));
      row = std::move(rows.back());
    }
    const auto view = batch_of(rows);
    put_in_place<Row>(ranking_, rows, view, rows.size() - 1, row);
    const cut kept =
        cut_sorted(rows, rows.size(), {k_, keeps_ties ? Ties : ties::earliest},
                   [&](std::size_t i, std::size_t j) { return !before(view[i], view[j]); });
    while (keeps_ties && rows.size() > kept.size) rows.pop_back();
    mark_sorted(state, kept.full);
  }

  /// Merges the pending rows into the sorted ones, and drops those that lose.
  TOPN_NOINLINE static void prune(top_keeper self, State& state) {
    const auto old_rows = static_cast<std::ptrdiff_t>(state.rows.size());
    const bool full = self.append_kept(state, state.rows);
    state.rows.erase(state.rows.begin(), state.rows.begin() + old_rows);
    self.mark_sorted(state, full);
  }

  const Ranking& ranking_;
  const std::size_t& k_;
};

}  // namespace topn::detail::inline TOPN_TARGET
