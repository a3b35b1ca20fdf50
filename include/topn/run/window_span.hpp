#pragma once

// Whether a time has left a window, for any mix of number types and std::chrono units.

#include <topn/core/error.hpp>
#include <topn/core/number.hpp>

#include <limits>
#include <ratio>

namespace topn {

/// The length of a window of time: a number or a std::chrono duration.
template <class Span>
concept time_span =
    (std::is_arithmetic_v<Span> && !std::same_as<Span, bool>) || detail::duration_like<Span>;

namespace detail::inline TOPN_TARGET {

/// How many ticks of `Time` make one of `Span`.
template <class Span, class Time>
constexpr auto ticks_per_unit() {
  if constexpr (duration_like<Span> && (duration_like<Time> || time_point_like<Time>)) {
    return std::ratio_divide<typename Span::period, typename Time::period>{};
  } else {
    static_assert(std::is_arithmetic_v<Span> && std::is_arithmetic_v<Time>,
                  "topn: a window's span and times must both be numbers, or both be std::chrono "
                  "types");
    return std::ratio<1>{};
  }
}

/// The least whole number of ticks that is not below `units` times `Ratio`, if 64 bits hold it.
template <class Ratio, class Number>
std::optional<std::uint64_t> whole_ticks(Number units) noexcept {
  constexpr std::uint64_t most = (std::numeric_limits<std::uint64_t>::max)();
  if constexpr (std::floating_point<Number>) {
    const double ticks = static_cast<double>(units) * Ratio::num / Ratio::den;
    if (ordinal<direction::greatest>(ticks) >= ordinal<direction::greatest>(0x1p64)) return {};
    const auto floor = static_cast<std::uint64_t>(ticks);
    return floor + (static_cast<double>(floor) < ticks);
  } else {
    constexpr auto num = static_cast<std::uint64_t>(Ratio::num);
    constexpr auto den = static_cast<std::uint64_t>(Ratio::den);
    const std::uint64_t wholes = static_cast<std::uint64_t>(units) / den;
    const std::uint64_t rest = (static_cast<std::uint64_t>(units) % den * num + den - 1) / den;
    if (wholes > (most - rest) / num) return {};
    return wholes * num + rest;
  }
}

/// A span, measured in the ticks of the times that it is compared with.
template <class Time>
class span_of_ticks {
 public:
  using tick = bare_number_t<Time>;

  template <time_span Span>
  explicit span_of_ticks(const Span& span) {
    using Ratio = decltype(ticks_per_unit<Span, Time>());
    const auto units = bare_number(span);
    if (is_nan(units) || units < decltype(units){0}) {
      fail("a window's span can't be negative or NaN");
    }
    if constexpr (std::floating_point<tick>) {
      length_ = static_cast<length>(units) * Ratio::num / Ratio::den;
    } else {
      const std::optional<std::uint64_t> ticks = whole_ticks<Ratio>(units);
      has_end_ = ticks.has_value();
      length_ = ticks.value_or(0);
    }
  }

  /// Whether `time`, which is not after `now`, lies outside (now - span, now].
  [[nodiscard]] TOPN_INLINE bool has_expired(tick time, tick now) const noexcept {
    if constexpr (std::floating_point<tick>) {
      return time <= now - length_;
    } else {
      // Unsigned, the distance is right even where `now - span` would overflow.
      const std::uint64_t age = static_cast<std::uint64_t>(now) - static_cast<std::uint64_t>(time);
      return has_end_ & (age >= length_);
    }
  }

 private:
  using length = std::conditional_t<std::floating_point<tick>, std::common_type_t<tick, double>,
                                    std::uint64_t>;
  length length_;
  bool has_end_ = true;  // False for more whole ticks than 64 bits hold.
};

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
