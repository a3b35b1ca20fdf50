#pragma once

// A double as a 128-bit integer whose lowest bit stands at a given place. That is its digits
// shifted left, if its own lowest place is 0 to 63 above the given one.

#include <topn/aggregations/exact/rounding.hpp>
#include <topn/simd/vec.hpp>

#include <optional>

namespace topn::detail::inline TOPN_TARGET {

inline constexpr std::uint64_t max_shift = 63;
/// Above this, an infinity's exponent would pass for a shift.
inline constexpr int max_place = special_exponent - 1 - static_cast<int>(max_shift);
/// At this place, no value is a term.
inline constexpr std::uint16_t no_place = 0x4000;
/// A total's high word stays within ±2^62, so that one more term can't wrap it around.
inline constexpr std::uint64_t half_room = std::uint64_t{1} << 62;

/// The terms for the doubles with these bits. A lane is valid if its shift is at most `max_shift`,
/// which that of a zero is not.
template <class Isa>
struct terms {
  using V = vec<std::uint64_t, Isa>;
  V shift, low, high;

  TOPN_INLINE terms(const V& place, const V& bits) noexcept
      : shift(((bits + bits) >> (fraction_bits + 1)) - place) {
    const V by = shift & V::splat(max_shift);
    const V negative = (bits.template as<std::int64_t>() < vec<std::int64_t, Isa>::splat(0))
                           .template as<std::uint64_t>();
    // The complement of a negative term is its magnitude less one.
    const V digits = ((bits & V::splat(fraction_mask)) | V::splat(fraction_mask + 1)) + negative;
    low = (digits ^ negative) << by;
    high = (digits >> 1 >> (by ^ V::splat(max_shift))) ^ negative;
  }
};

TOPN_INLINE std::optional<uint128> term_at(int place, std::uint64_t bits) noexcept {
  const terms<portable_isa> one({static_cast<std::uint64_t>(place)}, {bits});
  if (one.shift[0] > max_shift) return std::nullopt;
  return uint128{one.low[0], one.high[0]};
}

}  // namespace topn::detail::inline TOPN_TARGET
