#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace bench {

/// std::accumulate into a double or an int64, which rounds or wraps.
template <class T>
std::conditional_t<std::is_integral_v<T>, std::int64_t, double> accumulate(
    std::span<const T> values);

/// Touches every byte as fast as the compiler can.
std::byte read_once(std::span<const std::byte> bytes);

}  // namespace bench
