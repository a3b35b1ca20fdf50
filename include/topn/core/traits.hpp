#pragma once

// The kinds of value that rows and keys are made of.

#include <topn/core/config.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace topn {

/// What `reversed(key)` gives: a key that ranks in the opposite direction.
template <class T>
struct reversed_key {
  T value;

  friend constexpr bool operator==(const reversed_key& a, const reversed_key& b) {
    return a.value == b.value;
  }
  friend constexpr bool operator<(const reversed_key& a, const reversed_key& b) {
    return b.value < a.value;
  }
};

namespace detail::inline TOPN_TARGET {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Ts>
inline constexpr bool is_instance<Template<Ts...>, Template> = true;

template <class T, template <class...> class Template>
concept instance_of = is_instance<std::remove_cvref_t<T>, Template>;

template <class T>
concept optional_like = instance_of<T, std::optional>;

template <class T>
concept tuple_like = instance_of<T, std::tuple> || instance_of<T, std::pair>;

template <class T>
concept reversed_like = instance_of<T, reversed_key>;

/// Text that some other object owns.
template <class T>
concept borrowed_text = std::same_as<std::remove_cvref_t<T>, std::string_view> ||
                        std::same_as<std::remove_cvref_t<T>, const char*> ||
                        std::same_as<std::remove_cvref_t<T>, char*>;

template <class T>
concept text_like = borrowed_text<T> || std::same_as<std::remove_cvref_t<T>, std::string>;

/// A std::chrono duration, known by its members so that <chrono> need not be included.
template <class T>
concept duration_like = requires(const T& span) {
  typename T::period;
  { span.count() } -> std::same_as<typename T::rep>;
};

template <class T>
concept time_point_like = requires(const T& time) {
  typename T::clock;
  { time.time_since_epoch() } -> duration_like;
};

/// Small enough that a copy costs no more than a reference.
template <class T>
concept scalar_like = std::is_scalar_v<T> || duration_like<T> || time_point_like<T> ||
                      std::same_as<T, std::string_view>;

/// The content of any text. A null pointer is empty.
template <text_like T>
constexpr std::string_view as_text(const T& text) noexcept {
  if constexpr (std::is_pointer_v<T>) {
    return text ? std::string_view(text) : std::string_view();
  } else {
    return text;
  }
}

/// False only for an empty optional: the value that aggregations skip.
template <class T>
constexpr bool is_present(const T& value) noexcept {
  if constexpr (optional_like<T>) {
    return value.has_value();
  } else {
    return true;
  }
}

/// What an optional holds, or any other value itself.
template <class T>
constexpr const auto& present(const T& value) noexcept {
  if constexpr (optional_like<T>) {
    return *value;
  } else {
    return value;
  }
}

template <class T>
using present_t = std::remove_cvref_t<decltype(present(std::declval<const T&>()))>;

/// Calls `f(index...)` with each index below `N` as a std::integral_constant.
template <std::size_t N, class F>
TOPN_INLINE constexpr decltype(auto) with_indices(F&& f) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) TOPN_INLINE_LAMBDA -> decltype(auto) {
    return f(std::integral_constant<std::size_t, I>{}...);
  }(std::make_index_sequence<N>{});
}

template <class...>
inline constexpr bool always_false = false;

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
