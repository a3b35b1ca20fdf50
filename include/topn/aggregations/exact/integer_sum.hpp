#pragma once

// The exact sum of integers. 128 bits hold any 2^63 values, so only the result can overflow.

#include <topn/aggregations/exact/rounding.hpp>
#include <topn/core/error.hpp>

namespace topn::detail::inline TOPN_TARGET {

struct integer_sum {
  uint128 total;

  template <std::integral T>
  TOPN_INLINE void add(T value) noexcept {
    static_assert(sizeof(T) <= 8, "topn: sum takes integers of at most 64 bits");
    if constexpr (std::is_signed_v<T>) {
      total = total + uint128::from_signed(value);
    } else {
      total = total + uint128{value, 0};
    }
  }

  void merge(const integer_sum& later) {
    const uint128 sum = total + later.total;
    if (overflowed(total, later.total, sum)) fail<sum_overflow>("a sum does not fit in 128 bits");
    total = sum;
  }

  /// The total as a std::int64_t or a std::uint64_t. Throws `sum_overflow` if it does not fit.
  template <class Result>
  [[nodiscard]] Result exactly() const {
    const auto result = static_cast<Result>(total.low);
    integer_sum kept;
    kept.add(result);
    if (kept.total != total) {
      fail<sum_overflow>(std::is_signed_v<Result> ? "a sum does not fit in int64_t"
                                                  : "a sum does not fit in uint64_t");
    }
    return result;
  }

  /// The total over `count`, rounded once.
  [[nodiscard]] double rounded(std::uint64_t count) const noexcept {
    const auto narrow = static_cast<std::int64_t>(total.low);
    if (total == uint128::from_signed(narrow)) {
      if (const std::optional<double> quick = checked_quotient(narrow, count)) return *quick;
    }
    return nearest_double(quotient(scaled::from_signed(total), count));
  }

  [[nodiscard]] bool is_zero() const noexcept { return total.is_zero(); }

  /// Twice the magnitude, less one if negative, as two varints: the low word, then the high.
  void save(auto& out) const {
    const std::uint64_t flip = 0 - (total.high >> 63);
    const uint128 doubled = total << 1;
    out.write_varint(doubled.low ^ flip);
    out.write_varint(doubled.high ^ flip);
  }

  static integer_sum load(auto& in) {
    const uint128 folded{in.read_varint(), in.read_varint()};
    const std::uint64_t flip = 0 - (folded.low & 1);
    const uint128 halved = folded >> 1;
    return {{halved.low ^ flip, halved.high ^ flip}};
  }
};

}  // namespace topn::detail::inline TOPN_TARGET
