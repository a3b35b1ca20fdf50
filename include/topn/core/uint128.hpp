#pragma once

// 128-bit arithmetic, modulo 2^128, on any compiler. Signed values are in two's complement.

#include <topn/core/config.hpp>

#include <bit>
#include <cstdint>

namespace topn::detail::inline TOPN_TARGET {

struct uint128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr uint128 from_signed(std::int64_t value) noexcept {
    return {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 63)};
  }

  [[nodiscard]] constexpr bool is_zero() const noexcept { return (low | high) == 0; }
  [[nodiscard]] constexpr bool is_negative() const noexcept { return (high >> 63) != 0; }
  [[nodiscard]] constexpr uint128 magnitude() const noexcept {
    return is_negative() ? -*this : *this;
  }
  [[nodiscard]] constexpr int width() const noexcept {
    return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(low);
  }
  [[nodiscard]] constexpr int trailing_zeros() const noexcept {
    return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
  }

  friend constexpr uint128 operator+(uint128 a, uint128 b) noexcept {
    const std::uint64_t sum = a.low + b.low;
    return {sum, (a.high + b.high) + (sum < b.low)};
  }
  friend constexpr uint128 operator-(uint128 a) noexcept {
    return uint128{~a.low, ~a.high} + uint128{1, 0};
  }
  /// Shifts are by 0 to 127 bits, and bring in zeros.
  friend constexpr uint128 operator<<(uint128 a, int by) noexcept {
    if (by >= 64) return {0, a.low << (by - 64)};
    return {a.low << by, a.high << by | a.low >> 1 >> (63 - by)};
  }
  friend constexpr uint128 operator>>(uint128 a, int by) noexcept {
    if (by >= 64) return {a.high >> (by - 64), 0};
    return {a.low >> by | a.high << 1 << (63 - by), a.high >> by};
  }
  friend constexpr bool operator==(uint128, uint128) = default;
};

/// Adds to a total that lies in memory, and returns whether it is then negative. GCC would load and
/// store both halves, which takes a third longer.
TOPN_INLINE bool add_in_place(uint128& total, uint128 term) noexcept {
#if TOPN_GNU && defined(__x86_64__)
  bool negative = false;
  __asm__("add {%3, %0|%0, %3}\n\tadc {%4, %1|%1, %4}"
          : "+m"(total.low), "+m"(total.high), "=@ccs"(negative)
          : "r"(term.low), "r"(term.high));
  return negative;
#else
  total = total + term;
  return total.is_negative();
#endif
}

/// Whether `sum`, which is `a + b`, wrapped around as a signed number.
constexpr bool overflowed(uint128 a, uint128 b, uint128 sum) noexcept {
  return ((a.high ^ sum.high) & (b.high ^ sum.high)) >> 63 != 0;
}

#if defined(__SIZEOF_INT128__)

__extension__ using native_uint128 = unsigned __int128;

constexpr uint128 halves(native_uint128 value) noexcept {
  return {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64)};
}

constexpr uint128 multiply(std::uint64_t a, std::uint64_t b) noexcept {
  return halves(native_uint128{a} * b);
}

constexpr uint128 divide(uint128 a, std::uint64_t b) noexcept {
  return halves((native_uint128{a.high} << 64 | a.low) / b);
}

#else

constexpr uint128 multiply(std::uint64_t a, std::uint64_t b) noexcept {
  const std::uint64_t a0 = a & 0xFFFF'FFFF, a1 = a >> 32, b0 = b & 0xFFFF'FFFF, b1 = b >> 32;
  return uint128{a0 * b0, a1 * b1} + (uint128{a0 * b1, 0} << 32) + (uint128{a1 * b0, 0} << 32);
}

constexpr uint128 divide(uint128 a, std::uint64_t b) noexcept {
  uint128 quotient{0, a.high / b};
  std::uint64_t rest = a.high % b;
  for (int bit = 63; bit >= 0; --bit) {
    const bool carry = rest >> 63 != 0;
    rest = rest << 1 | (a.low >> bit & 1);
    if (carry || rest >= b) {
      rest -= b;
      quotient.low |= std::uint64_t{1} << bit;
    }
  }
  return quotient;
}

#endif

TOPN_INLINE uint128 multiply_signed(std::int64_t a, std::int64_t b) noexcept {
#if TOPN_GNU && defined(__x86_64__)
  uint128 product;  // In a busy loop, GCC passes a 128-bit product through the stack.
  __asm__("imul %3" : "=a"(product.low), "=d"(product.high) : "0"(a), "r"(b) : "cc");
  return product;
#else
  const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
  const uint128 product = multiply(x, y);
  return {product.low, product.high - (a < 0 ? y : 0) - (b < 0 ? x : 0)};
#endif
}

}  // namespace topn::detail::inline TOPN_TARGET
