#pragma once

// Decimal text as numbers: integers exactly, and floating values rounded once.

#include <topn/core/number.hpp>
#include <topn/io/notation.hpp>

#include <array>
#include <charconv>
#include <limits>

namespace topn::detail::inline TOPN_TARGET::files {

/// A number in standard form, taken apart.
struct decimal_text {
  std::string_view unsigned_text;
  std::string_view whole;
  std::string_view fraction;
  std::uint64_t digits = 0;  ///< Of both parts together. Wraps unless `is_short()`.
  std::int64_t exponent = 0;
  bool is_negative = false;

  [[nodiscard]] bool is_short() const noexcept { return whole.size() + fraction.size() <= 19; }
  /// The power of ten by which all the digits, as one integer, are multiplied.
  [[nodiscard]] std::int64_t scale() const noexcept {
    return exponent - static_cast<std::int64_t>(fraction.size());
  }
};

TOPN_INLINE bool take_sign(std::string_view& text) noexcept {
  return !take(text, '+') && take(text, '-');
}

TOPN_INLINE bool scan_decimal(std::string_view text, decimal_text& out) noexcept {
  out.is_negative = take_sign(text);
  out.unsigned_text = text;
  out.whole = take_digits(text, out.digits);
  if (take(text, '.')) out.fraction = take_digits(text, out.digits);
  if (out.whole.empty() && out.fraction.empty()) return false;
  if (text.empty()) return true;
  if (!take(text, 'e') && !take(text, 'E')) return false;
  const bool is_negative = take_sign(text);
  constexpr std::int64_t beyond_any_range = std::int64_t{1} << 40;
  for (const char c : text) {
    if (!is_digit(c)) return false;
    out.exponent = (std::min)(out.exponent * 10 + (c - '0'), beyond_any_range);
  }
  if (is_negative) out.exponent = -out.exponent;
  return !text.empty();
}

/// The magnitude of a long number, or of one such as 1e3 or 17850.0.
inline reading whole_magnitude(const decimal_text& number, std::uint64_t& value) noexcept {
  value = 0;
  const auto append = [&](unsigned digit) {
    const bool fits = value <= (UINT64_MAX - digit) / 10;
    value = value * 10 + digit;
    return fits;
  };
  std::int64_t places = static_cast<std::int64_t>(number.whole.size()) + number.exponent;
  for (const std::string_view part : {number.whole, number.fraction}) {
    for (const char c : part) {
      if (places-- <= 0) {
        if (c != '0') return reading::not_whole;
      } else if (!append(static_cast<unsigned>(c - '0'))) {
        return reading::out_of_range;
      }
    }
  }
  for (; places > 0 && value != 0; --places) {
    if (!append(0)) return reading::out_of_range;
  }
  return reading::ok;
}

template <std::integral T>
TOPN_INLINE reading from_decimal(const decimal_text& number, T& out) noexcept {
  std::uint64_t magnitude = number.digits;
  if (!number.is_short() || number.scale() != 0) {
    if (const reading got = whole_magnitude(number, magnitude); got != reading::ok) return got;
  }
  constexpr auto highest = static_cast<std::uint64_t>((std::numeric_limits<T>::max)());
  constexpr std::uint64_t lowest = std::is_signed_v<T> ? highest + 1 : 0;
  if (magnitude > (number.is_negative ? lowest : highest)) return reading::out_of_range;
  out = static_cast<T>(number.is_negative ? 0 - magnitude : magnitude);
  return reading::ok;
}

/// The standard library's correctly rounded conversion of the magnitude.
template <ieee_float T>
bool convert_exactly(const decimal_text& number, T& out) {
#if defined(__cpp_lib_to_chars)
  const std::string_view text = number.unsigned_text;
  return std::from_chars(text.data(), text.data() + text.size(), out).ec == std::errc{};
#else
  // Written without a point, so that the locale has no say.
  const std::string digits = std::string(number.whole).append(number.fraction);
  const std::string text = digits + 'e' + std::to_string(number.scale());
  if constexpr (std::same_as<T, float>) {
    out = std::strtof(text.c_str(), nullptr);
  } else {
    out = std::strtod(text.c_str(), nullptr);
  }
  const auto bits = std::bit_cast<bits_t<T>>(out);
  return bits != infinity_bits<T> && (bits != 0 || digits.find_first_not_of('0') == nowhere);
#endif
}

inline constexpr std::array<double, 23> exact_powers_of_ten{
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// By its bits, because -ffast-math may drop the sign of a zero.
template <ieee_float T>
constexpr T with_sign(bits_t<T> magnitude, bool is_negative) noexcept {
  return std::bit_cast<T>(static_cast<bits_t<T>>(magnitude | (is_negative ? sign_bit<T> : 0)));
}

template <ieee_float T>
TOPN_INLINE reading from_decimal(const decimal_text& number, T& out) {
  // Where `T` holds both the digits and the power exactly, one division rounds correctly. Doing it
  // in double is harmless for a float, which has less than half the precision.
  constexpr std::int64_t max_power = std::same_as<T, float> ? 10 : 22;
  const std::int64_t power = -number.scale();
  T magnitude{};
  if (number.is_short() && number.digits >> std::numeric_limits<T>::digits == 0 && power >= 0 &&
      power <= max_power) {
    // Volatile, so that -ffast-math never knows the divisor and multiplies by its reciprocal.
    const volatile double& divisor = exact_powers_of_ten[static_cast<std::size_t>(power)];
    const auto digits = static_cast<double>(static_cast<std::int64_t>(number.digits));
    magnitude = static_cast<T>(digits / divisor);
  } else if (!convert_exactly(number, magnitude)) {
    return reading::out_of_range;
  }
  out = with_sign<T>(std::bit_cast<bits_t<T>>(magnitude), number.is_negative);
  return reading::ok;
}

/// Words, decimal commas and grouped thousands.
template <class T>
TOPN_NOINLINE reading parse_unusual_number(std::string_view text, const notation& style, T& out) {
  if (is_missing(text)) return reading::missing;
  std::string plain;
  if (!std::ranges::all_of(text, is_ascii)) text = plain = in_ascii(text);
  std::string standard;
  const reading got = standardise(text, style, std::integral<T>, standard);
  if (got != reading::ok) return got;
  if (decimal_text number; scan_decimal(standard, number)) return from_decimal(number, out);
  const bool is_negative = take_sign(text);
  const std::string word = folded(text);
  if constexpr (ieee_float<T>) {
    const bool is_infinite = word == "inf" || word == "infinity";
    out = is_infinite ? with_sign<T>(infinity_bits<T>, is_negative)
                      : std::numeric_limits<T>::quiet_NaN();
    return is_infinite ? reading::ok : word == "nan" ? reading::nan : reading::bad;
  } else {
    return word == "nan" ? reading::missing : reading::bad;
  }
}

/// `text` has no padding.
template <class T>
TOPN_INLINE reading parse_number(std::string_view text, const notation& style, T& out) {
  decimal_text number;
  const bool point_may_group = !style.point_is_usual || std::integral<T>;
  if (scan_decimal(text, number) && !(point_may_group && number.fraction.size() == 3)) {
    return from_decimal(number, out);
  }
  return parse_unusual_number(text, style, out);
}

}  // namespace topn::detail::inline TOPN_TARGET::files
