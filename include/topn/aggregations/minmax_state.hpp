#pragma once

// The states of `minimum`, `maximum` and `minmax`.

#include <topn/core/order.hpp>
#include <topn/select/lead.hpp>

#include <limits>

namespace topn::detail {

/// The least and the greatest number so far, in two integers that are updated without a branch.
/// `low > high` means that no number has come, and any number then replaces both.
template <class Value>
class number_bounds {
  using Number = bare_number_t<Value>;
  using Bits = bits_t<Number>;
  static constexpr bool is_float = ieee_float<Number>;
  using Code = std::conditional_t<is_float, std::make_signed_t<Bits>, lane_t<Number>>;
  static constexpr Code max_code = (std::numeric_limits<Code>::max)();
  static constexpr Code min_code = (std::numeric_limits<Code>::min)();

 public:
  template <bool Least, bool Greatest>
  TOPN_INLINE void add(const Value& value) noexcept {
    if (!contains(value)) [[unlikely]] {
      add_early(value);
    }
  }

  /// Once many numbers have come, most change nothing, and two branches are the cheapest test.
  [[nodiscard]] TOPN_INLINE bool contains(const Value& value) const noexcept {
    const Code code = code_of(value);
    return code >= low_ && code <= high_;
  }

  /// `add` with no branch on the order, for when numbers often do change the bounds.
  TOPN_INLINE void add_early(const Value& value) noexcept {
    const Code bits = std::bit_cast<Code>(value), code = code_of(value);
    if constexpr (is_float) {
      if (is_nan(bare_number(value))) [[unlikely]] {
        // The first NaN is remembered, by magnitude and sign, in codes that no number has.
        if (!empty()) return;
        low_ = bits & max_code;
        high_ = min_code + (bits < 0 ? 2 : 1);
        return;
      }
    }
    widen(code, code);
  }

  TOPN_INLINE void merge(const number_bounds& later) noexcept {
    if (is_float && later.low_ > later.high_) [[unlikely]] {
      if (empty()) *this = later;
    } else {
      widen(later.low_, later.high_);
    }
  }

  [[nodiscard]] TOPN_INLINE bool empty() const noexcept {
    return is_float ? high_ == min_code : low_ > high_;
  }
  [[nodiscard]] TOPN_INLINE Value least() const noexcept { return value_of(low_); }
  [[nodiscard]] TOPN_INLINE Value greatest() const noexcept { return value_of(high_); }

 private:
  TOPN_INLINE static Code code_of(const Value& value) noexcept {
    if constexpr (is_float) return flip_negative(std::bit_cast<Code>(value));
    return std::bit_cast<Code>(value);
  }

  TOPN_INLINE void widen(Code low, Code high) noexcept {
    Code as_low = low, as_high = high;
    if constexpr (is_float) {
      // The codes of -0.0 and 0.0 are -1 and 0. Neither may replace the other.
      as_low += low == -1;
      as_high -= high == 0;
    }
    low_ = as_low < low_ ? low : low_;
    high_ = as_high > high_ ? high : high_;
  }

  [[nodiscard]] TOPN_INLINE Value value_of(Code code) const noexcept {
    if constexpr (is_float) {
      const Code nan = high_ == min_code + 2 ? low_ | min_code : low_;
      return std::bit_cast<Value>(low_ > high_ ? nan : flip_negative(code));
    } else {
      return std::bit_cast<Value>(code);
    }
  }

  Code low_ = max_code;
  Code high_ = min_code;
};

/// The same for values of any type. It keeps only the ends that are asked for.
template <class Value>
class value_bounds {
 public:
  using holds = Value;

  template <bool Least, bool Greatest, class Given>
  TOPN_INLINE void add(const Given& value) {
    if constexpr (Least) keep<direction::least>(low_, value);
    if constexpr (Greatest) keep<direction::greatest>(high_, value);
  }

  void merge(const value_bounds& later) {
    if (later.low_) keep<direction::least>(low_, *later.low_);
    if (later.high_) keep<direction::greatest>(high_, *later.high_);
  }

  [[nodiscard]] bool empty() const noexcept { return !low_ && !high_; }
  [[nodiscard]] const Value& least() const noexcept { return *low_; }
  [[nodiscard]] const Value& greatest() const noexcept { return *high_; }

 private:
  template <direction Best, class Given>
  TOPN_INLINE static void keep(std::optional<Value>& kept, const Given& value) {
    if (!kept || ranks_before<Best>(value, *kept)) kept = reshape<Value>(value);
  }

  std::optional<Value> low_, high_;
};

template <class Row, class Value>
struct minmax_state {
  using holds = Value;
  static constexpr bool is_bounded = true;
  std::conditional_t<number_like<Value>, number_bounds<Value>, value_bounds<Value>> bounds;
};

}  // namespace topn::detail
