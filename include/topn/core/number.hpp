#pragma once

// Numbers as integers. Floating values are judged by their bits alone, because -ffast-math lets the
// compiler assume that there is no NaN, and makes the processor read subnormals as zero.

#include <topn/core/traits.hpp>

#include <bit>
#include <cstdint>
#include <limits>

namespace topn::detail {

/// Which end of the order is best. Public types are named by it, so it is the same under all flags.
enum class direction : std::uint8_t { greatest, least };

}  // namespace topn::detail

namespace topn::detail::inline TOPN_TARGET {

template <std::size_t Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
using bits_t = unsigned_of<sizeof(T)>;

/// The built-in number inside an enum, a duration or a time point; any other value itself.
template <class T>
constexpr decltype(auto) bare_number(const T& value) noexcept {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (duration_like<T>) {
    return value.count();
  } else if constexpr (time_point_like<T>) {
    return value.time_since_epoch().count();
  } else {
    return (value);
  }
}

template <class T>
using bare_number_t = std::remove_cvref_t<decltype(bare_number(std::declval<const T&>()))>;

template <class T>
concept ieee_float = std::same_as<T, float> || std::same_as<T, double>;

/// A value that is one integer or IEEE number of at most 64 bits. An enum with its own `<` is not.
template <class T>
concept number_like =
    (std::integral<bare_number_t<T>> || ieee_float<bare_number_t<T>>) && sizeof(T) <= 8 &&
    !(std::is_enum_v<T> && requires(T value) { operator<(value, value); });

template <class T>
inline constexpr bits_t<T> sign_bit = bits_t<T>(bits_t<T>{1} << (8 * sizeof(T) - 1));

template <ieee_float T>
inline constexpr bits_t<T> infinity_bits =
    bits_t<T>(sizeof(T) == 4 ? 0x7F80'0000 : 0x7FF0'0000'0000'0000);

/// False for a type that has no NaN.
template <class T>
constexpr bool is_nan([[maybe_unused]] const T& value) noexcept {
  if constexpr (ieee_float<T>) {
    return (std::bit_cast<bits_t<T>>(value) & ~sign_bit<T>) > infinity_bits<T>;
  } else if constexpr (std::floating_point<T>) {
    return is_nan(static_cast<double>(value));
  } else {
    return false;
  }
}

/// Whether these are the bits of a floating zero of either sign.
template <std::unsigned_integral Bits>
TOPN_INLINE bool is_either_zero(Bits bits) noexcept {
#if defined(__clang__)
  asm("" : "+r"(bits));  // Or it compares the number with 0.0, which a subnormal may equal.
#endif
  return static_cast<Bits>(bits << 1) == 0;
}

/// False if `given` is a number that would change on becoming the integer type `Wanted`.
template <class Wanted, class Given>
constexpr bool converts_exactly([[maybe_unused]] const Given& given) noexcept {
  if constexpr (std::integral<Wanted> && std::is_arithmetic_v<Given>) {
    if constexpr (std::floating_point<Given>) {
      using limits = std::numeric_limits<Wanted>;
      const Given past_the_top = static_cast<Given>(((limits::max)() >> 1) + 1) * 2;
      if (!(given >= static_cast<Given>((limits::min)()) && given < past_the_top)) return false;
    }
    const auto wanted = static_cast<Wanted>(given);
    return static_cast<Given>(wanted) == given && (wanted > Wanted{}) == (given > Given{});
  } else {
    return true;
  }
}

constexpr direction opposite(direction best) noexcept {
  return best == direction::greatest ? direction::least : direction::greatest;
}

/// An unsigned integer that is greater for a better value and equal for a tie. Both zeros tie, and
/// every NaN gives 0, below all other floating values.
template <direction Best, number_like T>
TOPN_INLINE constexpr auto ordinal(const T& value) noexcept {
  using Number = bare_number_t<T>;
  using Bits = bits_t<Number>;
  const Bits bits = std::bit_cast<Bits>(bare_number(value));
  if constexpr (ieee_float<Number>) {
    const Bits magnitude = bits & ~sign_bit<Number>;
    const Bits worse =
        Bits{0} - ((Best == direction::greatest ? bits : ~bits) >> (8 * sizeof(T) - 1));
    const Bits rank = sign_bit<Number> + ((magnitude ^ worse) - worse);
    return static_cast<Bits>(rank & (Bits{0} - Bits{magnitude <= infinity_bits<Number>}));
  } else {
    const Bits ascending = std::is_signed_v<Number> ? Bits(bits ^ sign_bit<Number>) : bits;
    return Best == direction::greatest ? ascending : static_cast<Bits>(~ascending);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
