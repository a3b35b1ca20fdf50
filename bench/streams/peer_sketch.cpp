// The design of Apache DataSketches' frequent-items sketch, written anew on Boost's flat map: when
// the table is three quarters full, the median of 1,024 counters is taken from all of them.

#include "peers.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

namespace peers {
namespace {

constexpr std::size_t sample_size = 1024;

template <class Map>
std::uint64_t purge(Map& counters) {
  std::uint64_t sample[sample_size];
  std::size_t size = 0;
  for (auto it = counters.begin(); it != counters.end() && size < sample_size; ++it) {
    sample[size++] = it->second;
  }
  std::nth_element(sample, sample + size / 2, sample + size);
  const std::uint64_t median = sample[size / 2];
  erase_if(counters, [median](auto& counter) {
    const bool is_spent = counter.second <= median;
    counter.second -= median;
    return is_spent;
  });
  return median;
}

}  // namespace

template <class Key>
std::vector<estimate<Key>> purging_sketch(std::span<const Key> keys, std::size_t slots,
                                          std::size_t listed,
                                          const std::function<void()>& when_full) {
  const std::size_t limit = slots / 4 * 3;
  boost::unordered_flat_map<Key, std::uint64_t> counters;
  counters.reserve(limit + 1);
  std::uint64_t offset = 0;
  for (const Key& key : keys) {
    ++counters[key];
    if (counters.size() > limit) offset += purge(counters);
  }
  when_full();

  std::vector<estimate<Key>> all;
  all.reserve(counters.size());
  for (const auto& [key, count] : counters) all.push_back({key, count, count + offset});
  const auto heavier = [](const auto& a, const auto& b) { return a.upper > b.upper; };
  const auto end = all.begin() + static_cast<std::ptrdiff_t>(std::min(listed, all.size()));
  std::nth_element(all.begin(), end, all.end(), heavier);
  all.erase(end, all.end());
  std::sort(all.begin(), all.end(), heavier);
  return all;
}

template std::vector<estimate<std::uint64_t>> purging_sketch(std::span<const std::uint64_t>,
                                                             std::size_t, std::size_t,
                                                             const std::function<void()>&);
template std::vector<estimate<std::string>> purging_sketch(std::span<const std::string>,
                                                           std::size_t, std::size_t,
                                                           const std::function<void()>&);

}  // namespace peers
