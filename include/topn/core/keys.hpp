#pragma once

// Projections: how a row gives a key or a value.

#include <topn/core/ownership.hpp>

#include <functional>

namespace topn {

/// Anything that can be a key: a member pointer or a callable. It is checked against the row type
/// when the aggregation first meets one.
template <class Key>
concept projection =
    std::copy_constructible<Key> && (std::is_member_pointer_v<Key> || std::is_class_v<Key> ||
                                     std::is_function_v<std::remove_pointer_t<Key>>);

namespace detail::inline TOPN_TARGET {

/// A tuple that refers to its members, as a row of `zip` does.
template <class Row>
inline constexpr bool is_proxy = false;
template <class... Ts>
inline constexpr bool is_proxy<std::tuple<Ts...>> = (std::is_reference_v<Ts> || ...);

/// A tuple of references, as `by` and std::tie give, stands for the row of their values.
template <class T>
struct row_of {
  using type = T;
};
template <class... Ts>
struct row_of<std::tuple<Ts...>> {
  using type = std::tuple<std::remove_cvref_t<Ts>...>;
};

/// A callable that names its parameter's type, and so converts a stand-in to a temporary row.
template <class Key>
concept fixed_signature =
    std::is_pointer_v<Key> || requires { &Key::operator(); } || Key::has_fixed_signature;

/// One of the library's projections that only picks rows apart, and so works on any form of a row.
template <class Key>
concept structural = std::same_as<Key, std::identity> || Key::is_structural;

template <class Key, class Row>
constexpr void check_projection() {
  static_assert(
      std::invocable<const Key&, const Row&> || !std::invocable<const Key&, const Row&, const Row&>,
      "topn: a comparator stands in the key's place; put a key, or {}, before it");
  static_assert(
      std::invocable<const Key&, const Row&> || std::invocable<const Key&, const Row&, const Row&>,
      "topn: the key can't be called on a const row; pass a member pointer of the row type, or a "
      "callable that takes const Row&");
}

/// The key of `row`. The result stays valid while the data behind the row does, even if `row`
/// itself is a temporary proxy.
template <class Key, class Row>
TOPN_INLINE constexpr decltype(auto) project(const Key& key, const Row& row) {
  if constexpr (!std::invocable<const Key&, const Row&>) {
    check_projection<Key, Row>();
    return 0;  // Any valid key, so that the message above is the only one.
  } else {
    using Result = std::remove_cvref_t<std::invoke_result_t<const Key&, const Row&>>;
    if constexpr (is_proxy<Row> && fixed_signature<Key>) {
      using Whole = typename row_of<Row>::type;
      return owned_t<Result>(own(key(std::conditional_t<deep_copyable<Whole>, Whole, Row>(row))));
    } else if constexpr (std::is_array_v<Result> &&
                         std::same_as<std::remove_extent_t<Result>, char>) {
      const std::string_view field(std::invoke(key, row), sizeof(Result));
      return field.substr(0, field.find('\0'));
    } else if constexpr (instance_of<Result, std::reference_wrapper> &&
                         !std::same_as<Key, std::identity>) {
      return std::as_const(std::invoke(key, row).get());
    } else if constexpr (scalar_like<Result> || is_proxy<Result>) {
      return static_cast<Result>(std::invoke(key, row));
    } else {
      return std::invoke(key, row);
    }
  }
}

/// What `project` returns, references included.
template <class Key, class Row>
using projected_t = decltype(project(std::declval<const Key&>(), std::declval<const Row&>()));

template <class Key, class Row>
using key_t = std::remove_cvref_t<projected_t<Key, Row>>;

template <class Key, class Row>
concept picks_second = instance_of<Row, std::pair> && std::same_as<Key, decltype(&Row::second)> &&
                       !std::same_as<Key, decltype(&Row::first)>;

/// The key of a `Row`, given as itself, as a proxy or in the owned form that a state keeps. The
/// key may likewise come in its owned form.
template <class Row, class Key, class Given>
TOPN_INLINE constexpr decltype(auto) project_as(const Key& key, const Given& row) {
  // A const std::vector<bool> of libc++ gives a stand-in, which has to become a bool first.
  if constexpr (std::same_as<Row, Given> || is_proxy<Given> ||
                (structural<Key> && !std::same_as<Row, bool>)) {
    return project(key, row);
  } else if constexpr (picks_second<Key, Row>) {
    return project(&Given::second, row);  // A map's value, without a copy of its key.
  } else if constexpr (std::is_trivially_destructible_v<Row> && scalar_like<key_t<Key, Row>>) {
    return project(key, reshape<Row>(row));
  } else {
    return own(project(key, reshape<Row>(row)));
  }
}

}  // namespace detail::inline TOPN_TARGET

/// The type of `element<I>`.
template <std::size_t I>
struct element_t {
  static constexpr bool is_structural = true;

  template <class Row>
    requires(I < std::tuple_size<Row>::value)
  constexpr const auto& operator()(const Row& row) const noexcept {
    using std::get;
    return get<I>(row);
  }
};

/// Projects the I-th member of a tuple or pair.
template <std::size_t I>
inline constexpr element_t<I> element{};

/// The type of `by(keys...)`.
template <projection... Keys>
struct by_t {
  static constexpr bool is_structural = (detail::structural<Keys> && ...);
  std::tuple<Keys...> keys;

  template <class Row>
  TOPN_INLINE constexpr auto operator()(const Row& row) const {
    return detail::with_indices<sizeof...(Keys)>([&](auto... i) TOPN_INLINE_LAMBDA {
      return std::tuple<detail::projected_t<Keys, Row>...>(
          detail::project(std::get<i>(keys), row)...);
    });
  }
};

/// Several keys as one, for ranking (the first key decides, then the next) or for grouping.
template <projection... Keys>
  requires(sizeof...(Keys) > 0)
[[nodiscard]] constexpr by_t<Keys...> by(Keys... keys) {
  return {{std::move(keys)...}};
}

/// The type of `reversed(key)`.
template <projection Key>
struct reversed_t {
  static constexpr bool is_structural = detail::structural<Key>;
  Key key;

  template <class Row>
  TOPN_INLINE constexpr auto operator()(const Row& row) const {
    using Value = detail::key_t<Key, Row>;
    if constexpr (detail::optional_like<Value>) {
      // The optional stays outermost, so that an empty key is still skipped.
      using Result = std::optional<reversed_key<typename Value::value_type>>;
      return detail::reshape<Result>(detail::project(key, row));
    } else {
      return reversed_key<detail::projected_t<Key, Row>>{detail::project(key, row)};
    }
  }
};

namespace detail::inline TOPN_TARGET {

/// Whether a projection dereferences a row that is a pointer or an optional.
template <class Key>
inline constexpr bool follows_pointer = std::is_member_pointer_v<Key>;
template <class... Keys>
inline constexpr bool follows_pointer<by_t<Keys...>> = (follows_pointer<Keys> || ...);
template <class Key>
inline constexpr bool follows_pointer<reversed_t<Key>> = follows_pointer<Key>;

}  // namespace detail::inline TOPN_TARGET

/// The key in the opposite direction. NaN and empty optionals still rank last.
template <projection Key = std::identity>
[[nodiscard]] constexpr reversed_t<Key> reversed(Key key = {}) {
  return {std::move(key)};
}

}  // namespace topn
