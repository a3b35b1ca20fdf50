#pragma once

// Stable sorts of candidates, best first: by rank alone in linear time, and by a comparator.

#include <topn/select/lanes.hpp>
#include <topn/select/shortlist.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET {

/// The most candidates that are sorted by comparing all pairs.
inline constexpr std::size_t few_candidates = 64;

/// This many candidates and their scratch space stay in cache, and two passes tell most apart.
inline constexpr std::size_t cached_candidates = 128 << 10;

/// Each pass of the radix sort writes to at most 2¹¹ places, whose cache lines then stay in reach.
inline constexpr int max_digit_bits = 11;

constexpr int width_of(std::uint64_t number) noexcept { return 64 - std::countl_zero(number); }

/// The `bits` leading bits of a rank's distance from the best one.
struct rank_digits {
  std::uint64_t top;
  int dropped;
  int bits;

  TOPN_INLINE std::size_t operator()(const candidate& item) const noexcept {
    return static_cast<std::size_t>((top - item.rank) >> dropped);
  }
};

/// How many bits of a rank fit a positive 32-bit key beside the index of one of a few candidates.
inline constexpr int few_bits = 31 - width_of(few_candidates - 1);

/// Sorts at most `few_candidates` by digits of at most `few_bits`.
TOPN_INLINE void sort_few(candidate* items, candidate* scratch, std::size_t size,
                          rank_digits digits) noexcept {
  // The digits and the index make a unique key, eight to a vector.
  std::int32_t keys[few_candidates], places[few_candidates];
  std::fill_n(keys + (size - 1) / run_length * run_length, run_length, 0);
  for (std::size_t i = 0; i < size; ++i) {
    keys[i] = ~static_cast<std::int32_t>(digits(items[i]) * few_candidates + i);
    scratch[i] = items[i];
  }
  dispatch([&]<class Isa>(Isa)
               TOPN_KERNEL { count_greater<Isa, std::int32_t>({keys}, size, places); });
  for (std::size_t i = 0; i < size; ++i) items[places[i]] = scratch[i];
}

/// Sorts at most `run_length` by their whole ranks. It pads them to that many, as the end of a loop
/// over fewer would be mispredicted.
TOPN_INLINE void sort_run(candidate* items, candidate* scratch, std::size_t size) noexcept {
  std::int64_t ranks[run_length], places[run_length];
  TOPN_UNROLL_BY_4
  for (std::size_t i = 0; i < run_length; ++i) {
    const std::size_t at = (std::min)(i, size - 1);
    scratch[at] = items[at];
    const std::uint64_t rank = items[at].rank & (0 - std::uint64_t{i < size});
    ranks[i] = static_cast<std::int64_t>(rank ^ sign_bit<std::uint64_t>);
  }
  dispatch([&]<class Isa>(Isa)
               TOPN_KERNEL { count_greater<Isa, std::int64_t>({ranks}, run_length, places); });
  // Ties have the same place, and take the free ones from there on.
  for (std::uint32_t i = 0, taken = 0; i < size; ++i) {
    const std::uint32_t place = (taken + (std::uint32_t{1} << places[i])) & ~taken;
    taken |= place;
    items[std::countr_zero(place)] = scratch[i];
  }
}

/// One pass of a radix sort, on the low `digits.bits` of the digits.
TOPN_NOINLINE inline void distribute(const candidate* from, candidate* to, std::size_t size,
                                     rank_digits digits) noexcept {
  // Loads wait for the address of an earlier store, so a few candidates take each step together.
  constexpr std::size_t group = 8;
  const std::size_t mask = (std::size_t{1} << digits.bits) - 1, grouped = size / group * group;
  std::size_t ends[std::size_t{1} << max_digit_bits], at[group];
  std::fill_n(ends, mask + 1, 0);
  for (std::size_t i = 0; i < grouped; i += group) {
    TOPN_UNROLL
    for (std::size_t j = 0; j < group; ++j) at[j] = digits(from[i + j]) & mask;
    TOPN_UNROLL
    for (const std::size_t bucket : at) ++ends[bucket];
  }
  for (std::size_t i = grouped; i < size; ++i) ++ends[digits(from[i]) & mask];
  TOPN_UNROLL_BY_4
  for (std::size_t b = 0, total = 0; b <= mask; ++b) total += std::exchange(ends[b], total);
  for (std::size_t i = 0; i < grouped; i += group) {
    TOPN_UNROLL
    for (std::size_t j = 0; j < group; ++j) at[j] = digits(from[i + j]) & mask;
    TOPN_UNROLL
    for (std::size_t& bucket : at) bucket = ends[bucket]++;
    TOPN_UNROLL
    for (std::size_t j = 0; j < group; ++j) to[at[j]] = from[i + j];
  }
  for (std::size_t i = grouped; i < size; ++i) to[ends[digits(from[i]) & mask]++] = from[i];
}

