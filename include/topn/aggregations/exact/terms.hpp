#pragma once

// A double as a 128-bit integer whose lowest bit stands at a given place. That is its digits times
// a signed power of two, if its own lowest place is 0 to 62 above the given one.

#include <topn/aggregations/exact/rounding.hpp>

namespace topn::detail::inline TOPN_TARGET {

inline constexpr int max_shift = 62;
/// Above this, an infinity's exponent would pass for a shift.
inline constexpr int max_place = special_exponent - 1 - max_shift;
/// The number of signs times exponents. At this place, no value but zero is a term.
inline constexpr std::uint16_t no_place = 2 * (special_exponent + 1);
/// A total's high word stays within ±2^62, so that one more term can't wrap it around.
inline constexpr std::uint64_t half_room = std::uint64_t{1} << 62;

/// That power of two, or 0, by a double's sign and exponent less the place. One load replaces a
/// dozen steps, and real values touch only a few of its cache lines.
struct scale_table {
  std::int64_t scales[2 * no_place] = {};

  constexpr scale_table() noexcept {
    for (int shift = 0; shift <= max_shift; ++shift) {
      scales[no_place + shift] = std::int64_t{1} << shift;
      scales[no_place + special_exponent + 1 + shift] = -(std::int64_t{1} << shift);
    }
  }
};

inline constexpr scale_table term_scales;

/// Makes terms at one place.
class term_maker {
 public:
  explicit term_maker(int place) noexcept : scales_(term_scales.scales + (no_place - place)) {}

  /// Whether the double with these bits is a term. Of the zeros, only +0.0 is.
  [[nodiscard]] TOPN_INLINE bool fits(std::uint64_t bits) const noexcept {
    return (scales_[bits >> fraction_bits] | std::int64_t{bits == 0}) != 0;
  }

  /// Its term, or zero if it is none.
  [[nodiscard]] TOPN_INLINE uint128 operator()(std::uint64_t bits) const noexcept {
    return multiply_signed(static_cast<std::int64_t>((bits & fraction_mask) | (fraction_mask + 1)),
                           scales_[bits >> fraction_bits]);
  }

 private:
  const std::int64_t* scales_;
};

}  // namespace topn::detail::inline TOPN_TARGET
