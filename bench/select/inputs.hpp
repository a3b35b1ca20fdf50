#pragma once

// The inputs, from a fixed seed.

#include "contender.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {

enum class order { uniform, normal, ascending, descending, noisy, sawtooth, zipf, few, equal };

inline constexpr std::string_view order_names[] = {"uniform",    "normal",          "ascending",
                                                   "descending", "noisy_ascending", "sawtooth",
                                                   "zipf",       "16_values",       "all_equal"};

/// `arrays` different arrays of `size` numbers each, end to end. All fit in 32 bits, and an integer
/// type drops their fractions.
template <class T>
std::vector<T> make_numbers(order kind, std::size_t size, std::size_t arrays) {
  std::mt19937_64 random(size);
  const auto unit = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  std::normal_distribution<double> normal(0, 1e8);
  const auto length = static_cast<double>(size);
  std::vector<T> numbers;
  numbers.reserve(size * arrays);
  for (std::size_t array = 0; array < arrays; ++array) {
    const double base = std::floor(unit() * 1000);
    const auto period = static_cast<std::size_t>(std::sqrt(length) * (1 + unit()));
    const auto number_at = [&](std::size_t i) {
      switch (kind) {
        case order::uniform:
          return unit() * 2e9;
        case order::normal:
          return normal(random);
        case order::ascending:
          return base + static_cast<double>(i);
        case order::descending:
          return base + length - static_cast<double>(i);
        case order::noisy:
          return static_cast<double>(i) + unit() * (length / 100 + 10);
        case order::sawtooth:
          return base + static_cast<double>(i % period);
        case order::zipf:
          return std::floor(1 / (unit() + 1e-9));  // P(x) falls as 1/x².
        case order::few:
          return std::floor(unit() * 16);
        default:
          return base;
      }
    };
    for (std::size_t i = 0; i < size; ++i) numbers.push_back(static_cast<T>(number_at(i)));
  }
  return numbers;
}

/// Text that orders as `number` does among numbers up to `greatest`: eight letters and a tail.
inline std::string word_for(std::int64_t number, std::int64_t greatest) {
  constexpr std::int64_t words = 208'827'064'576;  // 26 to the power of 8
  std::int64_t code = number * (words / (greatest + 1));
  std::string word(8 + static_cast<std::size_t>(number % 13), 'e');
  for (std::size_t i = 8; i-- > 0; code /= 26) word[i] = static_cast<char>('a' + code % 26);
  return word;
}

/// Rows whose keys come in the given order. Strings start with `prefix`.
template <class Row>
std::vector<Row> make_rows(order kind, std::size_t size, std::size_t arrays,
                           std::string_view prefix) {
  if constexpr (std::is_arithmetic_v<Row>) {
    return make_numbers<Row>(kind, size, arrays);
  } else {
    const auto keys = make_numbers<std::int64_t>(kind, size, arrays);
    const auto [least, greatest] = std::ranges::minmax(keys);
    std::vector<Row> rows;
    rows.reserve(keys.size());
    for (const std::int64_t key : keys) {
      if constexpr (std::same_as<Row, order_row>) {
        rows.push_back({std::ssize(rows), key % 1000, static_cast<double>(key), key});
      } else if constexpr (std::same_as<Row, tuple_row>) {
        // The first member has about a thousand values, so the second often decides.
        const std::int64_t step = (greatest - least) / 1000 + 1;
        rows.emplace_back(static_cast<std::int32_t>((key - least) / step),
                          static_cast<double>((key - least) % step));
      } else {
        rows.push_back(std::string(prefix) + word_for(key - least, greatest - least));
      }
    }
    return rows;
  }
}

}  // namespace bench
