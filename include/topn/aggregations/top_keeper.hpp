#pragma once

// What `top` and `bottom` do to their state.

#include <topn/aggregations/top_state.hpp>
#include <topn/select/best_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Makes room for `count` rows, unless the storage is fixed.
template <class Storage>
void reserve_rows(Storage& rows, std::size_t count) {
  if constexpr (instance_of<Storage, std::vector>) reserve_large(rows, count);
}

/// A std::vector<bool> as a batch, as it is no array.
struct bit_batch {
  std::vector<bool>::const_iterator first;
  std::size_t count;

  [[nodiscard]] std::size_t size() const noexcept { return count; }
  bool operator[](std::size_t i) const { return first[static_cast<std::ptrdiff_t>(i)]; }
  [[nodiscard]] bit_batch subspan(std::size_t offset, std::size_t rows) const {
    return {first + static_cast<std::ptrdiff_t>(offset), rows};
  }
};

template <class Storage>
auto batch_of(const Storage& rows) {
  if constexpr (std::ranges::contiguous_range<Storage>) {
    return std::span<const typename Storage::value_type>(rows.data(), rows.size());
  } else {
    return bit_batch{rows.begin(), rows.size()};
  }
}

/// A batch shorter than this costs less row by row.
inline constexpr std::size_t min_searched_rows = 8;

/// A ranking and a limit, at work on a `top_state`. It lasts for one call.
template <class State, class Ranking>
class top_keeper {
  using Row = typename State::row_type;
  using Kept = typename State::holds;
  using List =
      std::conditional_t<State::is_fixed, local_shortlist<State::is_fixed ? State::max_pending : 0>,
                         local_shortlist<>>;

 public:
  top_keeper(const Ranking& ranking, limit keep) noexcept : ranking_(ranking), keep_(keep) {}

  /// False if a row with this key can't be among the best.
  TOPN_INLINE bool admits(const State& state, const auto& key) const {
    if (!is_present(key) || !state.entry.passes(lead_of<Ranking>(key).value)) [[likely]]
      return false;
    if (!state.full) return keep_.k != 0;
    return clears<Row>(ranking_, key, key_of(state.rows[state.sorted - 1]), keep_.keeps_ties());
  }

  template <class Given>
  TOPN_INLINE void add(State& state, Given&& row) const {
    if (admits(state, key_of(row))) accept(*this, state, std::forward<Given>(row));
  }

  /// Copies only the rows that are among the batch's own best.
  template <class Rows>
  void add_batch(State& state, const Rows& rows) const {
    if (keep_.k == 0) return;
    if (rows.size() < min_searched_rows || keep_.k > State::max_pending) {
      for (std::size_t i = 0; i < rows.size(); ++i) add_out_of_line(state, rows[i]);
      return;
    }
    List list;
    const Kept* worst = nullptr;
    if constexpr (!std::same_as<Kept, bool>)
      worst = state.full ? &state.rows[state.sorted - 1] : nullptr;
    const bool full = list_best<Row>(ranking_, rows, keep_, list, worst);
    if (state.rows.empty()) {
      reserve_rows(state.rows, list.size());
      for (const candidate& best : list) state.rows.push_back(reshape<Kept>(rows[best.position]));
      mark_sorted(state, full);
    } else {
      for (const candidate& best : list) add_out_of_line(state, rows[best.position]);
    }
  }

  void merge(State& state, State&& later) const {
    if (state.rows.empty()) {
      state = std::move(later);
    } else {
      for (auto&& row : later.rows) add_out_of_line(state, Kept(std::move(row)));
    }
  }

