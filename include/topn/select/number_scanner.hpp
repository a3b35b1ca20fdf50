#pragma once

// The scanner (search.hpp) for an array of numbers.

#include <topn/select/filter.hpp>
#include <topn/select/sample.hpp>
#include <topn/select/sort.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET {

template <direction Best, class T>
class number_scanner {
 public:
  static constexpr std::size_t slack = shortlist_slack;

  number_scanner(number_array<T> numbers, std::size_t size) noexcept
      : numbers_(numbers), size_(size) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  std::size_t collect(shortlist& list, std::size_t from, std::size_t room,
                      const bar& lowest) const noexcept {
    if (!lowest.inclusive && lowest.at.rank == best_ordinal<T>) return size_;
    const number_array<T> numbers = numbers_;
    const std::size_t size = size_;
    candidate* out = list.end();
    candidate* const end = out + room;
    if (lowest.is_open()) {
      for (const std::size_t last = (std::min)(size, from + room); from < last; ++from) {
        *out++ = {ordinal<Best>(numbers[from]), from};
      }
    }
    const gate entry = gate_above<Best, T>(lowest.at.rank, lowest.inclusive);
    hits found;
    while (from < size && out != end) {
      const auto wanted = static_cast<std::size_t>(end - out);
      from = filter<bits_t<T>>({numbers.data}, from, size, entry, wanted, found);
      if (found.count > wanted) from = found.position(wanted);
      const std::uint64_t floor = lowest.at.rank + (lowest.inclusive ? 0 : 1);
      const std::size_t first = found.first;
      for (const std::size_t offset : std::span(found.offsets, (std::min)(found.count, wanted))) {
        const std::uint64_t rank = ordinal<Best>(numbers[first + offset]);
        *out = {rank, first + offset};
        out += !ieee_float<T> || rank >= floor;  // The gate may pass NaN.
      }
    }
    list.resize(static_cast<std::size_t>(out - list.begin()));
    return from;
  }

  static std::size_t sort(shortlist& list, std::size_t wanted) noexcept {
    return sort_by_rank(list.begin(), list.scratch(), list.size(), wanted);
  }

  static bool tied(const candidate& a, const candidate& b) noexcept { return a.rank == b.rank; }

  bar estimate(shortlist& list, std::size_t k, bool cautious) const {
    // Bytes take few values, so their bar soon rises as far as it can by itself.
    if constexpr (sizeof(T) == 1) {
      return {};
    } else {
      return sampled_bar<Best>(numbers_, size_, list, k, cautious);
    }
  }

  [[nodiscard]] bool starts_sorted(std::size_t k) const noexcept {
    const auto rank = [this](std::size_t i) { return ordinal<Best>(numbers_[i]); };
    // A few later rows turn away most random input in one predictable branch.
    if (k >= size_ || size_ - k < 4) return false;
    const auto falls = [&](std::size_t i, std::size_t j) { return int{rank(i) >= rank(j)}; };
    if (falls(0, k) + falls(k, k + 1) + falls(k + 1, k + 2) + falls(k + 2, size_ - 1) != 4) {
      return false;
    }
    std::size_t i = 1;
    while (i < k && rank(i) <= rank(i - 1)) ++i;
    return i == k;
  }

  /// A sample costs less than one cut of the list.
  static bool samples_first(std::size_t /*k*/) noexcept { return true; }

 private:
  number_array<T> numbers_;
  std::size_t size_;
};

}  // namespace topn::detail::inline TOPN_TARGET
