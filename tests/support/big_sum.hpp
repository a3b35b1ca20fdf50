#pragma once

// The plain reference for exact sums: schoolbook arithmetic on an array of bits.

#include <bit>
#include <cstdint>
#include <vector>

namespace topn::test {

class big_sum {
 public:
  // Adds a finite double.
  void add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::size_t exponent = bits >> 52 & 0x7FF;
    const std::uint64_t digits = (bits << 12 >> 12) | std::uint64_t{exponent != 0} << 52;
    add(digits, bits >> 63 != 0, least + (exponent == 0 ? 0 : exponent - 1));
  }

  void add(std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    add(value < 0 ? 0 - bits : bits, value < 0, least + 1074);
  }

  // The nearest double to the total over `count`, ties to even.
  [[nodiscard]] double over(std::uint64_t count) const {
    std::vector<std::int64_t> bits = carried(1);
    const bool negative = bits.back() != 0;
    if (negative) bits = carried(-1);
    std::uint64_t rest = 0;
    for (std::size_t i = size; i-- > 0;) {
      rest = 2 * rest + static_cast<std::uint64_t>(bits[i]);
      bits[i] = static_cast<std::int64_t>(rest / count);
      rest %= count;
    }
    std::size_t last = size - 53;
    while (last > least && bits[last + 52] == 0) --last;
    std::uint64_t digits = 0;
    for (std::size_t i = 0; i < 53; ++i) digits |= static_cast<std::uint64_t>(bits[last + i]) << i;
    bool more = rest != 0;
    for (std::size_t i = 0; i + 1 < last; ++i) more = more || bits[i] != 0;
    if (bits[last - 1] != 0 && (more || digits % 2 != 0)) ++digits;
    constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 52;
    std::uint64_t result = last - least < 0x7FF ? ((last - least) << 52) + digits : infinity;
    if (result > infinity) result = infinity;
    return std::bit_cast<double>(result | std::uint64_t{negative && result != 0} << 63);
  }

 private:
  static constexpr std::size_t least = 2;  // Where the least subnormal's bit stands.
  static constexpr std::size_t size = 2200;

  void add(std::uint64_t digits, bool negative, std::size_t place) {
    for (; digits != 0; digits /= 2, ++place) {
      if (digits % 2 != 0) columns_[place] += negative ? -1 : 1;
    }
  }

  // The total times `sign`, in two's complement.
  [[nodiscard]] std::vector<std::int64_t> carried(int sign) const {
    std::vector<std::int64_t> bits(size);
    std::int64_t carry = 0;
    for (std::size_t i = 0; i < size; ++i) {
      carry += sign * columns_[i];
      bits[i] = carry & 1;
      carry >>= 1;
    }
    return bits;
  }

  std::vector<std::int64_t> columns_ = std::vector<std::int64_t>(size);
};

}  // namespace topn::test
