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
//   sort(list, wanted)              sorts the list as `sort_by_rank` does, but by the whole key
//   tied(a, b)                      whether the first of two sorted candidates ties with the second
//   estimate(list, k, cautious)     a bar from a sample; a cautious one is cleared by k rows
//   starts_sorted(k)                true only if the first k rows are in order, best first
//   samples_first(k)                whether a sample pays even if the rows are in random order

#include <topn/select/limit.hpp>
#include <topn/select/shortlist.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

/// What a row must beat, or tie with if `inclusive`, to become a candidate.
struct bar {
  /// In place of a position: every row clears the bar; or it is a row kept from earlier batches.
  static constexpr std::size_t open = SIZE_MAX, earlier_row = SIZE_MAX - 1;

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

/// Sorts the list and cuts it. Returns whether it reached k.
template <class Scanner>
bool settle(const Scanner& rows, shortlist& list, limit keep) {
  const std::size_t sorted = rows.sort(list, keep.counts_keys() ? list.size() : keep.k);
  const cut kept = cut_sorted(list, sorted, keep, [&](std::size_t i, std::size_t j) {
    return rows.tied(list[i], list[j]);
  });
  list.resize(kept.size);
  return kept.full;
}

/// A good bar lets a few more than k rows through, which should not interrupt the pass.
inline constexpr std::size_t spare_ties = 6;

enum class outcome : std::uint8_t { listed, gave_up };

/// Lists the rows that clear `lowest`, less some that others rule out, and may raise that bar. Of
/// rows that tie, the earlier is listed first. The list may hold the first few rows already.
///
/// In random order, the list fills up only once while the position doubles. If it fills up sooner,
/// or at all above a given bar, the input has a trend, and the pass is given up if `may_give_up`.
template <class Scanner>
outcome list_above(const Scanner& rows, shortlist& list, limit keep, bar& lowest,
                   bool may_give_up) {
  const std::size_t size = rows.size();
  std::size_t capacity = (std::min)(size, 2 * (std::min)(keep.k, size) + Scanner::slack);
  std::size_t calm = lowest.is_open() ? 0 : size;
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
    if (may_give_up && next < calm) return outcome::gave_up;
    calm = 2 * next;
    if (settle(rows, list, keep)) lowest = {list[list.size() - 1], keep.keeps_ties()};
    capacity = (std::min)(size, (std::max)(capacity, 2 * list.size()));
  }
}

/// Leaves the best rows in the list, sorted, and returns whether they reach k, which is not 0.
///
/// If the bar `known` is not open, the rows are wanted only for adding to earlier ones. Then rows
/// that don't clear it may be missing, a few more may be listed, and only ties are in order.
template <class Scanner>
TOPN_NOINLINE bool search(const Scanner& rows, shortlist& list, limit keep, bar& known) {
  const bool is_addition = !known.is_open();
  list.resize(0);
  if (!is_addition && keep.mode == ties::earliest && rows.starts_sorted(keep.k)) {
    // Input that starts in order mostly goes on so, and then its first k rows are the answer.
    list.reserve(keep.k);
    rows.collect(list, 0, keep.k, known);
    known = {list[keep.k - 1], false};
  }
  if ((!known.is_open() || !rows.samples_first(keep.k)) &&
      list_above(rows, list, keep, known, true) == outcome::listed) {
    return !is_addition && settle(rows, list, keep);
  }
  for (int misses = 0;; ++misses) {
    bar guess = misses < 2 ? rows.estimate(list, keep.k, misses == 1) : bar{};
    const bool is_sure = guess.is_open();
    list.resize(0);
    list_above(rows, list, keep, guess, false);
    const bool full = settle(rows, list, keep);
    if (full || is_sure) return full;
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
