#pragma once

// An integer of any width, for the rare total whose bits span more than 128 places.

#include <topn/aggregations/exact/rounding.hpp>
#include <topn/core/memory.hpp>

#include <array>
#include <span>

namespace topn::detail::inline TOPN_TARGET {

/// A magnitude in words of 64 places each, lowest first, and its sign.
struct signed_words {
  std::span<const std::uint64_t> words;
  int first = 0;  // Which word, counted from place 0, is `words[0]`.
  bool negative = false;

  [[nodiscard]] signed_words trimmed() const noexcept {
    signed_words value = *this;
    for (; !value.words.empty() && value.words.front() == 0; ++value.first) {
      value.words = value.words.subspan(1);
    }
    while (!value.words.empty() && value.words.back() == 0) {
      value.words = value.words.first(value.words.size() - 1);
    }
    return value.words.empty() ? signed_words{} : value;
  }

  /// The top 128 bits.
  [[nodiscard]] scaled leading() const noexcept {
    const auto [all, lowest, minus] = trimmed();
    const std::size_t count = all.size();
    if (count == 0) return {};
    const std::uint64_t second = count > 1 ? all[count - 2] : 0;
    const std::uint64_t third = count > 2 ? all[count - 3] : 0;
    const int spare = std::countl_zero(all.back());
    const uint128 lifted = uint128{third, 0} << spare;
    return {(uint128{second, all.back()} << spare) + uint128{lifted.high, 0},
            64 * (lowest + static_cast<int>(count) - 2) - spare, minus,
            lifted.low != 0 || count > 3};
  }
};

/// Calls `f(signed_words)` with a value whose place is not negative.
template <class F>
auto with_words(const scaled& value, const F& f) {
  const int offset = value.place % 64;
  const uint128 low = value.magnitude << offset;
  const std::array words{low.low, low.high, (uint128{value.magnitude.high, 0} << offset).high};
  return f(signed_words{words, value.place / 64, value.negative});
}

/// Holds only the words that its terms have touched.
class long_sum {
 public:
  void add(const signed_words& term) {
    cover(term.first, term.first + static_cast<int>(term.words.size()));
    // Subtracting is adding the complement and one. Past the term's words, a carry that matches
    // the sign changes nothing more.
    const std::uint64_t flip = term.negative ? ~std::uint64_t{0} : 0;
    std::uint64_t carry = flip & 1;
    const std::span<std::uint64_t> words =
        std::span(words_).subspan(static_cast<std::size_t>(term.first - first_));
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (i >= term.words.size() && carry == (flip & 1)) break;
      const std::uint64_t addend = (i < term.words.size() ? term.words[i] : 0) ^ flip;
      const uint128 sum = uint128{words[i], 0} + uint128{addend, 0} + uint128{carry, 0};
      words[i] = sum.low;
      carry = sum.high;
    }
  }

  /// Calls `f(signed_words)` with the total.
  template <class F>
  auto visit(const F& f) const {
    if (words_.empty() || words_.back() >> 63 == 0) return f(signed_words{words_, first_, false});
    large_vector<std::uint64_t> magnitude = words_;
    bool carry = true;
    for (std::uint64_t& word : magnitude) {
      word = ~word + carry;
      carry = carry && word == 0;
    }
    return f(signed_words{magnitude, first_, true});
  }

 private:
  /// Makes room for words `from` to `to`, under a top word that is all sign and so can't overflow.
  void cover(int from, int to) {
    if (words_.empty()) {
      first_ = from;
      words_.assign(static_cast<std::size_t>(to - from) + 1, 0);
    }
    if (from < first_) {
      words_.insert(words_.begin(), static_cast<std::size_t>(first_ - from), 0);
      first_ = from;
    }
    const std::uint64_t sign = 0 - (words_.back() >> 63);
    const std::size_t needed = (std::max)(words_.size() + (words_.back() != sign),
                                          static_cast<std::size_t>(to - first_) + 1);
    if (needed > words_.size()) {
      words_.reserve(needed);
      words_.resize(needed, sign);
    }
  }

  large_vector<std::uint64_t> words_;  // Two's complement.
  int first_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
