#pragma once

// The scanner (search.hpp) for an array of numbers.

#include <topn/select/columns.hpp>
#include <topn/select/extremes.hpp>
#include <topn/select/short_array.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <direction Best, class T>
class number_scanner {
 public:
  static constexpr std::size_t slack = shortlist_slack;
  static constexpr bool may_lack_keys = false;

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
      from = columns_.filter_numbers(numbers, from, size, entry, wanted, found);
      if (found.count > wanted) from = found.position(wanted);
      const std::uint64_t floor = lowest.at.rank + (lowest.inclusive ? 0 : 1);
      const std::size_t first = found.first, count = (std::min)(found.count, wanted);
      for (std::size_t hit = 0; hit < count; ++hit) {
        const std::size_t position = first + found.offsets[hit];
        const std::uint64_t rank = ordinal<Best>(numbers[position]);
        if (ieee_float<T> && rank < floor) [[unlikely]] {  // The gate may pass NaN.
          continue;
        }
        *out++ = {rank, position};
      }
    }
    list.resize(static_cast<std::size_t>(out - list.begin()));
    return from;
  }

  bool list_at_once(shortlist& list, std::size_t k) const
    requires(sizeof(T) >= sizeof(std::int32_t))
  {
    return list_short_array<Best>(numbers_, size_, k, list);
  }

  static std::size_t sort(shortlist& list, limit keep) noexcept {
    return sort_by_rank(list.begin(), list.scratch(), list.size(), keep.reach(list.size()));
  }

  static bool tied(const candidate& a, const candidate& b) noexcept { return a.rank == b.rank; }

  bar estimate(shortlist& list, std::size_t k, bool cautious) {
    // Bytes take few values, so their bar soon rises as far as it can by itself.
    if constexpr (sizeof(T) == 1) {
      return {};
    } else {
      const bool by_columns = !cautious && columns_.summarise(numbers_, size_, k);
      return sampled_bar<Best>(by_columns ? columns_.maxima() : numbers_,
                               by_columns ? columns_.width() : size_, list, k,
                               cautious || by_columns);
    }
  }

  /// In cache, the best number is found in half the time that the filter takes.
  [[nodiscard]] bool none_clears(std::size_t from, std::size_t count,
                                 const bar& lowest) const noexcept {
    const auto clears = [&](std::uint64_t rank) {
      return lowest.inclusive ? rank >= lowest.at.rank : rank > lowest.at.rank;
    };
    // Rising input that repeats a number fails at its last row, and most that is not sorted, early.
    if (count * sizeof(T) >= streamed_bytes || clears(at(from + count - 1).rank)) return false;
    const auto any_clears = [&](std::size_t first, std::size_t size) {
      return size != 0 && clears(find_extremes<T, Best>({numbers_.at(first)}, size)[0].rank);
    };
    constexpr std::size_t early_rows = 256;
    const std::size_t early = count > 8 * early_rows ? early_rows : 0;
    return !any_clears(from, early) && !any_clears(from + early, count - early);
  }

  [[nodiscard]] candidate at(std::size_t i) const noexcept {
    return {ordinal<Best>(numbers_[i]), i};
  }

  [[nodiscard]] bool beats(std::size_t i, std::size_t j) const noexcept {
    return at(i).rank > at(j).rank;
  }

 private:
  number_array<T> numbers_;
  std::size_t size_;
  column_maxima<Best, T> columns_;
};

}  // namespace topn::detail::inline TOPN_TARGET
