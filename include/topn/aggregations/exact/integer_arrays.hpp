#pragma once

// Adds arrays of integers to an exact sum.

#include <topn/aggregations/exact/integer_sum.hpp>
#include <topn/simd/vec.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Values in a run. The halves of that many values of 32 bits or more can't overflow a lane.
inline constexpr std::size_t integer_run = std::size_t{1} << 15;

/// The sum of a run of values, a whole number of pairs of vectors.
///
/// Signed values are made unsigned by an offset that is taken back at the end. One accumulator sums
/// them modulo the lane's size and another sums their upper halves, from which the sum of the lower
/// halves follows.
template <class Isa, std::integral T>
TOPN_INLINE uint128 sum_of_run(const T* values, std::size_t count) noexcept {
  using Lane = bits_t<T>;
  using V = vec<Lane, Isa>;
  constexpr int half = 4 * sizeof(T);
  constexpr Lane offset = std::is_signed_v<T> ? sign_bit<T> : 0;
  V wrapped = V::splat(0), upper = V::splat(0);
  for (std::size_t i = 0; i < count; i += 2 * V::lanes) {
    prefetch_ahead(values + i, 2048);
    const V a = V::load(values + i) ^ V::splat(offset);
    const V b = V::load(values + i + V::lanes) ^ V::splat(offset);
    wrapped = wrapped + (a + b);
    upper = upper + ((a >> half) + (b >> half));
  }
  uint128 total = -multiply(offset, count);
  for (std::size_t lane = 0; lane < V::lanes; ++lane) {
    const Lane lower = wrapped[lane] - (upper[lane] << half);
    total = total + (uint128{upper[lane], 0} << half) + uint128{lower, 0};
  }
  return total;
}

template <std::integral T>
TOPN_INLINE void add_array(integer_sum& sum, const T* values, std::size_t count) {
  constexpr std::size_t step = 64;  // Whole pairs of vectors, on any instruction set.
  const std::size_t whole = count / step * step;
  for (std::size_t first = 0; first < whole; first += integer_run) {
    const T* const run = values + first;
    const std::size_t size = (std::min)(integer_run, whole - first);
    sum.total = sum.total + dispatch([=]<class Isa>(Isa) TOPN_KERNEL {
                  if constexpr (sizeof(T) >= 4) {
                    return sum_of_run<Isa>(run, size);
                  } else {
                    std::int32_t total = 0;  // Compilers vectorise a fixed count at -O2.
                    for (std::size_t i = 0; i < size; i += step) {
                      for (std::size_t j = 0; j < step; ++j) total += run[i + j];
                    }
                    return uint128::from_signed(total);
                  }
                });
  }
  if constexpr (sizeof(T) < 8) {
    std::int64_t rest = 0;
    for (std::size_t i = whole; i < count; ++i) rest += values[i];
    sum.add(rest);
  } else {
    integer_sum rest;
    for (std::size_t i = whole; i < count; ++i) rest.add(values[i]);
    sum.total = sum.total + rest.total;
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
