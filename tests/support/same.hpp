#pragma once

// Bit-for-bit equality of results, so that NaN equals itself and -0.0 differs from 0.0.

#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>
#include <tuple>
#include <type_traits>

namespace topn::test {

// A struct with floating members joins in by offering `auto fields() const`, a tuple of them.
template <class A, class B>
bool same(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, float>) {
    return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
  } else if constexpr (std::is_same_v<A, double>) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  } else if constexpr (requires { a.has_value(); }) {
    return a.has_value() == b.has_value() && (!a || same(*a, *b));
  } else if constexpr (std::ranges::range<A>) {
    auto other = std::ranges::begin(b);
    for (const auto& item : a) {
      if (other == std::ranges::end(b) || !same(item, *other++)) return false;
    }
    return other == std::ranges::end(b);
  } else if constexpr (requires { std::tuple_size<A>::value; }) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (same(std::get<I>(a), std::get<I>(b)) && ...);
    }(std::make_index_sequence<std::tuple_size_v<A>>{});
  } else if constexpr (requires { a.fields(); }) {
    return same(a.fields(), b.fields());
  } else if constexpr (std::is_aggregate_v<A> && requires { a.min, a.max; }) {
    const auto& [least, greatest] = b;
    return same(a.min, least) && same(a.max, greatest);
  } else if constexpr (requires { a.rank, a.row; }) {
    const auto& [rank, row] = b;
    return a.rank == rank && same(a.row, row);
  } else {
    return a == b;
  }
}

}  // namespace topn::test
