#pragma once

// Inputs in many orders, and the plain reference for top and bottom.

#include <support/law.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace topn::test {

enum class order {
  random,
  ascending,
  descending,
  noisy,
  sawtooth,
  few,
  equal,
  special,
  walk,
  sparse
};

inline constexpr order all_orders[] = {
    order::random, order::ascending, order::descending, order::noisy, order::sawtooth,
    order::few,    order::equal,     order::special,    order::walk,  order::sparse};

// Values that have been mistaken for "nothing yet", and for floats all that compare oddly.
template <class T>
T special_value(rng& random) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = detail::bits_t<T>;
    constexpr Bits infinity = detail::infinity_bits<T>;
    const Bits magnitudes[] = {
        0, 0, 1, 2, infinity - 1, infinity, ~Bits{0} >> 1, ~Bits{0} >> 1 ^ 5};
    return std::bit_cast<T>(magnitudes[random.below(8)] |
                            (random.below(2) ? detail::sign_bit<T> : 0));
  } else {
    const T values[] = {limits::min(),        T(limits::min() + 1), T(-1), 0, 1,
                        T(limits::max() - 1), limits::max()};
    return values[random.below(7)];
  }
}

template <class T>
std::vector<T> numbers(order kind, std::size_t size, rng& random) {
  const auto noise = [&](std::size_t range) {
    return static_cast<std::int64_t>(random.below(range));
  };
  const T specials[] = {special_value<T>(random), special_value<T>(random),
                        special_value<T>(random)};
  const std::int64_t period = 2 + noise(300), middle = static_cast<std::int64_t>(size / 2);
  std::vector<T> values;
  for (std::int64_t i = 0, walked = 0; values.size() < size; ++i) {
    walked += noise(21) - 10;
    const std::int64_t any = static_cast<std::int64_t>(random.bits()) >> noise(50);
    const std::int64_t choices[] = {
        any,          i - middle, middle - i, i + noise(40), i % period,
        noise(5) - 2, 7,          0,          walked,        noise(30) == 0 ? any : 0};
    values.push_back(kind == order::special ? specials[random.below(3)]
                                            : static_cast<T>(choices[static_cast<int>(kind)]));
  }
  return values;
}

// The order of numbers, with NaN last. It uses no floating comparison, so that the same tests hold
// under -ffast-math.
template <class T>
bool number_before(T a, T b, bool greatest) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = detail::bits_t<T>;
    const auto magnitude = [](T x) {
      return static_cast<std::int64_t>(std::bit_cast<Bits>(x) << 1 >> 1);
    };
    const auto is_nan = [&](T x) { return magnitude(x) > std::int64_t{detail::infinity_bits<T>}; };
    const auto value = [&](T x) {
      return std::bit_cast<Bits>(x) >= detail::sign_bit<T> ? -magnitude(x) : magnitude(x);
    };
    return is_nan(a) || is_nan(b) ? !is_nan(a) : number_before(value(a), value(b), greatest);
  } else {
    return greatest ? b < a : a < b;
  }
}

inline constexpr auto greater_number = [](auto a, auto b) { return number_before(a, b, true); };
inline constexpr auto lesser_number = [](auto a, auto b) { return number_before(a, b, false); };

// Every position, by a stable sort.
inline std::vector<std::size_t> sorted_positions(
    std::size_t size, const std::function<bool(std::size_t, std::size_t)>& before) {
  std::vector<std::size_t> positions(size);
  std::iota(positions.begin(), positions.end(), std::size_t{0});
  std::stable_sort(positions.begin(), positions.end(), before);
  return positions;
}

template <class Row, class Before>
std::vector<Row> stable_sorted(const std::vector<Row>& rows, const Before& before) {
  std::vector<Row> sorted;
  for (const std::size_t i :
       sorted_positions(rows.size(), [&](auto a, auto b) { return before(rows[a], rows[b]); })) {
    sorted.push_back(rows[i]);
  }
  return sorted;
}

template <class Row>
std::vector<Row> first(std::size_t k, const std::vector<Row>& rows) {
  return {rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(k, rows.size()))};
}

}  // namespace topn::test
