#pragma once

// What `sum` and `mean` share: the exact total of one projected value.

#include <topn/aggregations/exact/float_arrays.hpp>
#include <topn/aggregations/exact/integer_arrays.hpp>
#include <topn/core/aggregation.hpp>
#include <topn/core/inert.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// `Number` in the unit of `T`: a duration if `T` is one.
template <class T, class Number>
struct in_unit_of {
  using type = Number;
};
template <template <class, class> class Duration, class Rep, class Period, class Number>
  requires duration_like<Duration<Rep, Period>>
struct in_unit_of<Duration<Rep, Period>, Number> {
  using type = Duration<Number, Period>;
};

template <class T>
concept summable =
    std::is_arithmetic_v<T> || (duration_like<T> && std::is_arithmetic_v<typename T::rep>);

/// The total of values of type `T`.
template <class T>
struct exact_total {
  static_assert(summable<T>,
                "topn: sum and mean take numbers and durations; pass a projection that gives one, "
                "or use fold for a type of your own");
  using number = bare_number_t<std::conditional_t<summable<T>, T, int>>;
  static constexpr bool is_floating = std::floating_point<number>;
  using wide_number =
      std::conditional_t<is_floating, double,
                         std::conditional_t<std::is_signed_v<number>, std::int64_t, std::uint64_t>>;
  using sum_type = typename in_unit_of<T, wide_number>::type;
  using mean_type = typename in_unit_of<T, double>::type;

  std::conditional_t<is_floating, float_sum, integer_sum> exact;

  /// Returns whether there was a value to add.
  TOPN_INLINE bool add(const auto& value) {
    if (!is_present(value)) return false;
    if constexpr (summable<T>) exact.add(bare_number(present(value)));
    return true;
  }

  /// Returns how many values there were to add.
  template <class Rows, class Value>
  std::size_t add_batch(const Rows& rows, const Value& value) {
    if constexpr (ieee_float<number>) {
      float_array_adder adder(exact);
      const std::size_t added = add_floats(adder, rows, value);
      adder.finish();
      return added;
    } else if constexpr (has_key_array<Rows, Value> &&
                         std::integral<key_t<Value, batch_row_t<Rows>>>) {
      add_array(exact, key_array(rows, value), rows.size());
      return rows.size();
    } else if constexpr (std::integral<number> && sizeof(number) <= 4) {
      std::size_t added = 0;
      const auto add_narrow = [&](const Rows& part, std::size_t /*offset*/) {
        wide_number total = 0;
        for (std::size_t i = 0; i < part.size(); ++i) {
          const auto& term = project(value, read_ahead(part, i));
          if (!is_present(term)) continue;
          if constexpr (summable<T>) total += bare_number(present(term));
          ++added;
        }
        exact.add(total);
      };
      for_each_block(rows, add_narrow, std::size_t{1} << 31);  // Too few to overflow 64 bits.
      return added;
    } else {
      exact_total local = std::move(*this);
      std::size_t added = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        added += local.add(project(value, read_ahead(rows, i)));
      }
      *this = std::move(local);
      return added;
    }
  }

  static exact_total load(auto& in) {
    exact_total total{decltype(exact)::load(in)};
    if constexpr (std::is_unsigned_v<number>) {
      in.require(!total.exact.total.is_negative(), "an unsigned sum is negative");
    }
    return total;
  }

 private:
  template <class Rows, class Value>
  static std::size_t add_floats(float_array_adder& adder, const Rows& rows, const Value& value) {
    if constexpr (has_key_array<Rows, Value> && ieee_float<key_t<Value, batch_row_t<Rows>>>) {
      adder.add(key_array(rows, value), rows.size());
      return rows.size();
    }
    std::size_t added = 0;
    for_each_block(rows, [&](const Rows& block, std::size_t /*offset*/) {
      number numbers[block_rows];
      std::size_t count = 0;
      for (std::size_t i = 0; i < block.size(); ++i) {
        const auto& term = project(value, read_ahead(block, i));
        if (is_present(term)) numbers[count++] = bare_number(present(term));
      }
      adder.add(numbers, count);
      added += count;
    });
    return added;
  }
};

template <class Value, class Row>
using total_t = exact_total<present_t<key_t<Value, Row>>>;

}  // namespace topn::detail::inline TOPN_TARGET
