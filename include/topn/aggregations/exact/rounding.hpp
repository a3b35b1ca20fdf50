#pragma once

// The one rounding of an exact total. Integers decide it, so that neither the rounding mode nor
// -ffast-math can change it.

#include <topn/core/number.hpp>
#include <topn/core/uint128.hpp>

#include <algorithm>
#include <optional>

namespace topn::detail::inline TOPN_TARGET {

// A bit's place is given as in a double's exponent field: place 1 is the least subnormal.
inline constexpr int fraction_bits = 52;
inline constexpr int place_of_one = 1075;
inline constexpr int special_exponent = 2047;
inline constexpr std::uint64_t fraction_mask = (std::uint64_t{1} << fraction_bits) - 1;

/// The exponent field of the double with these bits.
constexpr int exponent_of(std::uint64_t bits) noexcept {
  return static_cast<int>(bits >> fraction_bits) & special_exponent;
}

/// A number whose magnitude's lowest bit stands at `place`.
struct scaled {
  uint128 magnitude;
  int place = place_of_one;
  bool negative = false;
  /// Whether set bits were dropped below `place`. Then the magnitude is at least 64 bits wide.
  bool inexact = false;

  static constexpr scaled from_signed(uint128 value, int lowest = place_of_one) noexcept {
    return {value.magnitude(), lowest, value.is_negative()};
  }

  /// The place of the lowest set bit, and the one above the highest.
  [[nodiscard]] constexpr int bottom() const noexcept { return place + magnitude.trailing_zeros(); }
  [[nodiscard]] constexpr int top() const noexcept { return place + magnitude.width(); }

  [[nodiscard]] constexpr uint128 signed_at(int lowest) const noexcept {
    const uint128 moved =
        lowest <= place ? magnitude << (place - lowest) : magnitude >> (lowest - place);
    return negative ? -moved : moved;
  }

  /// The same non-zero number with its top bit at bit 127.
  [[nodiscard]] TOPN_INLINE constexpr scaled normalised() const noexcept {
    const int spare = 128 - magnitude.width();
    return {magnitude << spare, place - spare, negative, inexact};
  }
};

/// `value / count`, with enough bits to round correctly. An inexact `value` must be normalised.
TOPN_INLINE constexpr scaled quotient(scaled value, std::uint64_t count) noexcept {
  if (value.magnitude.is_zero()) return value;
  value = value.normalised();
  const uint128 whole = divide(value.magnitude, count);
  // The remainder is below 2^64, so the low words tell whether it is zero.
  const bool remainder = whole.low * count != value.magnitude.low;
  return {whole, value.place, value.negative, value.inexact || remainder};
}

/// The processor's `total / count`, if its remainder proves it to be the nearest double. That is
/// faster than a division in integers.
TOPN_INLINE std::optional<double> checked_quotient(std::int64_t total,
                                                   std::uint64_t count) noexcept {
  // So few bits that neither a conversion nor the remainder can wrap or round.
  constexpr std::int64_t limit = std::int64_t{1} << (fraction_bits - 1);
  if (total <= -limit || total >= limit || count >= limit) return std::nullopt;
  const double guess =
      static_cast<double>(total) / static_cast<double>(static_cast<std::int64_t>(count));
  const auto bits = std::bit_cast<std::uint64_t>(guess);
  const int shift = place_of_one - exponent_of(bits);
  const auto magnitude = static_cast<std::uint64_t>(total < 0 ? -total : total);
  const std::uint64_t digits = (bits & fraction_mask) | (fraction_mask + 1);
  const std::uint64_t remainder = (shift < 64 ? magnitude << shift : 0) - digits * count;
  // Below a power of two, the doubles are twice as dense.
  const std::uint64_t below = (bits & fraction_mask) == 0 ? 0 : (count - 1) / 2;
  if (total == 0 || remainder + below > below + (count - 1) / 2) return std::nullopt;
  return guess;
}

/// The nearest double, ties to even. Zero is +0.0.
TOPN_INLINE constexpr double nearest_double(scaled value) noexcept {
  if (value.magnitude.is_zero()) return 0.0;
  value = value.normalised();
  const std::uint64_t top = value.magnitude.high;
  const int top_place = value.place + 64;
  const int last_place = (std::max)(top_place + 63 - fraction_bits, 1);
  const int dropped = last_place - top_place;
  if (dropped > 64) return 0.0;
  const std::uint64_t kept = top >> (dropped - 1) >> 1;
  const std::uint64_t rest = top << (64 - dropped);
  const bool beyond_half = (rest << 1 | value.magnitude.low) != 0 || value.inexact;
  const std::uint64_t rounded = kept + (rest >> 63 & (kept | std::uint64_t{beyond_half}));
  // The hidden bit, and a carry from rounding, add themselves to the exponent field.
  const auto exponent = static_cast<std::uint64_t>((std::min)(last_place, special_exponent) - 1);
  const std::uint64_t bits =
      (std::min)((exponent << fraction_bits) + rounded, infinity_bits<double>);
  return std::bit_cast<double>(value.negative && bits != 0 ? bits | sign_bit<double> : bits);
}

}  // namespace topn::detail::inline TOPN_TARGET
