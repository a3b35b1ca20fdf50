#pragma once

// Adds arrays of floating values to an exact sum.

#include <topn/aggregations/exact/block_sum.hpp>
#include <topn/aggregations/exact/float_sum.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Adds arrays to one sum, which is complete after `finish`.
class float_array_adder {
 public:
  explicit float_array_adder(float_sum& sum) noexcept : sum_(sum) {}

  template <ieee_float T>
  void add(const T* values, std::size_t count) {
    for (std::size_t first = 0; first < count; first += block_rows) {
      const std::size_t size = (std::min)(block_rows, count - first);
      if (size < max_lanes || !try_vectors(values + first, size)) add_each(values + first, size);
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
  static constexpr std::size_t max_lanes = 8;     // The most values in a vector.
  static constexpr std::size_t bin_count = 4096;  // One for each sign and exponent.
  static constexpr std::size_t singles_before_bins = block_rows;
  /// After this many blocks in a row were too widely spread for vectors, one in this many is tried.
  static constexpr std::size_t patience = 8;

  template <class T>
  bool try_vectors(const T* values, std::size_t count) {
    if (failures_ >= patience && ++failures_ % patience != 0) return false;
    const auto block = dispatch([=]<class Isa>(Isa) TOPN_KERNEL -> std::optional<block_total> {
      if constexpr (Isa::vector_bytes != 0) return sum_of_block<Isa>(values, count);
      return std::nullopt;
    });
    failures_ = block ? 0 : (std::min)(failures_ + 1, patience);
    if (!block) return false;
    sum_.merge(float_sum(block->total, block->place));
    if (!block->finest.is_zero()) sum_.merge(float_sum(block->finest, block->place - unit_bits));
    return true;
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
