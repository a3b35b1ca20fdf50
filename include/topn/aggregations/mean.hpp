#pragma once

#include <topn/aggregations/exact/float_column.hpp>
#include <topn/aggregations/exact/total_queue.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <class Total>
struct mean_state {
  Total total{};
  std::uint64_t count = 0;
};

/// A `float_column` with a count in each cell.
template <class Total>
class mean_column : public float_column<Total> {
  using sums = float_column<Total>;

 public:
  struct cell {
    typename sums::cell total;
    std::uint64_t count;
  };

  static cell start(const auto& agg) noexcept { return {sums::start(agg), 0}; }

  TOPN_INLINE void add(const auto& agg, cell& own, group_id id, const auto& row) {
    sums::add(agg, own.total, id, row);
    own.count += has_value(agg, row);
  }

  template <class Agg, class Rows>
  struct counting_adder {
    typename sums::template term_adder<Agg, Rows> add_term;

    TOPN_INLINE void operator()(cell& own, group_id id, std::size_t i) const {
      add_term(own.total, id, i);
      own.count += has_value(add_term.agg, add_term.rows[i]);
    }
  };

  template <class Agg, class Rows>
  TOPN_INLINE counting_adder<Agg, Rows> adder(const Agg& agg, auto cells, const Rows& rows) {
    const auto totals = [cells](group_id id) -> auto& { return cells(id).total; };
    return {sums::adder(agg, totals, rows)};
  }

  void merge(const auto& agg, cell& own, group_id id, mean_state<Total>&& later) {
    sums::merge(agg, own.total, id, std::move(later.total));
    own.count += later.count;
  }

  [[nodiscard]] mean_state<Total> state(const auto& agg, const cell& own, group_id id) const {
    return {sums::state(agg, own.total, id), own.count};
  }

  [[nodiscard]] mean_state<Total> take(const auto& agg, cell& own, group_id id) const {
    return state(agg, own, id);
  }

 private:
  TOPN_INLINE static bool has_value(const auto& agg, const auto& row) {
    if constexpr (optional_like<std::remove_cvref_t<decltype(project(agg.value, row))>>) {
      return is_present(project(agg.value, row));
    }
    return true;
  }
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `mean(value)`.
template <projection Value>
struct mean_t : detail::totalling<Value> {
  using detail::totalling<Value>::value;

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

  template <class Row>
    requires detail::ieee_float<typename detail::total_t<Value, Row>::number>
  TOPN_ENTRY [[nodiscard]] static auto column() {
    return detail::mean_column<detail::total_t<Value, Row>>();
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
  return {{std::move(value)}};
}

}  // namespace topn
