#pragma once

// The queue of `sum` and `mean`. A total is exact, so a value that leaves can be subtracted.

#include <topn/aggregations/exact/total.hpp>
#include <topn/core/ring.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Wider floating values take the default queue.
template <class Total>
concept subtractable = !Total::is_floating || ieee_float<typename Total::number>;

/// `State` is an `exact_total`, or has one as `total` beside a `count`. `Value` is what a row
/// gives.
template <class State, class Total, class Value>
class total_queue {
  /// A floating value is kept as the bits of a double.
  using Number = std::conditional_t<Total::is_floating, std::uint64_t, typename Total::number>;
  using Term = std::conditional_t<optional_like<Value>, std::optional<Number>, Number>;
  static constexpr bool has_count = !std::same_as<State, Total>;

 public:
  TOPN_INLINE void push(const auto& agg, const auto& row) {
    const auto& value = project(agg.value, row);
    const Term term = is_present(value) ? Term(number_of(present(value))) : Term();
    terms_.push(term);
    apply<false>(term);
  }

  TOPN_INLINE void pop(const auto& /*agg*/) {
    apply<true>(terms_.pop());
    if constexpr (Total::is_floating) {
      if (terms_.head() == next_recount_) [[unlikely]] {
        recount();
      }
    }
  }

  [[nodiscard]] TOPN_INLINE auto result(const auto& agg) const {
    if constexpr (Total::is_floating) {
      if ((rising_ | falling_) != 0) [[unlikely]] {
        State special{};
        if constexpr (has_count) special.count = state_.count;
        if (rising_ != 0) exact_of(special).add_bits(infinity);
        if (falling_ != 0) exact_of(special).add_bits(infinity | sign_bit<double>);
        return agg.result(special);
      }
    }
    return agg.result(state_);
  }

 private:
  static constexpr std::uint64_t infinity = infinity_bits<double>;
  /// One far-off value leaves a floating total wide and slow, so it is rebuilt whenever the window
  /// has turned over this many times.
  static constexpr std::uint64_t turns_per_recount = 32;

  TOPN_INLINE static Number number_of(const auto& value) noexcept {
    if constexpr (Total::is_floating) {
      return double_bits(bare_number(value));
    } else {
      return bare_number(value);
    }
  }

  TOPN_INLINE static auto& exact_of(State& state) noexcept {
    if constexpr (has_count) {
      return state.total.exact;
    } else {
      return state.exact;
    }
  }

  template <bool Leaves>
  TOPN_INLINE void apply(const Term& term) {
    if (!is_present(term)) return;
    constexpr std::uint64_t step = Leaves ? ~std::uint64_t{0} : 1;
    if constexpr (has_count) state_.count += step;
    const Number number = present(term);
    if constexpr (!Total::is_floating) {
      Leaves ? exact_of(state_).subtract(number) : exact_of(state_).add(number);
    } else if ((number & infinity) != infinity) [[likely]] {
      exact_of(state_).add_bits(Leaves ? number ^ sign_bit<double> : number);
    } else {
      if (number != infinity) falling_ += step;
      if (number != (infinity | sign_bit<double>)) rising_ += step;
    }
  }

  TOPN_NOINLINE void recount() {
    state_ = State{};
    rising_ = falling_ = 0;
    for (std::uint64_t at = terms_.head(); at != terms_.tail(); ++at) apply<false>(terms_[at]);
    next_recount_ += turns_per_recount * (terms_.size() + 1);
  }

  State state_{};
  ring<Term> terms_;
  // The infinities of each sign, which no subtraction would undo. A NaN counts as both.
  std::uint64_t rising_ = 0;
  std::uint64_t falling_ = 0;
  std::uint64_t next_recount_ = turns_per_recount;
};

}  // namespace topn::detail::inline TOPN_TARGET
