#pragma once

// Adds arrays of floating values to an exact sum, with integer instructions only.

#include <topn/aggregations/exact/float_sum.hpp>
#include <topn/core/batch.hpp>
#include <topn/simd/vec.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Where a `T`'s fields lie once it stands at the top of a 64-bit word.
template <ieee_float T>
struct float_layout {
  static constexpr int exponent_at = sizeof(T) == 8 ? fraction_bits : 55;
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << exponent_at;
  static constexpr int max_exponent = sizeof(T) == 8 ? 2046 : 254;
  /// What turns its exponent into a double's.
  static constexpr int rebias = (2046 - max_exponent) / 2;
};

template <class Isa, ieee_float T>
TOPN_INLINE int greatest_exponent(const T* values, std::size_t count) noexcept {
  using V = vec<std::uint32_t, Isa>;
  bits_t<T> pattern[sizeof(V) / sizeof(T)];
  for (bits_t<T>& word : pattern) word = infinity_bits<T>;
  const V exponents = V::load(pattern);
  V greatest = V::splat(0);
  for (std::size_t i = 0; i < count; i += sizeof(V) / sizeof(T)) {
    greatest.keep_max(V::load(values + i) & exponents);
  }
  std::uint32_t top = 0;
  for (std::size_t lane = 0; lane < V::lanes; ++lane) top = (std::max)(top, greatest[lane]);
  return static_cast<int>(top >> (float_layout<T>::exponent_at - 32));
}

/// The exact sum of whole vectors of values, at most `block_rows` of them, if all are zero or
/// within 2^52 of the greatest.
///
/// Each value is its digits shifted left by 0 to 52 places. One accumulator sums those modulo 2^64.
/// Another sums them without their low 52 bits, which misses the total by less than 2^62, so the
/// two together fix it.
template <class Isa, ieee_float T>
TOPN_INLINE std::optional<scaled> sum_in_window(const T* values, std::size_t count) noexcept {
  using V = vec<std::uint64_t, Isa>;
  using format = float_layout<T>;
  constexpr int window = fraction_bits;
  const int top = greatest_exponent<Isa>(values, count);
  if (top > format::max_exponent) return std::nullopt;
  const int base = (std::max)(top - window, 1);

  const V zero = V::splat(0);
  V wrapped = zero, coarse = zero, shifts = zero;
  const auto add = [&](const V& bits) TOPN_KERNEL {
    const V doubled = bits + bits;
    const V present = ~(doubled == zero);
    const V negative = (bits.template as<std::int64_t>() < zero.template as<std::int64_t>())
                           .template as<std::uint64_t>();
    const V fields = (bits & V::splat(format::hidden_bit - 1)) | V::splat(format::hidden_bit);
    const V digits = (fields >> (format::exponent_at - fraction_bits)) & present;
    const V shift = (doubled >> (format::exponent_at + 1)) - V::splat(std::uint64_t(base));
    shifts = shifts | (shift & present);  // Negative for a value below the window.
    wrapped = wrapped + (((digits ^ negative) - negative) << (shift & V::splat(63)));
    coarse = coarse + ((digits >> ((V::splat(window) - shift) & V::splat(63))) ^ negative);
  };
  for (std::size_t i = 0; i < count; i += sizeof(V) / sizeof(T)) {
    prefetch_ahead(values + i, 2 * block_rows * sizeof(T));
    const V bits = V::load(values + i);
    if constexpr (sizeof(T) == 8) {
      add(bits);
    } else {
      add(bits << 32);
      add(bits & V::splat(0xFFFF'FFFF'0000'0000));
    }
  }

  std::uint64_t low = 0, high = 0, any_shift = 0;
  for (std::size_t lane = 0; lane < V::lanes; ++lane) {
    low += wrapped[lane];
    high += coarse[lane];
    any_shift |= shifts[lane];
  }
  if (any_shift >> 63 != 0) return std::nullopt;
  const uint128 estimate = uint128::from_signed(static_cast<std::int64_t>(high)) << window;
  const uint128 error = uint128::from_signed(static_cast<std::int64_t>(low - estimate.low));
  return scaled::from_signed(estimate + error, base + format::rebias);
}

/// Adds arrays to one sum, which is complete after `finish`.
class float_array_adder {
 public:
  explicit float_array_adder(float_sum& sum) noexcept : sum_(sum) {}

  template <ieee_float T>
  void add(const T* values, std::size_t count) {
    for (std::size_t first = 0; first < count; first += block_rows) {
      const std::size_t size = (std::min)(block_rows, count - first);
      const std::size_t whole = size / step * step;
      const std::size_t done = whole != 0 && try_window(values + first, whole) ? whole : 0;
      add_each(values + first + done, size - done);
    }
  }

  /// Neighbouring bins are joined first, since each term is costly once the sum is long.
  void finish() {
    constexpr std::size_t joined = 32;
    for (std::size_t first = 0; first < bins_.size(); first += joined) {
      std::uint64_t low = 0, high = 0;
      for (std::size_t bin = first + joined; bin-- > first;) {
        low = 2 * low + (bins_[bin] & 0xFFFF'FFFF);
        high = 2 * high + (bins_[bin] >> 32);
      }
      add_bin(first, uint128{low, 0} + (uint128{high, 0} << 32));
    }
  }

 private:
  static constexpr std::size_t step = 8;          // The most values in a vector.
  static constexpr std::size_t bin_count = 4096;  // One for each sign and exponent.
  static constexpr std::size_t singles_before_bins = block_rows;
  /// After two blocks in a row were too widely spread for a window, this many are not tried.
  static constexpr int blocks_to_skip = 32;

  template <class T>
  bool try_window(const T* values, std::size_t count) {
    if (failures_ >= 2 && ++failures_ % blocks_to_skip != 0) return false;
    const auto total = dispatch([=]<class Isa>(Isa) TOPN_KERNEL -> std::optional<scaled> {
      if constexpr (Isa::vector_bytes != 0) return sum_in_window<Isa>(values, count);
      return std::nullopt;
    });
    failures_ = total ? 0 : failures_ + 1;
    if (total) sum_.add_scaled(*total);
    return total.has_value();
  }

  /// Values of one sign and exponent add as plain integers, however far apart the others are. The
  /// bins are set up once enough values have come this way to pay for them.
  template <class T>
  void add_each(const T* values, std::size_t count) {
    singles_ += count;
    if (singles_ < singles_before_bins) {
      for (std::size_t i = 0; i < count; ++i) sum_.add(values[i]);
      return;
    }
    bins_.resize(bin_count);
    std::uint64_t* const bins = bins_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t bits = double_bits(values[i]);
      const std::size_t bin = static_cast<std::size_t>(bits >> fraction_bits);
      if (((bin + 1) & special_exponent) <= 1) [[unlikely]] {
        sum_.add_bits(bits);  // Zero, subnormal, infinite or NaN.
      } else {
        bins[bin] += (bits & fraction_mask) | (fraction_mask + 1);
        if (bins[bin] >> 63 != 0) add_bin(bin, {std::exchange(bins[bin], 0), 0});
      }
    }
  }

  TOPN_NOINLINE void add_bin(std::size_t bin, uint128 total) {
    sum_.add_scaled({total, static_cast<int>(bin & special_exponent), bin > special_exponent});
  }

  float_sum& sum_;
  large_vector<std::uint64_t> bins_;
  std::size_t singles_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
