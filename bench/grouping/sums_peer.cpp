#include "sums_peer.hpp"

#include <functional>
#include <numeric>

namespace bench {

template <class T>
std::conditional_t<std::is_integral_v<T>, std::int64_t, double> accumulate(
    std::span<const T> values) {
  return std::accumulate(values.begin(), values.end(), decltype(accumulate(values)){});
}

template double accumulate(std::span<const double>);
template double accumulate(std::span<const float>);
template std::int64_t accumulate(std::span<const std::int32_t>);
template std::int64_t accumulate(std::span<const std::int64_t>);

std::byte read_once(std::span<const std::byte> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::byte{}, std::bit_xor{});
}

}  // namespace bench
