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
//   patience(k, has_bar)            how often the list may fill up before a sample is worth taking

#include <topn/select/limit.hpp>
#include <topn/select/shortlist.hpp>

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

enum class outcome : std::uint8_t { full, short_of_k, gave_up };

/// Leaves the best of the rows that clear `lowest` in the list, sorted. Gives up when the list has
/// filled up more than `patience` times.
template <class Scanner>
outcome search_above(const Scanner& rows, shortlist& list, limit keep, bar lowest,
                     std::size_t patience = SIZE_MAX) {
  const std::size_t size = rows.size();
  std::size_t capacity = (std::min)(size, 2 * (std::min)(keep.k, size) + Scanner::slack);
  list.resize(0);
  for (std::size_t next = 0;;) {
    list.reserve(capacity);
    // Once k rows have cleared the bar, later rows that only tie with it are too late.
    const bool counts_ties = lowest.inclusive && !lowest.is_open() && keep.mode == ties::earliest;
    const std::size_t goal = counts_ties ? (std::min)(keep.k, capacity) : capacity;
    next = rows.collect(list, next, goal - list.size(), lowest);
    if (next >= size) return settle(rows, list, keep) ? outcome::full : outcome::short_of_k;
    if (counts_ties) {
      lowest.inclusive = false;
      continue;
    }
    if (patience-- == 0) return outcome::gave_up;
    if (settle(rows, list, keep)) lowest = {list[list.size() - 1], keep.keeps_ties()};
    capacity = (std::min)(size, (std::max)(capacity, 2 * list.size()));
  }
}

/// Leaves the best rows in the list, sorted, and returns whether they reach k, which is not 0. Rows
/// that don't clear `known` may be left out.
template <class Scanner>
TOPN_NOINLINE bool search(const Scanner& rows, shortlist& list, limit keep, bar known) {
  if (const std::size_t patience = rows.patience(keep.k, !known.is_open())) {
    const outcome found = search_above(rows, list, keep, known, patience - 1);
    if (found != outcome::gave_up) return found == outcome::full;
  }
  for (int misses = 0;; ++misses) {
    const bar guess = misses < 2 ? rows.estimate(list, keep.k, misses == 1) : bar{};
    if (search_above(rows, list, keep, guess) == outcome::full) return true;
    if (guess.is_open()) return false;
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
