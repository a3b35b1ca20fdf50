#pragma once

// Finds the best k of n rows in about one pass, whatever their order.
//
// A sample gives a bar that a few more than k rows should clear. One pass lists the rows that do,
// and they are sorted. If the list fills up, it is cut back to k and the bar rises; if fewer than k
// rows clear it, the pass is run again with a lower one. So a sample affects only the time.
//
// The rows are seen through a scanner (number_scanner.hpp, key_scanner.hpp), which has
//
//   size()                          the number of rows
//   collect(list, from, room, bar)  lists up to `room` rows that clear the bar, in order, from the
//                                   row `from` on; returns where to go on
//   sort(list, keep)                sorts the list as far as it may be kept; returns how far
//   tied(a, b)                      whether the first of two sorted candidates ties with the second
//   estimate(list, k, cautious)     a bar from a sample, or an open one; a cautious one is cleared
//                                   by k rows
//   none_clears(from, count, bar)   true only if none of those rows clears the bar
//   at(i), beats(i, j)              a row as a candidate, and whether it is better than another;
//                                   not used if the scanner `may_lack_keys`
//   list_at_once(list, k)           optional: lists the best k, sorted, with no bar, or returns
//   false

#include <topn/select/limit.hpp>
#include <topn/select/shortlist.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

/// What a row must beat, or tie with if `inclusive`, to become a candidate.
struct bar {
  /// In place of a position: every row clears the bar; it is a row kept from earlier batches; or
  /// its rank alone counts.
  static constexpr std::size_t open = SIZE_MAX, earlier_row = SIZE_MAX - 1, any_row = SIZE_MAX - 2;

  candidate at{0, open};
  bool inclusive = true;

  [[nodiscard]] bool is_open() const noexcept { return at.position == open; }
};

/// The rank in a sample of one row in `stride` that the k-th best row of all is very unlikely to
/// fall short of, if the sample's rows are drawn in clusters of about `cluster`.
constexpr std::size_t likely_rank(std::size_t k, std::size_t stride, std::size_t cluster) noexcept {
  const std::size_t expected = k / stride + 1;
  // Between three and six standard deviations.
  return expected + (std::size_t{3} << (std::bit_width(expected * cluster) / 2));
}

/// The square root, within a factor of 1.5.
constexpr std::size_t rough_root(std::size_t number) noexcept {
  return std::size_t{1} << (std::bit_width(number) / 2);
}

/// How many candidates are listed before the list is cut back to k.
template <class Scanner>
std::size_t room_for(const Scanner& rows, std::size_t k) {
  return (std::min)(rows.size(), 2 * (std::min)(k, rows.size()) + Scanner::slack);
}

/// Sorts the list and cuts it. Returns whether it reached k.
template <class Scanner>
bool settle(const Scanner& rows, shortlist& list, limit keep) {
  const std::size_t sorted = rows.sort(list, keep);
  const cut kept = cut_sorted(list, sorted, keep, [&](std::size_t i, std::size_t j) {
    return rows.tied(list[i], list[j]);
  });
  list.resize(kept.size);
  return kept.full;
}

/// A good bar lets a few more than k rows through, which should not interrupt the pass.
inline constexpr std::size_t spare_ties = 6;

/// Fewer rows are sorted in less time than it takes to see whether they need it.
inline constexpr std::size_t min_probed_rows = 32;

inline constexpr std::size_t endless = SIZE_MAX;

enum class outcome : std::uint8_t { listed, gave_up };

/// Lists the rows that clear `lowest`, less some that others rule out, and may raise that bar. Of
/// rows that tie, the earlier is listed first. The list may hold the first few rows already.
///
/// If the list fills up or reaches `patience`, the bar was a poor one, and the pass is given up
/// unless that is `endless`.
template <class Scanner>
outcome list_above(Scanner& rows, shortlist& list, limit keep, bar& lowest, std::size_t patience) {
  const std::size_t size = rows.size();
  std::size_t capacity = (std::min)(room_for(rows, keep.k), patience);
  for (std::size_t next = list.size();;) {
    list.reserve(capacity);
    // Once k rows have cleared the bar, later rows that only tie with it are too late.
    const bool counts_ties = lowest.inclusive && !lowest.is_open() && keep.mode == ties::earliest;
    const std::size_t goal =
        counts_ties ? (std::min)(keep.k + keep.k / 2 + spare_ties, capacity) : capacity;
    next = rows.collect(list, next, goal - list.size(), lowest);
    if (next >= size) return outcome::listed;
    if (counts_ties) {
      lowest.inclusive = false;
      continue;
    }
    if (patience != endless) return outcome::gave_up;
    if (settle(rows, list, keep)) lowest = {list[list.size() - 1], keep.keeps_ties()};
    capacity = (std::min)(size, (std::max)(capacity, 2 * list.size()));
  }
}

