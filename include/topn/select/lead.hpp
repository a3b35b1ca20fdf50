#pragma once

// Most comparisons of keys are settled by one number: the key itself, a tuple's first member, or
// the first eight bytes of a text. That number is the key's lead.

#include <topn/core/batch.hpp>
#include <topn/core/order.hpp>
#include <topn/select/gate.hpp>
#include <topn/select/text.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// One type for each representation, so that `long`, `long long` and enums share their kernels.
template <class T>
using lane_t = std::conditional_t<
    ieee_float<T>, T,
    std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits_t<T>>, bits_t<T>>>;

/// A key with a better lead is better. If `Exact`, keys with equal leads also tie.
template <direction Best, class Number, bool Exact>
struct lead {
  using number = Number;
  static constexpr direction best = Best;
  static constexpr bool is_exact = Exact;

  Number value;

  [[nodiscard]] TOPN_INLINE std::uint64_t rank() const noexcept { return ordinal<Best>(value); }
  [[nodiscard]] TOPN_INLINE lead<Best, Number, false> inexact() const noexcept { return {value}; }

  /// `entry.passes(value)`, for a gate from `above`. An integer needs only one of its ends.
  [[nodiscard]] TOPN_INLINE bool passes(const gate& entry) const noexcept {
    if constexpr (ieee_float<Number>) {
      return entry.passes(value);
    } else {
      const Number end = number_with<Best, Number>(static_cast<bits_t<Number>>(~entry.span));
      return Best == direction::greatest ? value >= end : value <= end;
    }
  }

  /// Passes the lead of every key that beats one whose lead has the rank `bar`, or ties with it if
  /// `inclusive`.
  TOPN_INLINE static gate above(std::uint64_t bar, bool inclusive) noexcept {
    return gate_above<Best, Number>(bar, inclusive || !Exact);
  }
};

/// The lead of a key of which nothing is known.
using no_lead = lead<direction::greatest, std::uint8_t, false>;

/// The lead of a key in the library's own order.
template <direction Best, class Key>
TOPN_INLINE auto standard_lead(const Key& key) noexcept {
  if constexpr (number_like<Key>) {
    using Number = lane_t<bare_number_t<Key>>;
    return lead<Best, Number, true>{std::bit_cast<Number>(bare_number(key))};
  } else if constexpr (reversed_like<Key>) {
    return standard_lead<opposite(Best)>(key.value);
  } else if constexpr (text_like<Key>) {
    return lead<Best, std::uint64_t, false>{text_word(as_text(key), 0)};
  } else if constexpr (optional_like<Key>) {
    return lead<direction::greatest, std::uint64_t, false>{key ? standard_lead<Best>(*key).rank()
                                                               : 0};
  } else if constexpr (requires { requires tuple_like<Key> && std::tuple_size<Key>::value != 0; }) {
    return standard_lead<Best>(std::get<0>(key)).inexact();
  } else {
    return no_lead{};
  }
}

/// The lead of a present key under `Ranking`.
template <class Ranking, class Key>
TOPN_INLINE auto lead_of([[maybe_unused]] const Key& key) noexcept {
  if constexpr (Ranking::is_standard) {
    return standard_lead<Ranking::best>(present(key));
  } else {
    return no_lead{};
  }
}

/// Passes the lead of every row that beats `row`, or ties with it if `inclusive`.
template <class Row, class Ranking>
TOPN_INLINE gate gate_for(const Ranking& ranking, const auto& row, bool inclusive) {
  const auto first = lead_of<Ranking>(ranking.template key_of<Row>(row));
  return first.above(first.rank(), inclusive);
}

/// The key of a `Row` under `Ranking`, and its lead.
template <class Ranking, class Row>
using ranking_key_t = key_t<decltype(Ranking::key), Row>;

template <class Ranking, class Row>
using lead_t = decltype(lead_of<Ranking>(std::declval<const ranking_key_t<Ranking, Row>&>()));

/// Every `Row` has a key, and it is one number in the library's own order.
template <class Ranking, class Row>
concept ranks_by_number =
    lead_t<Ranking, Row>::is_exact && !optional_like<ranking_key_t<Ranking, Row>>;

/// The key without any `reversed` around it, which changes the direction but not the numbers.
template <class Key>
TOPN_INLINE const auto& unreversed(const Key& key) noexcept {
  if constexpr (instance_of<Key, reversed_t>) {
    return unreversed(key.key);
  } else {
    return key;
  }
}

/// The keys of a batch are numbers that lie in an array.
template <class Ranking, class Row, class Rows>
concept ranks_by_array =
    ranks_by_number<Ranking, Row> && requires(const Ranking& ranking, const Rows& rows) {
      key_array(rows, unreversed(ranking.key));
    };

/// The keys of `Row` are text in the library's own order.
template <class Ranking, class Row>
concept ranks_by_text = Ranking::is_standard && text_like<present_t<ranking_key_t<Ranking, Row>>>;

/// Whether the present key `a` is strictly better than `b`.
template <class Row, class Ranking>
TOPN_INLINE bool key_before(const Ranking& ranking, const auto& a, const auto& b) {
  if constexpr (!ranks_by_text<Ranking, Row>) {
    return ranking.template before<Row>(a, b);
  } else if constexpr (Ranking::best == direction::least) {
    return text_less(as_text(present(a)), as_text(present(b)));
  } else {
    return text_less(as_text(present(b)), as_text(present(a)));
  }
}

/// Whether the present key `key` beats `bar`, or ties with it if `inclusive`.
template <class Row, class Ranking>
TOPN_INLINE bool clears(const Ranking& ranking, const auto& key, const auto& bar, bool inclusive) {
  return inclusive ? !key_before<Row>(ranking, bar, key) : key_before<Row>(ranking, key, bar);
}

/// Whether the row `a` is strictly better than `b`. Both must have a key.
template <class Row, class Ranking>
TOPN_INLINE bool row_before(const Ranking& ranking, const auto& a, const auto& b) {
  return key_before<Row>(ranking, ranking.template key_of<Row>(a), ranking.template key_of<Row>(b));
}

}  // namespace topn::detail::inline TOPN_TARGET