  /// Appends the kept rows to `out`, best first, and returns whether they reach k. They are moved
  /// unless the state is const. `out` may be the state's own rows.
  template <class Source, class Out>
  bool append_kept(Source& state, Out& out) const {
    const auto& rows = state.rows;
    const std::size_t sorted = state.sorted, base = out.size();
    List list;
    if (state.pending() != 0)
      list_best<Row>(ranking_, batch_of(rows).subspan(sorted, state.pending()), keep_, list);
    const std::size_t offered = sorted + list.size();
    reserve_rows(out, base + (keep_.keeps_ties() ? offered : (std::min)(offered, keep_.k)));

    cutter judge(keep_);
    const candidate* late = list.begin();
    for (std::size_t early = 0; early != sorted || late != list.end();) {
      const bool late_wins =
          late != list.end() &&
          (early == sorted || before(rows[sorted + late->position], rows[early]));
      const std::size_t i = late_wins ? sorted + (late++)->position : early++;
      const verdict fate = judge.next([&] { return !before(std::as_const(out).back(), rows[i]); });
      if (fate == verdict::stop) break;
      if (fate == verdict::keep) out.push_back(std::move(state.rows[i]));
    }
    return judge.full();
  }

  /// Records that all of the state's rows are kept ones, in order.
  void mark_sorted(State& state, bool full) const {
    state.sorted = state.rows.size();
    state.full = full && state.sorted != 0;
    if (!state.full) return;
    const auto worst = lead_of<Ranking>(key_of(std::as_const(state.rows).back()));
    state.entry = worst.above(worst.rank(), keep_.keeps_ties());
  }

  TOPN_INLINE decltype(auto) key_of(const auto& row) const {
    return ranking_.template key_of<Row>(row);
  }

  TOPN_INLINE bool before(const auto& a, const auto& b) const {
    return row_before<Row>(ranking_, a, b);
  }

 private:
  template <class Given>
  TOPN_NOINLINE void add_out_of_line(State& state, Given&& row) const {
    add(state, std::forward<Given>(row));
  }

  /// Takes in a row that was admitted. The keeper comes by value, so that the caller's loop need
  /// not keep it in memory.
  template <class Given>
  TOPN_NOINLINE static void accept(top_keeper self, State& state, Given&& row) {
    if (self.keep_.mode == ties::distinct && self.has_tie(state, row)) return;
    self.store(state, reshape<Kept>(std::forward<Given>(row)));
  }

  TOPN_INLINE void store(State& state, Kept&& row) const {
    if (keep_.k <= insertion_limit && state.rows.size() <= insertion_limit &&
        state.pending() == 0) {
      return insert(state, std::move(row));
    }
    if constexpr (State::capacity > insertion_limit) {
      state.rows.push_back(std::move(row));
      // Sorting as many rows as are sorted already takes amortised constant time for each.
      const bool may_drop = keep_.mode == ties::distinct || state.rows.size() >= keep_.k;
      if ((may_drop && state.pending() >= state.sorted) || state.pending() == State::max_pending)
        prune(state);
    }
  }

  /// Whether one of the sorted rows ties with `row`.
  bool has_tie(const State& state, const auto& row) const {
    const auto first = state.rows.begin(), last = first + static_cast<std::ptrdiff_t>(state.sorted);
    const auto found =
        std::partition_point(first, last, [&](const Kept& kept) { return before(kept, row); });
    return found != last && !before(row, *found);
  }

  void insert(State& state, Kept&& row) const {
    auto& rows = state.rows;
    const auto& view = rows;
    std::size_t hole = rows.size();
    if (!state.full || keep_.keeps_ties()) {
      rows.push_back(std::move(row));
      row = std::move(rows.back());
    } else {
      --hole;
    }
    for (; hole != 0 && before(row, view[hole - 1]); --hole) rows[hole] = std::move(rows[hole - 1]);
    rows[hole] = std::move(row);
    if (!keep_.keeps_ties()) return mark_sorted(state, rows.size() == keep_.k);
    const cut kept = cut_sorted(rows, rows.size(), keep_, [&](std::size_t i, std::size_t j) {
      return !before(view[i], view[j]);
    });
    while (rows.size() > kept.size) rows.pop_back();
    mark_sorted(state, kept.full);
  }

  /// Merges the pending rows into the sorted ones, and drops those that lose.
  TOPN_NOINLINE void prune(State& state) const {
    const auto old_rows = static_cast<std::ptrdiff_t>(state.rows.size());
    const bool full = append_kept(state, state.rows);
    state.rows.erase(state.rows.begin(), state.rows.begin() + old_rows);
    mark_sorted(state, full);
  }

  const Ranking& ranking_;
  limit keep_;
};

}  // namespace topn::detail::inline TOPN_TARGET