/// What the better end of input that looks sorted holds.
struct sorted_end {
  /// The worst of its k rows: inclusive if they are the last rows, and exclusive if the first.
  bar worst;
  /// Whether some of them may tie.
  bool has_ties = false;
};

/// Input that looks sorted mostly is, and then the k rows at its better end are the answer. If
/// those are in order and beat the bar `known`, lists them from that end inwards. Otherwise the
/// bar of the result is open.
template <class Scanner>
TOPN_INLINE sorted_end list_sorted_end(const Scanner& rows, shortlist& list, std::size_t k,
                                       const bar& known) {
  // A few probes turn away most other input in one predictable branch. They are at uneven 64ths of
  // the way, as periodic input often seems sorted at even steps.
  static constexpr std::uint8_t probes[] = {7, 20, 29, 40, 56, 64};
  const std::size_t size = rows.size();
  if (k >= size || size < min_probed_rows) return {};
  std::size_t rises = 0, previous = 0;
  for (const std::uint64_t share : probes) {
    const auto next = static_cast<std::size_t>((size - 1) * share / 64);
    rises += rows.beats(next, previous);
    previous = next;
  }
  if (rises != 0 && rises != std::size(probes)) return {};
  const bool is_rising = rises != 0;
  const candidate worst = rows.at(is_rising ? size - k : k - 1);
  if (!known.is_open() && worst.rank <= known.at.rank) return {};
  list.reserve(room_for(rows, k));
  bool has_ties = false;
  candidate worse = worst;
  for (candidate* place = list.begin() + (k - 1);; --place) {
    *place = worse;
    if (place == list.begin()) break;
    const candidate better = rows.at(is_rising ? worse.position + 1 : worse.position - 1);
    if (better.rank <= worse.rank) {
      if (!rows.tied(worse, better)) return {};
      has_ties = true;
    }
    worse = better;
  }
  list.resize(k);
  return {{worst, is_rising}, has_ties};
}

/// Leaves the best rows in the list, sorted, and returns whether they reach k, which is not 0.
///
/// If the bar `known` is not open, the rows are wanted only for adding to earlier ones. Then rows
/// that don't clear it may be missing, a few more may be listed, and only ties are in order.
template <class Scanner>
TOPN_NOINLINE bool search(Scanner& rows, shortlist& list, limit keep, bar& known) {
  bool is_addition = !known.is_open();
  std::size_t patience = room_for(rows, keep.k);
  list.resize(0);
  if constexpr (!Scanner::may_lack_keys) {
    const auto [sorted, has_ties] =
        keep.mode == ties::earliest ? list_sorted_end(rows, list, keep.k, known) : sorted_end{};
    if (!sorted.is_open()) {
      const bool is_rising = sorted.inclusive;
      if (rows.none_clears(is_rising ? 0 : keep.k, rows.size() - keep.k, sorted)) {
        if (!is_rising || !has_ties) return true;
        std::reverse(list.begin(), list.end());  // Of rows that tie, the earlier comes first.
        return settle(rows, list, keep);
      }
      if (is_rising) list.resize(0);
      known = sorted;
      is_addition = false;
      // Probes that tie, as among many zeros, say little of the rows between them.
      if (!is_rising && !rows.beats(0, rows.size() - 1)) patience = 2 * (keep.k + spare_ties);
    }
  }
  if (!known.is_open() && list_above(rows, list, keep, known, patience) == outcome::listed) {
    return !is_addition && settle(rows, list, keep);
  }
  if constexpr (requires { rows.list_at_once(list, keep.k); }) {
    const bool is_listed = keep.mode == ties::earliest && rows.list_at_once(list, keep.k);
    if (is_listed) return rows.size() >= keep.k;
  }
  for (int misses = 0;; ++misses) {
    bar guess = misses < 2 ? rows.estimate(list, keep.k, misses == 1) : bar{};
    const bool is_sure = guess.is_open();
    list.resize(0);
    list_above(rows, list, keep, guess, endless);
    const bool full = settle(rows, list, keep);
    if (full || is_sure) return full;
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
