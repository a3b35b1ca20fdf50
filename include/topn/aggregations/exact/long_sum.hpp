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

/// Signed limbs that stand 32 places apart, and only where terms have been. Each has 64 bits, so
/// that carries can wait and a double is two plain additions.
class long_sum {
 public:
  /// Adds digits of at most 53 bits, whose lowest stands at `place`.
  TOPN_INLINE void add(std::uint64_t digits, int place, bool negative) {
    const int limb = place / limb_bits, offset = place % limb_bits;
    std::int64_t* const limbs = ready(limb, limb + 2);
    const std::int64_t value = with_sign(digits, negative);
    limbs[0] += value << offset & limb_mask;
    limbs[1] += value >> (limb_bits - offset);
  }

  void add(const signed_words& term) {
    if (term.words.empty()) return;
    std::int64_t* limb =
        ready(2 * term.first, 2 * (term.first + static_cast<int>(term.words.size())));
    for (const std::uint64_t word : term.words) {
      *limb++ += with_sign(word & limb_mask, term.negative);
      *limb++ += with_sign(word >> limb_bits, term.negative);
    }
  }

  /// Calls `f(signed_words)` with the total.
  template <class F>
  auto visit(const F& f) const {
    if (limbs_.empty()) return f(signed_words{});
    large_vector<std::int64_t> digits;
    digits.reserve(limbs_.size() + 2);
    digits = limbs_;
    carry(digits);
    const bool negative = digits.back() < 0;
    if (negative) {
      for (std::int64_t& digit : digits) digit = -digit;
      carry(digits);
    }
    if (digits.size() % 2 != 0) digits.push_back(0);
    const std::span words(reinterpret_cast<std::uint64_t*>(digits.data()), digits.size());
    for (std::size_t i = 0; i < words.size(); i += 2) {
      words[i / 2] = words[i] | words[i + 1] << limb_bits;
    }
    return f(signed_words{words.first(words.size() / 2), first_ / 2, negative});
  }

 private:
  static constexpr int limb_bits = 32;
  static constexpr std::uint32_t limb_mask = 0xFFFF'FFFF;
  /// A term adds at most 2^52 to a limb, so this many can't overflow it.
  static constexpr int terms_between_carries = 1024;

  TOPN_INLINE static std::int64_t with_sign(std::uint64_t magnitude, bool negative) noexcept {
    const std::int64_t flip = -std::int64_t{negative};
    return (static_cast<std::int64_t>(magnitude) ^ flip) - flip;
  }

  /// Leaves 32 bits in each limb, and the sign in the last.
  static void carry(large_vector<std::int64_t>& limbs) {
    for (std::size_t i = 0; i + 1 < limbs.size() || limbs[i] > limb_mask || -limbs[i] > limb_mask;
         ++i) {
      if (i + 1 == limbs.size()) limbs.push_back(0);
      limbs[i + 1] += limbs[i] >> limb_bits;
      limbs[i] &= limb_mask;
    }
  }

  /// The limbs `from` to `to`, with room for one more term.
  TOPN_INLINE std::int64_t* ready(int from, int to) {
    if (--terms_left_ < 0 || from < first_ || to - first_ > std::ssize(limbs_)) [[unlikely]] {
      make_ready(from, to);
    }
    return limbs_.data() + (from - first_);
  }

  TOPN_NOINLINE void make_ready(int from, int to) {
    const int first = limbs_.empty() || from < first_ ? from / 2 * 2 : first_;
    const int below = limbs_.empty() ? 0 : first_ - first;
    large_vector<std::int64_t> limbs(static_cast<std::size_t>(
        (std::max<std::ptrdiff_t>)(below + std::ssize(limbs_), to - first)));
    std::copy(limbs_.begin(), limbs_.end(), limbs.begin() + below);
    carry(limbs);
    limbs_ = std::move(limbs);
    first_ = first;
    terms_left_ = terms_between_carries - 1;
  }

  large_vector<std::int64_t> limbs_;
  int first_ = 0;  // The first limb, counted from place 0. It is even, and so begins a word.
  int terms_left_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
