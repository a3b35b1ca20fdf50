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
        added += for_each_term(part, value, [&](number term) TOPN_INLINE_LAMBDA { total += term; });
        exact.add(total);
      };
      for_each_block(rows, add_narrow, std::size_t{1} << 31);  // Too few to overflow 64 bits.
      return added;
    } else {
      auto local = std::move(exact);
      const std::size_t added =
          for_each_term(rows, value, [&](number term) TOPN_INLINE_LAMBDA { local.add(term); });
      exact = std::move(local);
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
  /// Calls `f(number)` for each row that has a value, and returns how many do.
  TOPN_INLINE static std::size_t for_each_term(const auto rows, const auto& value, const auto& f) {
    const held_t<std::remove_cvref_t<decltype(value)>> own_value = value;
    std::size_t absent = 0;
    unrolled(rows.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const auto& term = project(own_value, read_ahead(rows, i));
      if (!is_present(term)) {
        ++absent;
      } else if constexpr (summable<T>) {
        f(bare_number(present(term)));
      }
    });
    return rows.size() - absent;
  }

  template <class Rows, class Value>
  static std::size_t add_floats(float_array_adder& adder, const Rows& rows, const Value& value) {
    if constexpr (has_key_array<Rows, Value> && ieee_float<key_t<Value, batch_row_t<Rows>>>) {
      adder.add(key_array(rows, value), rows.size());
      return rows.size();
    }
    std::size_t added = 0;
    for_each_block(rows, [&](const Rows& block, std::size_t /*offset*/) {
      number numbers[block_rows];
      number* end = numbers;
      const std::size_t count =
          for_each_term(block, value, [&](number term) TOPN_INLINE_LAMBDA { *end++ = term; });
      adder.add(numbers, count);
      added += count;
    });
    return added;
  }
};

template <class Value, class Row>
using total_t = exact_total<present_t<key_t<Value, Row>>>;

/// The base of an aggregation that totals `value`.
template <class Value>
struct totalling {
  [[no_unique_address]] Value value;

  template <class Row>
  static constexpr bool is_inert = is_inert_key<Value, Row>;
  template <class Row>
  static constexpr bool prefers_batches = total_t<Value, Row>::is_floating;
};

}  // namespace topn::detail::inline TOPN_TARGET
