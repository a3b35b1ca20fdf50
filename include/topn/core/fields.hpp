#pragma once

// The fields of a plain struct, found without any help from its author: initialisers count them,
// and a structured binding names them.

#include <topn/core/traits.hpp>

// C++20 can expand neither a pack of `{}` nor a pack of bindings. TOPN_UP_TO_64(CASE, ITEM) writes
// CASE(n, a list of n ITEMs) for each n from 1 to 64, by doubling.
// clang-format off
#define TOPN_LIST_2(I, p) I(p##0), I(p##1)
#define TOPN_LIST_4(I, p) TOPN_LIST_2(I, p##0), TOPN_LIST_2(I, p##1)
#define TOPN_LIST_8(I, p) TOPN_LIST_4(I, p##0), TOPN_LIST_4(I, p##1)
#define TOPN_LIST_16(I, p) TOPN_LIST_8(I, p##0), TOPN_LIST_8(I, p##1)
#define TOPN_LIST_32(I, p) TOPN_LIST_16(I, p##0), TOPN_LIST_16(I, p##1)
#define TOPN_CASES_2(C, I, n, ...) C(n, __VA_ARGS__) C(n + 1, __VA_ARGS__, I(b))
#define TOPN_CASES_4(C, I, n, ...) \
  TOPN_CASES_2(C, I, n, __VA_ARGS__) TOPN_CASES_2(C, I, n + 2, __VA_ARGS__, TOPN_LIST_2(I, c))
#define TOPN_CASES_8(C, I, n, ...) \
  TOPN_CASES_4(C, I, n, __VA_ARGS__) TOPN_CASES_4(C, I, n + 4, __VA_ARGS__, TOPN_LIST_4(I, d))
#define TOPN_CASES_16(C, I, n, ...) \
  TOPN_CASES_8(C, I, n, __VA_ARGS__) TOPN_CASES_8(C, I, n + 8, __VA_ARGS__, TOPN_LIST_8(I, e))
#define TOPN_CASES_32(C, I, n, ...) \
  TOPN_CASES_16(C, I, n, __VA_ARGS__) TOPN_CASES_16(C, I, n + 16, __VA_ARGS__, TOPN_LIST_16(I, g))
#define TOPN_UP_TO_64(C, I) \
  TOPN_CASES_32(C, I, 1, I(a)) TOPN_CASES_32(C, I, 33, I(a), TOPN_LIST_32(I, h))
// clang-format on

namespace topn::detail::inline TOPN_TARGET {

inline constexpr std::size_t max_fields = 64;

/// Initialises a field of any type.
template <std::size_t>
struct any_field {
  template <class Field>
  operator Field() const;
};

/// Initialises only a base class of `T`.
template <class T>
struct any_base {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const;
};

/// Counts by values of any type. That needs no default constructors, but would take each element
/// of a C array for a field. More than `max_fields` if there is no such count.
template <class T, std::size_t... I>
constexpr std::size_t count_by_values() {
  if constexpr (sizeof...(I) > max_fields) {
    return sizeof...(I);
  } else if constexpr (
      requires { T{any_field<I>{}...}; } && !requires { T{any_field<I>{}..., any_field<0>{}}; }) {
    return sizeof...(I);
  } else {
    return count_by_values<T, I..., sizeof...(I)>();
  }
}

/// Counts by empty braces, each of which takes one whole field, be it a C array.
template <class T>
constexpr std::size_t count_fields() {
  // clang-format off
#define TOPN_BRACES(name) {}
#define TOPN_CASE(n, ...)                                                         \
  if constexpr (requires { T{__VA_ARGS__}; } && !requires { T{__VA_ARGS__, {}}; } && \
                !requires { T{__VA_ARGS__, any_field<0>{}}; }) return n; else
  TOPN_UP_TO_64(TOPN_CASE, TOPN_BRACES) return count_by_values<T>();
#undef TOPN_CASE
#undef TOPN_BRACES
  // clang-format on
}

template <class T>
inline constexpr std::size_t field_count = count_fields<std::remove_cvref_t<T>>();

/// An aggregate with no base class and at most `max_fields` fields. A std::array is not one.
template <class T>
concept plain_struct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !requires { std::tuple_size<T>::value; } &&
    !requires { T{any_base<T>{}, any_field<0>{}}; } && !requires { T{any_base<T>{}}; } &&
    field_count<T> <= max_fields;

/// Calls `f` with the fields of `value`, in order.
template <class T, class F>
TOPN_INLINE constexpr decltype(auto) with_fields([[maybe_unused]] T& value, F&& f) {
  // clang-format off
#define TOPN_NAME(name) name
#define TOPN_CASE(n, ...) \
  if constexpr (field_count<T> == (n)) { auto& [__VA_ARGS__] = value; return f(__VA_ARGS__); } else
  TOPN_UP_TO_64(TOPN_CASE, TOPN_NAME) return f();
#undef TOPN_CASE
#undef TOPN_NAME
  // clang-format on
}

/// The fields of `value` as a tuple of references. Bit-fields have none: use `with_fields`.
template <class T>
  requires plain_struct<std::remove_const_t<T>>
TOPN_INLINE constexpr auto fields_of(T& value) noexcept {
  return with_fields(value, [](auto&... field) { return std::tie(field...); });
}

struct list_types {
  template <class... Fields>
  std::type_identity<std::tuple<Fields...>> operator()(const Fields&... /*fields*/) const {
    return {};
  }
};

/// The types of a plain struct's fields, as the arguments of a std::tuple.
template <plain_struct T>
using field_types_t = typename decltype(with_fields(std::declval<const T&>(), list_types{}))::type;

}  // namespace topn::detail::inline TOPN_TARGET

#undef TOPN_LIST_2
#undef TOPN_LIST_4
#undef TOPN_LIST_8
#undef TOPN_LIST_16
#undef TOPN_LIST_32
#undef TOPN_CASES_2
#undef TOPN_CASES_4
#undef TOPN_CASES_8
#undef TOPN_CASES_16
#undef TOPN_CASES_32
#undef TOPN_UP_TO_64
