#pragma once

// The queues of `sum` and `mean`. A total is exact, so the values that leave can be subtracted.
// Their `State` is an `exact_total`, or has one as `total` beside a `count`.

#include <topn/aggregations/exact/total.hpp>
#include <topn/core/ring.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class State>
concept counted_total = requires(const State& state) { state.count; };

template <class State>
TOPN_INLINE auto& exact_of(State& state) noexcept {
  if constexpr (counted_total<State>) {
    return state.total.exact;
  } else {
    return state.exact;
  }
}

/// A window's total is the running total of the whole stream, less what it was before the oldest
/// row.
template <class State>
class integer_total_queue {
 public:
  integer_total_queue() { running_.push({}); }

  TOPN_INLINE void push(const auto& agg, const auto& row) {
    State next = last_;
    agg.add(next, row);
    running_.push(next);
    last_ = next;
  }

  TOPN_INLINE void pop(const auto& agg) { pop_many(agg, 1); }
  TOPN_INLINE void pop_many(const auto& /*agg*/, std::size_t count) {
    running_.drop(count);
    first_ = running_[running_.head()];
  }

  [[nodiscard]] TOPN_INLINE auto result(const auto& agg) const {
    State kept{};  // A copy of `last_`, which was just written in pieces, would stall.
    exact_of(kept).total = exact_of(last_).total + -exact_of(first_).total;
    if constexpr (counted_total<State>) kept.count = last_.count - first_.count;
    return agg.result(kept);
  }

 private:
  ring<State> running_;  // Before the oldest row, and after each row.
  // Its two ends, so that a result for many groups visits no other memory.
  State first_{};
  State last_{};
};

/// Keeps each value as the bits of a double. `Value` is what a row gives.
template <class State, class Value>
class float_total_queue {
  using Term =
      std::conditional_t<optional_like<Value>, std::optional<std::uint64_t>, std::uint64_t>;

 public:
  TOPN_INLINE void push(const auto& agg, const auto& row) {
    const auto& value = project(agg.value, row);
    const Term term = is_present(value) ? Term(double_bits(bare_number(present(value)))) : Term();
    terms_.push(term);
    apply<false>(term);
  }

  TOPN_INLINE void pop(const auto& /*agg*/) {
    apply<true>(terms_.pop());
    if (terms_.head() == next_recount_) [[unlikely]] {
      recount();
    }
  }

  [[nodiscard]] TOPN_INLINE auto result(const auto& agg) const {
    if ((rising_ | falling_) == 0) [[likely]] {
      return agg.result(state_);
    }
    return result_of_infinities(agg);
  }

 private:
  static constexpr std::uint64_t infinity = infinity_bits<double>, sign = sign_bit<double>;
  /// One far-off value leaves a total wide and slow, so it is rebuilt whenever the window has
  /// turned over this many times.
  static constexpr std::uint64_t turns_per_recount = 32;

  template <bool Leaves>
  TOPN_INLINE void apply(const Term& term) {
    if (!is_present(term)) return;
    constexpr std::uint64_t step = Leaves ? ~std::uint64_t{0} : 1;
    if constexpr (counted_total<State>) state_.count += step;
    const std::uint64_t bits = present(term);
    if ((bits & infinity) != infinity) [[likely]] {
      return exact_of(state_).add_bits(Leaves ? bits ^ sign : bits);
    }
    if (bits != infinity) falling_ += step;
    if (bits != (infinity | sign)) rising_ += step;
  }

  [[nodiscard]] TOPN_NOINLINE auto result_of_infinities(const auto& agg) const {
    State special{};
    if constexpr (counted_total<State>) special.count = state_.count;
    if (rising_ != 0) exact_of(special).add_bits(infinity);
    if (falling_ != 0) exact_of(special).add_bits(infinity | sign);
    return agg.result(special);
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

/// Floating values that are wider than a double have no such queue.
template <class State, class Value, class Number = typename exact_total<present_t<Value>>::number>
  requires std::integral<Number> || ieee_float<Number>
using total_queue = std::conditional_t<std::integral<Number>, integer_total_queue<State>,
                                       float_total_queue<State, Value>>;

}  // namespace topn::detail::inline TOPN_TARGET
