#pragma once

// Which of two keys ranks first.

#include <topn/core/keys.hpp>
#include <topn/core/number.hpp>

namespace topn {

/// Anything that can be a comparator. It is checked against the key type once that is known.
template <class Comp>
concept comparator = projection<Comp> && !std::is_member_object_pointer_v<Comp>;

namespace detail::inline TOPN_TARGET {

template <class K>
concept has_parts = reversed_like<K> || text_like<K> || optional_like<K> || tuple_like<K>;

template <direction Best, class A, class B>
TOPN_INLINE constexpr bool ranks_before(const A& a, const B& b);

/// Negative if `a` ranks before `b` in the default order, positive if after, zero for a tie. The
/// two may be the borrowed and the owned form of one type.
template <direction Best, class A, class B>
TOPN_INLINE constexpr int rank_order(const A& a, const B& b) {
  if constexpr (reversed_like<A>) {
    return rank_order<opposite(Best)>(a.value, b.value);
  } else if constexpr (text_like<A>) {
    return Best == direction::least ? as_text(a).compare(as_text(b))
                                    : as_text(b).compare(as_text(a));
  } else if constexpr (optional_like<A>) {
    return a && b ? rank_order<Best>(*a, *b) : int{b.has_value()} - int{a.has_value()};
  } else if constexpr (tuple_like<A>) {
    return with_indices<std::tuple_size_v<A>>([&](auto... i) {
      int order = 0;
      (void)(((order = rank_order<Best>(std::get<i>(a), std::get<i>(b))) != 0) || ...);
      return order;
    });
  } else {
    return ranks_before<Best>(a, b) ? -1 : int{ranks_before<Best>(b, a)};
  }
}

/// A call of its own, as the code for many parts is too long to force inline.
template <direction Best, class A, class B>
constexpr bool parts_before(const A& a, const B& b) {
  return rank_order<Best>(a, b) < 0;
}

/// Apart from the direction, so that `minmax` reports it once.
template <class Key>
constexpr bool has_no_order() {
  static_assert(always_false<Key>,
                "topn: the key has no order; give it operator<, or pass a key or a comparator");
  return false;
}

/// Whether `a` ranks strictly before `b` in the default order, where NaN and empty optionals are
/// last in both directions.
template <direction Best, class A, class B>
TOPN_INLINE constexpr bool ranks_before(const A& a, const B& b) {
  if constexpr (has_parts<A>) {
    return parts_before<Best>(a, b);
  } else if constexpr (number_like<A> && ieee_float<bare_number_t<A>>) {
    return ordinal<Best>(a) > ordinal<Best>(b);
  } else if constexpr (requires { static_cast<bool>(a < b); }) {
    if (is_nan(a) || is_nan(b)) return !is_nan(a);
    return static_cast<bool>(Best == direction::least ? a < b : b < a);
  } else {
    return has_no_order<A>();
  }
}

/// `std::less<E>` for an enum may be the user's own specialisation.
template <class Comp, template <class> class Standard>
inline constexpr bool is_standard_instance = false;
template <template <class> class Standard, class T>
inline constexpr bool is_standard_instance<Standard<T>, Standard> = !std::is_enum_v<T>;

template <class Comp>
concept standard_less =
    is_standard_instance<Comp, std::less> || std::same_as<Comp, std::ranges::less>;

template <class Comp>
concept standard_greater =
    is_standard_instance<Comp, std::greater> || std::same_as<Comp, std::ranges::greater>;

/// Whether `Comp` is called on keys of type `K`. A standard comparator is replaced by the library's
/// own order, except on a type of the user's, where it may mean something else.
template <class Comp, class K>
concept calls_comparator = !(standard_less<Comp> || standard_greater<Comp>) ||
                           (!number_like<K> && !std::floating_point<K> && !has_parts<K> &&
                            std::predicate<const Comp&, const K&, const K&>);

/// A key, a comparator and a direction: all that decides which of two rows is better.
template <direction Best, class Key, class Comp>
struct ranking {
  /// Whether the library's own order applies to the keys that it knows.
  static constexpr bool is_standard = standard_less<Comp> || standard_greater<Comp>;
  /// The best end of that order.
  static constexpr direction best = standard_greater<Comp> ? opposite(Best) : Best;

  [[no_unique_address]] Key key;
  [[no_unique_address]] Comp comp;

  /// The key of a `Row` in any of its forms. A row whose key is not `is_present` is skipped.
  template <class Row>
  TOPN_INLINE constexpr decltype(auto) key_of(const auto& row) const {
    return project_as<Row>(key, row);
  }

  /// Whether the present key `a` of a `Row` is strictly better than `b`.
  template <class Row>
  TOPN_INLINE constexpr bool before(const auto& a, const auto& b) const {
    if constexpr (!calls_comparator<Comp, present_t<key_t<Key, Row>>>) {
      return ranks_before<best>(present(a), present(b));
    } else if constexpr (Best == direction::least) {
      return less<key_t<Key, Row>>(a, b);
    } else {
      return less<key_t<Key, Row>>(b, a);
    }
  }

 private:
  template <class K>
  constexpr bool less(const auto& a, const auto& b) const {
    using Value = present_t<K>;
    if constexpr (std::predicate<const Comp&, const Value&, const Value&>) {
      return std::invoke(comp, borrow<Value>(present(a)), borrow<Value>(present(b)));
    } else {
      static_assert(always_false<K>,
                    "topn: the comparator can't be called on two const keys; the arguments are the "
                    "key, then a comparator of keys");
      return false;
    }
  }
};

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
