#pragma once

// An aggregation is inert if it runs none of the user's code and reads only numbers that lie in the
// row itself. Nobody can then tell whether it was given a row at once or a copy a little later. It
// says so with `template <class Row> static constexpr bool is_inert`.

#include <topn/core/order.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Key, class Row>
inline constexpr bool is_inert_key = false;

template <class Row>
inline constexpr bool is_inert_key<std::identity, Row> = number_like<present_t<Row>>;

template <std::size_t I, tuple_like Row>
  requires(I < std::tuple_size_v<Row>)
inline constexpr bool is_inert_key<element_t<I>, Row> =
    is_inert_key<std::identity, std::tuple_element_t<I, Row>>;

template <class Member, class Class, std::derived_from<Class> Row>
  requires std::is_object_v<Member>
inline constexpr bool is_inert_key<Member Class::*, Row> = is_inert_key<std::identity, Member>;

template <class... Keys, class Row>
inline constexpr bool is_inert_key<by_t<Keys...>, Row> = (is_inert_key<Keys, Row> && ...);

template <class Key, class Row>
inline constexpr bool is_inert_key<reversed_t<Key>, Row> = is_inert_key<Key, Row>;

template <class Ranking, class Row>
concept inert_ranking = Ranking::is_standard && is_inert_key<decltype(Ranking::key), Row>;

template <class Agg, class Row>
concept inert = Agg::template is_inert<Row>;

/// One that is much faster on batches says so likewise, with `prefers_batches`.
template <class Agg, class Row>
concept batch_minded = Agg::template prefers_batches<Row>;

}  // namespace topn::detail::inline TOPN_TARGET
