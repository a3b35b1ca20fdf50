#pragma once

// Accumulators of `top` and `bottom` that are easy to name.

#include <topn/aggregations/top.hpp>
#include <topn/core/accumulator.hpp>

namespace topn {

/// A member pointer or a function as a type, so that it needs no constructor argument.
template <auto Key>
struct constant_key {
  static constexpr bool has_fixed_signature = detail::fixed_signature<decltype(Key)>;

  template <class Row>
    requires std::invocable<decltype(Key), const Row&>
  constexpr decltype(auto) operator()(const Row& row) const {
    return std::invoke(Key, row);
  }
};

/// An empty callable is its own type already, and the vector paths know some by that type.
template <auto Key>
using constant_key_t = std::conditional_t<std::is_empty_v<decltype(Key)>,
                                          std::remove_const_t<decltype(Key)>, constant_key<Key>>;

/// The accumulator of `top(k, Key, Comp{})`, built from k: `top_k<Order, &Order::fee> dearest{20}`.
template <class Row, auto Key = std::identity{}, comparator Comp = std::less<>>
using top_k = accumulator<Row, top_t<detail::direction::greatest, constant_key_t<Key>, Comp>>;

/// The accumulator of `bottom(k, Key, Comp{})`, built from k.
template <class Row, auto Key = std::identity{}, comparator Comp = std::less<>>
using bottom_k = accumulator<Row, top_t<detail::direction::least, constant_key_t<Key>, Comp>>;

}  // namespace topn