/// Sorts candidates by rank, at least as far as the first `wanted` and those that tie with them.
/// Returns how many are sorted; the others are lost.
///
/// They are sorted by enough leading bits to tell most apart, and then so is each run that shares
/// those bits and is out of order.
TOPN_NOINLINE inline std::size_t sort_by_rank(candidate* items, candidate* scratch,
                                              std::size_t size, std::size_t wanted) noexcept {
  if (size < 2) return size;
  if (size > run_length / 2 && size <= run_length) {
    sort_run(items, scratch, size);
    return size;
  }
  std::uint64_t top = items[0].rank, bottom = top, differing = 0;
  std::size_t rises = 0;
  for (std::size_t i = 1; i < size; ++i) {
    top = (std::max)(top, items[i].rank);
    bottom = (std::min)(bottom, items[i].rank);
    differing |= items[i].rank ^ items[i - 1].rank;
    rises += items[i].rank > items[i - 1].rank;
  }
  if (rises == size - 1) std::reverse(items, items + size);
  if (rises == size - 1 || rises == 0) return size;

  const int unused = std::countr_zero(differing), width = width_of(top - bottom);
  const auto leading = [&](int bits) {
    const int dropped = (std::max)(width - bits, unused);
    return rank_digits{top, dropped, width - dropped};
  };
  // With dozens of times as many values of the digits as candidates, few share one.
  const int pass_bits = (std::min)((width_of(size) + 7) / 2, max_digit_bits);
  rank_digits digits{};
  if (size <= few_candidates) {
    digits = leading(few_bits);
    sort_few(items, scratch, size, digits);
  } else if (size > cached_candidates || wanted < size / 8 || width - unused <= pass_bits) {
    // One pass leaves runs that fit the cache, or few that are wanted, or none.
    digits = leading(pass_bits);
    distribute(items, scratch, size, digits);
    std::copy_n(scratch, size, items);
  } else {
    digits = leading(2 * pass_bits);
    const int low = digits.bits / 2;
    distribute(items, scratch, size, {top, digits.dropped, low});
    distribute(scratch, items, size, {top, digits.dropped + low, digits.bits - low});
  }
  if (digits.dropped == unused) return size;

  for (std::size_t i = 1; i < size; ++i) {
    if (i >= wanted && digits(items[i]) != digits(items[i - 1])) return i;
    if (items[i].rank <= items[i - 1].rank) [[likely]] {
      continue;
    }
    const std::size_t shared = digits(items[i]);
    std::size_t first = i - 1;
    while (first != 0 && digits(items[first - 1]) == shared) --first;
    while (i + 1 < size && digits(items[i + 1]) == shared) ++i;
    const std::size_t end =
        first + sort_by_rank(items + first, scratch, i + 1 - first, wanted - first);
    if (end <= i) return end;
  }
  return size;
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

/// Up to this many are sorted by insertion, which mispredicts one branch for each.
inline constexpr std::size_t inserted_candidates = 16;

/// Sorts by `before(a, b)`, at least as far as the first `wanted`. Returns how many are sorted; the
/// others are lost.
template <class Before>
std::size_t sort_by(std::span<candidate> items, candidate* scratch, std::size_t wanted,
                    const Before& before) {
  if ((std::min)(wanted, items.size()) > inserted_candidates) {
    merge_sort(items.data(), scratch, items.size(), before);
    return items.size();
  }
  std::size_t sorted = 0;
  for (const candidate next : items) {
    if (sorted == wanted && !before(next, items[wanted - 1])) continue;
    std::size_t hole = sorted < wanted ? sorted++ : wanted - 1;
    for (; hole != 0 && before(next, items[hole - 1]); --hole) items[hole] = items[hole - 1];
    items[hole] = next;
  }
  return sorted;
}

}  // namespace topn::detail::inline TOPN_TARGET
