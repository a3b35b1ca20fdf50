#pragma once

#include <topn/aggregations/exact/float_column.hpp>
#include <topn/aggregations/exact/total_queue.hpp>

namespace topn {

/// The type of `sum(value)`.
template <projection Value>
struct sum_t : detail::totalling<Value> {
  using detail::totalling<Value>::value;

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto start() const {
    return detail::total_t<Value, Row>{};
  }

  TOPN_INLINE void add(auto& total, const auto& row) const {
    total.add(detail::project(value, row));
  }

  void add_batch(auto& total, const batch auto& rows) const { total.add_batch(rows, value); }

  /// An integer that is left out adds as zero, which costs less than leaving it out. It may be
  /// unset, and so must be of a type for which any bits will do.
  template <batch Rows, class Row = detail::batch_row_t<Rows>>
    requires std::integral<detail::key_t<Value, Row>> &&
             (!std::same_as<detail::key_t<Value, Row>, bool>) && detail::is_inert_key<Value, Row>
  void add_batch_if(auto& total, const Rows& rows, const auto& passes) const {
    using Number = detail::key_t<Value, Row>;
    total.add_batch(rows, [own = value, passes](const auto& row) TOPN_INLINE_LAMBDA {
      return static_cast<Number>(detail::project(own, row) & (0 - Number{passes(row)}));
    });
  }

  template <class Row>
    requires detail::ieee_float<typename detail::total_t<Value, Row>::number>
  TOPN_ENTRY [[nodiscard]] static auto column() {
    return detail::float_column<detail::total_t<Value, Row>>();
  }

  template <class Total>
  void merge(Total& total, const Total& later) const {
    total.exact.merge(later.exact);
  }

  template <class Total>
  [[nodiscard]] typename Total::sum_type result(const Total& total) const {
    using Result = typename Total::sum_type;
    if constexpr (Total::is_floating) {
      return Result(total.exact.rounded());
    } else {
      return Result(total.exact.template exactly<typename Total::wide_number>());
    }
  }

  template <class Row>
  TOPN_ENTRY
  [[nodiscard]] static detail::total_queue<detail::total_t<Value, Row>, detail::key_t<Value, Row>>
  queue() {
    return {};
  }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("sum");
    shape.template type<typename detail::total_t<Value, Row>::sum_type>();
  }

  void save(auto& out, const auto& total) const { total.exact.save(out); }

  template <class Row>
  [[nodiscard]] auto load(auto& in) const {
    return detail::total_t<Value, Row>::load(in);
  }
};

/// The exact sum: a `std::int64_t` or `std::uint64_t` for integers, which throws `sum_overflow` if
/// the total does not fit; a `double`, rounded once, for floating values; a duration of one of
/// those for durations. Empty optionals are skipped.
template <projection Value = std::identity>
[[nodiscard]] constexpr sum_t<Value> sum(Value value = {}) {
  return {{std::move(value)}};
}

}  // namespace topn
