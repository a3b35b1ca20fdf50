#pragma once

// Rejecting a number in one subtraction and one comparison.

#include <topn/core/number.hpp>

#include <algorithm>

namespace topn::detail {

/// A range of bit patterns, which may wrap around. The numbers that rank above a threshold form
/// one, whatever their type and the direction. It starts out open to all.
struct gate {
  std::uint64_t first = 0;
  std::uint64_t span = ~std::uint64_t{0};

  template <class T>
  [[nodiscard]] TOPN_INLINE constexpr bool passes(T number) const noexcept {
    using Bits = bits_t<T>;
    return static_cast<Bits>(std::bit_cast<Bits>(number) - static_cast<Bits>(first)) <=
           static_cast<Bits>(span);
  }
};

inline namespace TOPN_TARGET {

/// The ordinals of the best and the worst number of type `T`. Only NaN lies outside them.
template <class T>
inline constexpr auto best_ordinal = static_cast<bits_t<T>>(~std::uint64_t{0});
template <ieee_float T>
inline constexpr bits_t<T> best_ordinal<T> = sign_bit<T> + infinity_bits<T>;

template <class T>
inline constexpr bits_t<T> worst_ordinal = 0;
template <ieee_float T>
inline constexpr bits_t<T> worst_ordinal<T> = sign_bit<T> - infinity_bits<T>;

/// Turns a floating number's bits into a signed integer that orders as the number does, and back.
/// -0.0 becomes -1, and NaN lies beyond the infinity of its sign.
template <std::signed_integral Code>
TOPN_INLINE constexpr Code flip_negative(Code bits) noexcept {
  return bits ^ ((bits >> (8 * sizeof(Code) - 1)) & (std::numeric_limits<Code>::max)());
}

/// The number that has this ordinal, which must not be NaN's. A zero may come with either sign.
template <direction Best, class T>
constexpr T number_with(bits_t<T> rank) noexcept {
  using Bits = bits_t<T>;
  constexpr Bits sign = sign_bit<T>;
  if constexpr (ieee_float<T>) {
    const Bits bits = rank >= sign ? rank - sign : (sign - rank) | sign;
    return std::bit_cast<T>(Best == direction::greatest ? bits : bits ^ sign);
  } else {
    const Bits ascending = Best == direction::greatest ? rank : static_cast<Bits>(~rank);
    return static_cast<T>(std::is_signed_v<T> ? ascending ^ sign : ascending);
  }
}

/// The number that every other beats, but for NaN.
template <direction Best, class T>
inline constexpr T worst_number = number_with<Best, T>(worst_ordinal<T>);

/// A gate that passes every `T` whose ordinal is above `bar`, or equal to it if `inclusive`. It may
/// also pass NaN, and the best value of the type, so what it passes must be checked again.
template <direction Best, class T>
TOPN_INLINE constexpr gate gate_above(std::uint64_t bar, bool inclusive) noexcept {
  constexpr std::uint64_t sign = sign_bit<T>;
  const std::uint64_t floor = bar + (!inclusive && bar < best_ordinal<T> ? 1 : 0);
  if constexpr (ieee_float<T>) {
    if (floor == 0) return {};
    constexpr std::uint64_t better_sign = Best == direction::greatest ? 0 : sign;
    if (floor > sign) return {better_sign + (floor - sign), best_ordinal<T> - floor};
    // All of the better sign, then on from the other zero.
    return {better_sign, sign + (std::min<std::uint64_t>)(sign - floor, infinity_bits<T>)};
  } else {
    constexpr std::uint64_t lowest = std::is_signed_v<T> ? sign : 0;
    return {Best == direction::greatest ? floor ^ lowest : lowest, best_ordinal<T> - floor};
  }
}

/// Of a number that passed a gate from `gate_above`: true if it needs no second check.
template <class T>
TOPN_INLINE constexpr bool is_sure(const gate& entry, T number) noexcept {
  if constexpr (ieee_float<T>) {
    if (is_nan(number)) return false;
  }
  return entry.span != 0;
}

}  // namespace TOPN_TARGET
}  // namespace topn::detail
