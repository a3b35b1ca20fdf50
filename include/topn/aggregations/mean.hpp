#pragma once

#include <topn/aggregations/exact/total_queue.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <class Total>
struct mean_state {
  Total total{};
  std::uint64_t count = 0;
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `mean(value)`.
template <projection Value>
struct mean_t {
  [[no_unique_address]] Value value;

  template <class Row>
  static constexpr bool is_inert = detail::is_inert_key<Value, Row>;
  template <class Row>
  static constexpr bool prefers_batches = detail::total_t<Value, Row>::is_floating;

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto start() const {
    return detail::mean_state<detail::total_t<Value, Row>>{};
  }

  TOPN_INLINE void add(auto& state, const auto& row) const {
    state.count += state.total.add(detail::project(value, row));
  }

  void add_batch(auto& state, const batch auto& rows) const {
    state.count += state.total.add_batch(rows, value);
  }

  template <class State>
  void merge(State& state, const State& later) const {
    state.total.exact.merge(later.total.exact);
    state.count += later.count;
  }

  template <class Total>
  [[nodiscard]] std::optional<typename Total::mean_type> result(
      const detail::mean_state<Total>& state) const {
    if (state.count == 0) return std::nullopt;
    return typename Total::mean_type(state.total.exact.rounded(state.count));
  }

  template <class Row>
  TOPN_ENTRY
  [[nodiscard]] static detail::total_queue<detail::mean_state<detail::total_t<Value, Row>>,
                                           detail::key_t<Value, Row>>
  queue() {
    return {};
  }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("mean");
    shape.template type<typename detail::total_t<Value, Row>::sum_type>();
  }

  void save(auto& out, const auto& state) const {
    state.total.exact.save(out);
    out.write_varint(state.count);
  }

  template <class Row>
  [[nodiscard]] auto load(auto& in) const {
    using Total = detail::total_t<Value, Row>;
    detail::mean_state<Total> state{Total::load(in), in.read_varint()};
    in.require(state.count != 0 || state.total.exact.is_zero(), "a mean has a sum but no rows");
    return state;
  }
};

/// The exact sum over the number of values, rounded once, as a `std::optional<double>` (for
/// durations, of a duration of doubles). Empty optionals are skipped. It never overflows.
template <projection Value = std::identity>
[[nodiscard]] constexpr mean_t<Value> mean(Value value = {}) {
  return {std::move(value)};
}

}  // namespace topn
