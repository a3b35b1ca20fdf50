#pragma once

// A state owns what it keeps: borrowed text becomes std::string, wherever it stands.

#include <topn/core/traits.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class T>
struct owned {
  using type = std::conditional_t<borrowed_text<T>, std::string, T>;
};

/// The type in which a state keeps a `T`.
template <class T>
using owned_t = typename owned<std::remove_cvref_t<T>>::type;

template <class... Ts>
struct owned<std::tuple<Ts...>> {
  using type = std::tuple<owned_t<Ts>...>;
};
template <class A, class B>
struct owned<std::pair<A, B>> {
  using type = std::pair<owned_t<A>, owned_t<B>>;
};
template <class T>
struct owned<std::optional<T>> {
  using type = std::optional<owned_t<T>>;
};
template <class T>
struct owned<reversed_key<T>> {
  using type = reversed_key<owned_t<T>>;
};

template <class T>
struct plain {
  using type = T;
};

/// A key as a result shows it: owned, and without the marks of `reversed`.
template <class T>
using plain_t = typename plain<owned_t<T>>::type;

template <class... Ts>
struct plain<std::tuple<Ts...>> {
  using type = std::tuple<plain_t<Ts>...>;
};
template <class T>
struct plain<std::optional<T>> {
  using type = std::optional<plain_t<T>>;
};
template <class T>
struct plain<reversed_key<T>> : plain<T> {};

template <class T>
struct viewed {
  using type = std::conditional_t<std::same_as<T, std::string>, std::string_view, T>;
};

/// An owned type with its strings borrowed.
template <class T>
using viewed_t = typename viewed<T>::type;

template <template <class...> class Wrapper, class... Ts>
  requires tuple_like<Wrapper<Ts...>> || optional_like<Wrapper<Ts...>> ||
           reversed_like<Wrapper<Ts...>>
struct viewed<Wrapper<Ts...>> {
  using type = Wrapper<viewed_t<Ts>...>;
};

/// `value` as a `To` of the same structure: between the borrowed, owned and plain forms of a type.
/// A borrowed result points into `value`.
template <class To, class From>
constexpr To reshape(From&& value) {
  using Source = std::remove_cvref_t<From>;
  if constexpr (std::same_as<std::remove_cvref_t<To>, Source>) {
    return std::forward<From>(value);
  } else if constexpr (reversed_like<Source>) {
    return reshape<To>(std::forward<From>(value).value);
  } else if constexpr (reversed_like<To>) {
    return To{reshape<decltype(To::value)>(std::forward<From>(value))};
  } else if constexpr (tuple_like<To> && tuple_like<Source>) {
    return with_indices<std::tuple_size_v<Source>>([&](auto... i) {
      // NOLINTBEGIN(bugprone-use-after-move): each member is forwarded once.
      return To(reshape<std::tuple_element_t<i, std::remove_cv_t<To>>>(
          std::get<i>(std::forward<From>(value)))...);
      // NOLINTEND(bugprone-use-after-move)
    });
  } else if constexpr (optional_like<To> && optional_like<Source>) {
    return value ? To(reshape<typename To::value_type>(*std::forward<From>(value))) : To();
  } else if constexpr (std::is_pointer_v<To> && std::same_as<Source, std::string>) {
    return const_cast<To>(value.c_str());
  } else if constexpr (text_like<To> && text_like<Source>) {
    return To(as_text(value));
  } else {
    return static_cast<To>(std::forward<From>(value));
  }
}

/// `value` in the form that a state keeps.
template <class T>
constexpr owned_t<T> own(T&& value) {
  return reshape<owned_t<T>>(std::forward<T>(value));
}

/// `kept` as the `T` that it was made from, with no copy if the types agree.
template <class T, class Kept>
constexpr decltype(auto) borrow(const Kept& kept) {
  if constexpr (std::same_as<T, Kept>) {
    return (kept);
  } else {
    return reshape<T>(kept);
  }
}

/// Whether `Test<U>::value` holds for `T` or for any type `U` inside it. This looks into tuples,
/// optionals and containers, and into a state that names its contents as `using holds = ...`.
template <class T, template <class> class Test>
constexpr bool holds_any() {
  using U = std::remove_cvref_t<T>;
  if constexpr (Test<U>::value) {
    return true;
  } else if constexpr (requires { typename U::holds; }) {
    return holds_any<typename U::holds, Test>();
  } else if constexpr (tuple_like<U>) {
    return []<template <class...> class List, class... Ts>(List<Ts...>*) {
      return (holds_any<Ts, Test>() || ...);
    }(static_cast<U*>(nullptr));
  } else if constexpr (reversed_like<U>) {
    return holds_any<decltype(U::value), Test>();
  } else if constexpr (requires { requires !std::same_as<typename U::value_type, U>; }) {
    return holds_any<typename U::value_type, Test>();
  } else {
    return false;
  }
}

template <class Row>
constexpr bool keepable_row() {
  static_assert(std::movable<owned_t<Row>>,
                "topn: a row that is kept must be assignable; drop const from its members, or keep "
                "a pointer to it with transform");
  return true;
}

template <class T>
using is_move_only = std::negation<std::is_copy_constructible<T>>;

/// Unlike std::copy_constructible, false for a container of move-only rows.
template <class T>
concept deep_copyable = !holds_any<T, is_move_only>();

}  // namespace topn::detail::inline TOPN_TARGET
