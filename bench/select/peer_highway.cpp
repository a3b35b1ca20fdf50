#include "contender.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

namespace bench {
namespace {

template <class T>
double in_place(std::span<T> rows, std::size_t k) {
  hwy::VQPartialSort(rows.data(), rows.size(), k, hwy::SortDescending());
  return digest_of(rows.first(k));
}

template <class T>
double on_copy(std::span<T> rows, std::size_t k) {
  const std::span<T> copy = scratch<T>(rows.size());
  std::ranges::copy(rows, copy.begin());
  return in_place(copy, k);
}

/// Highway's pairs have unsigned keys, so each number is mapped to one that orders as it does.
template <class T>
double with_ids(std::span<T> rows, std::size_t k) {
  using Pair = std::conditional_t<sizeof(T) == 4, hwy::K32V32, hwy::K64V64>;
  using Bits = decltype(Pair::key);
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  const std::span<Pair> pairs = scratch<Pair>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto bits = std::bit_cast<Bits>(rows[i]);
    pairs[i].key = std::is_floating_point_v<T> && bits >= sign ? ~bits : bits ^ sign;
    pairs[i].value = static_cast<Bits>(i);
  }
  hwy::VQPartialSort(pairs.data(), pairs.size(), k, hwy::SortDescending());
  return digest_of(k, [&](std::size_t i) { return rows[pairs[i].value]; });
}

}  // namespace

void add_highway(roster& all) {
  for_each_number_type([&]<class T>(T) {
    all.add<T>({{"top"}, "Highway", on_copy<T>});
    all.add<T>({{"indices", "zip"}, "Highway", with_ids<T>});
    all.add<T>({{"partial_sort"}, "Highway", in_place<T>});
  });
}

}  // namespace bench
