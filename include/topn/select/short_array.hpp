#pragma once

// The best of a short array of numbers, by sorting a key for each. That takes less time than a
// sample, a filter and a sort of what passes, and the same time on every order.
//
// A key holds the leading digits of its number's distance from the best one, above its position.

#include <topn/select/network.hpp>
#include <topn/select/sort.hpp>

namespace topn::detail::inline TOPN_TARGET {

inline constexpr std::size_t max_short_array = 1024;

/// Whether sorting all of the numbers is the faster way to the best k.
constexpr bool is_short_array(std::size_t size, std::size_t k) noexcept {
  constexpr std::size_t one_vector = 8, free_rows = 72, rows_per_kept = 5;
  // Where all are wanted, nothing has looked yet whether they are sorted, and the plain sort does.
  if (k >= size) return size >= one_vector && size <= free_rows;
  return size >= one_vector && size <= (std::min)(free_rows + rows_per_kept * k, max_short_array);
}

/// Fills whole vectors with keys. Returns whether their digits tell all different numbers apart.
template <direction Best, class Isa, class T>
TOPN_INLINE bool write_keys(number_array<T> numbers, std::size_t size, int position_bits,
                            std::int32_t* keys) noexcept {
  using Ranks = vec<signed_t<T>, Isa>;
  using Digits = vec<bits_t<T>, Isa>;
  using Keys = vec<std::int32_t, Isa>;
  constexpr std::size_t lanes = Ranks::lanes;
  signed_t<T> ranks[max_short_array + Keys::lanes];
  const auto rank = [&](std::size_t i) TOPN_KERNEL {
    const Ranks own = signed_ordinals<Best>(vec<T, Isa>::load(numbers.at(i)));
    own.store(ranks + i);
    return own;
  };
  std::fill_n(ranks + size, Keys::lanes, 0);
  Ranks high = rank(size - lanes), low = high;
  for (std::size_t i = 0; i < size - lanes; i += lanes) {
    const Ranks own = rank(i);
    high.keep_max(own);
    low.keep_min(own);
  }
  const auto top = static_cast<bits_t<T>>(greatest_lane(high));
  const bits_t<T> spread = top - static_cast<bits_t<T>>(~greatest_lane(~low));
  const int dropped = (std::max)(width_of(spread) - (31 - position_bits), 0);
  const auto digits = [&](std::size_t i) TOPN_KERNEL {
    return (Digits::splat(top) - Digits::load(ranks + i)) >> dropped;
  };

  Keys positions = Keys::lane_numbers();
  // Two vectors of wide digits share one, lane by lane.
  if constexpr (lanes != Keys::lanes) {
    positions = (positions >> 1) + ((positions & Keys::splat(1)) << std::countr_zero(lanes));
  }
  for (std::size_t i = 0; i < size; i += Keys::lanes) {
    Digits own = digits(i);
    if constexpr (lanes != Keys::lanes) own = own | digits(i + lanes) << 32;
    const Keys key = own.template as<std::int32_t>() << position_bits | positions;
    const Keys is_past = positions > Keys::splat(static_cast<std::int32_t>(size - 1));
    is_past.choose(Keys::splat(INT32_MAX), key).store(keys + i);
    positions = positions + Keys::splat(Keys::lanes);
  }
  return dropped == 0;
}

/// Lists the best k of an array that `is_short_array`, sorted. Returns false if too many come
/// close.
template <direction Best, class Isa, class T>
TOPN_INLINE bool list_by_keys(number_array<T> numbers, std::size_t size, std::size_t k,
                              shortlist& list) noexcept {
  using V = vec<std::int32_t, Isa>;
  const int position_bits = width_of(size - 1);
  const std::int32_t position_mask = (1 << position_bits) - 1;
  alignas(V) std::int32_t keys[max_short_array];
  const std::size_t last_block = (size - 1) / key_block<V>::size * key_block<V>::size;
  std::fill_n(keys + last_block, key_block<V>::size, INT32_MAX);
  const bool is_exact = write_keys<Best, Isa>(numbers, size, position_bits, keys);
  sort_keys<V>(keys, last_block + key_block<V>::size);

  const auto key = [&](std::size_t place)
                       TOPN_KERNEL { return keys[key_block<V>::offset_of(place)]; };
  std::size_t count = k;  // With those whose digits tie with the k-th's.
  while (!is_exact && count < size && (key(count) ^ key(k - 1)) <= position_mask) ++count;
  if (count > list.capacity()) return false;
  candidate* const best = list.begin();
  std::uint64_t previous = UINT64_MAX;
  bool rises = false;
  for (std::size_t i = 0; i < count; ++i) {
    const auto position = static_cast<std::size_t>(key(i) & position_mask);
    const std::uint64_t rank = ordinal<Best>(numbers[position]);
    rises |= rank > std::exchange(previous, rank);
    best[i] = {rank, position};
  }
  if (rises) sort_by_rank(best, list.scratch(), count, k);
  list.resize(k);
  return true;
}

/// Leaves the best k numbers, of 32 or 64 bits, in the list, sorted. Returns false if there is a
/// faster way.
template <direction Best, class T>
bool list_short_array(number_array<T> numbers, std::size_t size, std::size_t k, shortlist& list) {
  if (!is_short_array(size, k)) return false;
  k = (std::min)(k, size);
  list.reserve((std::min)(size, k + shortlist_slack));
  return dispatch([=, &list]<class Isa>(Isa) TOPN_KERNEL {
    if constexpr (!vec<T, Isa>::is_scalar) {
      return list_by_keys<Best, Isa>(numbers, size, k, list);
    }
    return false;
  });
}

}  // namespace topn::detail::inline TOPN_TARGET
