#pragma once

// An aggregation describes itself by calling three members of a `shape` that it is given:
//
//   shape.kind("top")          what it is, and each choice made at compile time
//   shape.parameter(k)         each number that two merged states must share
//   shape.template type<T>()   each type that its state stores
//
// A combinator then describes the aggregations inside it. Merging compares the parameters; an
// encoded state carries all three.

#include <topn/core/aggregation.hpp>

#include <cstdint>
#include <string>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Agg, class Shape>
void describe(const Agg& agg, Shape& shape) {
  if constexpr (requires { agg.template describe<Row>(shape); }) {
    agg.template describe<Row>(shape);
  } else {
    shape.kind("custom");
    shape.template type<state_t<Agg, Row>>();
  }
}

/// A shape that hands each parameter to `f` and ignores the rest.
template <class F>
struct parameter_visitor {
  F parameter;

  void kind(std::string_view /*name*/) const {}
  template <class T>
  void type() const {}
};

template <class Row, class Agg, class F>
void for_each_parameter(const Agg& agg, F f) {
  parameter_visitor<F> shape{f};
  describe<Row>(agg, shape);
}

TOPN_COLD inline void fail_unlike(std::uint64_t ours, std::uint64_t theirs) {
  fail<merge_error>("can't merge states whose k or capacity differs: " + std::to_string(ours) +
                    " and " + std::to_string(theirs));
}

/// Throws `merge_error` unless states of `a` and `b` can merge. Aggregations have only a few
/// parameters, so walking `b` once for each of them is cheaper than storing them.
template <class Row, class Agg>
void check_alike(const Agg& a, const Agg& b) {
  std::size_t wanted = 0;
  for_each_parameter<Row>(a, [&](std::uint64_t ours) {
    std::size_t position = 0;
    for_each_parameter<Row>(b, [&](std::uint64_t theirs) {
      if (position++ == wanted && ours != theirs) fail_unlike(ours, theirs);
    });
    ++wanted;
  });
}

/// Without std::string, whose members would be compiled into every file that has a k.
[[noreturn]] TOPN_COLD inline void fail_negative(const char* name, long long count) {
  char message[96];
  std::snprintf(message, sizeof message, "%s can't be negative: %lld", name, count);
  fail<error, const char*>(message);
}

/// A count that a user gave in any integer type, such as k. Throws if it is negative.
template <class Count>
constexpr std::size_t checked_count(Count count, const char* name) {
  if constexpr (!std::integral<Count> || std::same_as<Count, bool>) {
    static_assert(always_false<Count>, "topn: a count such as k must be an integer");
    return 0;
  } else {
    if constexpr (std::is_signed_v<Count>) {
      if (count < 0) fail_negative(name, static_cast<long long>(count));
    }
    return static_cast<std::size_t>(
        (std::min<std::uintmax_t>)(static_cast<std::uintmax_t>(count), SIZE_MAX));
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
