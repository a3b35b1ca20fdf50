#pragma once

// Stable sorts of candidates, best first: by rank alone in linear time, and by a comparator.

#include <topn/select/lanes.hpp>
#include <topn/select/shortlist.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The most candidates that are sorted by comparing all pairs.
inline constexpr std::size_t few_candidates = 64;

/// Neighbouring buckets are sorted together up to this size, to spread the cost of a call.
inline constexpr std::size_t joined_candidates = 32;

/// Each pass of the radix sort writes to at most 2¹⁰ places, whose cache lines then stay in reach.
inline constexpr int max_digit_bits = 10;

constexpr int width_of(std::uint64_t number) noexcept { return 64 - std::countl_zero(number); }

/// Sorts a few candidates from `from` into `to`. Their ranks lie in [top - range, top].
inline void sort_few(const candidate* from, candidate* to, std::size_t size, std::uint64_t top,
                     std::uint64_t range) noexcept {
  // The leading bits of the rank and the index make a unique 31-bit key, eight to a vector.
  constexpr int index_bits = width_of(few_candidates - 1);
  const int dropped = (std::max)(width_of(range) - (31 - index_bits), 0);
  std::int32_t keys[few_candidates], places[few_candidates];
  std::fill_n(keys + (size - 1) / run_length * run_length, run_length, 0);
  for (std::size_t i = 0; i < size; ++i) {
    keys[i] = ~static_cast<std::int32_t>((top - from[i].rank) >> dropped << index_bits | i);
  }
  dispatch([&]<class Isa>(Isa)
               TOPN_KERNEL { count_greater<Isa, std::int32_t>({keys}, size, places); });
  for (std::size_t i = 0; i < size; ++i) to[places[i]] = from[i];
  if (dropped == 0) return;
  // Ranks that differ only in the dropped bits may still be out of order.
  for (std::size_t i = 1; i < size; ++i) {
    for (std::size_t j = i; j > 0 && to[j].rank > to[j - 1].rank; --j) std::swap(to[j], to[j - 1]);
  }
}

/// Sorts candidates by rank, at least as far as the first `wanted` and those that tie with them.
/// Returns how many are sorted; the others are lost.
TOPN_NOINLINE inline std::size_t sort_by_rank(candidate* items, candidate* scratch,
                                              std::size_t size, std::size_t wanted) noexcept {
  if (size < 2) return size;
  std::uint64_t top = items[0].rank, bottom = top;
  std::size_t rises = 0;
  for (std::size_t i = 1; i < size; ++i) {
    top = (std::max)(top, items[i].rank);
    bottom = (std::min)(bottom, items[i].rank);
    rises += items[i].rank > items[i - 1].rank;
  }
  if (rises == size - 1) std::reverse(items, items + size);
  if (rises == size - 1 || rises == 0) return size;
  if (size <= few_candidates) {
    std::copy_n(items, size, scratch);
    sort_few(scratch, items, size, top, top - bottom);
    return size;
  }

  // One pass of a radix sort, on the leading bits in which the ranks differ.
  const int digit_bits = (std::min)(width_of(size / 4), max_digit_bits);
  const int shift = (std::max)(width_of(top - bottom) - digit_bits, 0);
  const auto digit = [=](std::uint64_t rank) {
    return static_cast<std::size_t>((top - rank) >> shift);
  };
  const std::size_t buckets = digit(bottom) + 1;
  std::size_t ends[std::size_t{1} << max_digit_bits];
  std::fill_n(ends, buckets, 0);
  for (std::size_t i = 0; i < size; ++i) ++ends[digit(items[i].rank)];
  for (std::size_t b = 0, total = 0; b < buckets; ++b) total += std::exchange(ends[b], total);
  for (std::size_t i = 0; i < size; ++i) scratch[ends[digit(items[i].rank)]++] = items[i];

  std::size_t done = 0;
  for (std::size_t b = 0; b < buckets && done < wanted; ++b) {
    const std::uint64_t skipped = std::uint64_t{b} << shift;
    while (b + 1 < buckets && ends[b + 1] - done <= joined_candidates) ++b;
    const std::size_t count = ends[b] - done;
    if (count > few_candidates) {
      std::copy_n(scratch + done, count, items + done);
      done += sort_by_rank(items + done, scratch + done, count, wanted - done);
    } else if (count != 0) {
      const std::uint64_t range = (std::uint64_t{b + 1} << shift) - 1 - skipped;
      sort_few(scratch + done, items + done, count, top - skipped, range);
      done += count;
    }
  }
  return done;
}

/// A merge sort by `before(a, b)`. It takes a linear number of comparisons on sorted and reversed
/// input, and stays within the arrays even if `before` is no order.
template <class Before>
void merge_sort(candidate* items, candidate* scratch, std::size_t size, const Before& before) {
  if (size < 2) return;
  const std::size_t half = size / 2;
  merge_sort(items, scratch, half, before);
  merge_sort(items + half, scratch, size - half, before);
  if (!before(items[half], items[half - 1])) return;
  const candidate *left = scratch, *const left_end = std::copy_n(items, half, scratch);
  const candidate *right = items + half, *const right_end = items + size;
  if (size == 2 || before(right_end[-1], *left)) {
    items = std::copy(right, right_end, items);
  } else {
    while (left != left_end && right != right_end) {
      *items++ = before(*right, *left) ? *right++ : *left++;
    }
  }
  std::copy(left, left_end, items);
}

}  // namespace topn::detail::inline TOPN_TARGET
