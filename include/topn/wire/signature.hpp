#pragma once

// An aggregation's shape as text that is the same from every compiler (docs/format.md).

#include <topn/core/codec.hpp>
#include <topn/core/shape.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Number>
void append_number_name(std::string& text) {
  if constexpr (std::same_as<Number, bool>) {
    text += "bool";
  } else if constexpr (std::same_as<Number, char>) {
    text += "char";  // Signed on some processors only.
  } else {
    const bool is_signed = std::is_signed_v<Number> && !std::same_as<Number, wchar_t>;
    text += ieee_float<Number> ? 'f' : is_signed ? 'i' : 'u';
    text += std::to_string(8 * sizeof(Number));
  }
}

/// Appends the name of `T`'s layout. A recursive type is named `self` within itself.
template <class T, class... Enclosing>
void append_type_name(std::string& text) {
  const auto append = [&]<class Inner>(const char* before, std::type_identity<Inner>,
                                       const std::string& after) {
    text += before;
    append_type_name<std::remove_cvref_t<Inner>, T, Enclosing...>(text);
    text += after;
  };
  const auto append_members = [&]<template <class...> class List, class... Ts>(List<Ts...>*) {
    text += '(';
    (append("", std::type_identity<Ts>{}, ","), ...);
    if (sizeof...(Ts) > 0) text.pop_back();
    text += ')';
  };
  if constexpr ((std::same_as<T, Enclosing> || ...)) {
    text += "self";
  } else if constexpr (!requires { codec<T>::built_in; }) {
    text += "custom:";
    if constexpr (requires { codec<T>::name; }) text += codec<T>::name;
  } else if constexpr (constexpr layout form = codec<T>::built_in; form == layout::number) {
    append_number_name<T>(text);
  } else if constexpr (std::is_enum_v<T>) {
    // The compiler chooses whether an enum without a fixed type is signed.
    text.append("enum").append(std::to_string(8 * sizeof(T)));
  } else if constexpr (form == layout::wrapped_number) {
    append(duration_like<T> ? "duration<" : "time<", std::type_identity<typename T::rep>{},
           ',' + std::to_string(T::period::num) + '/' + std::to_string(T::period::den) + '>');
  } else if constexpr (form == layout::text) {
    text += "text";
  } else if constexpr (form == layout::optional) {
    append("optional<", std::type_identity<typename T::value_type>{}, ">");
  } else if constexpr (std::is_array_v<T>) {
    append("array<", std::type_identity<item_t<T>>{}, ',' + std::to_string(std::extent_v<T>) + '>');
  } else if constexpr (form == layout::array) {
    append("array<", std::type_identity<item_t<T>>{},
           ',' + std::to_string(std::tuple_size_v<T>) + '>');
  } else if constexpr (form == layout::tuple) {
    append_members(static_cast<T*>(nullptr));
  } else if constexpr (form == layout::fields) {
    if (reversed_like<T>) text += "reversed";
    append_members(static_cast<field_types_t<T>*>(nullptr));
  } else if constexpr (form == layout::container) {
    append("list<", std::type_identity<item_t<T>>{}, ">");
  }
}

/// The three strands of a shape, kept apart so that an error can say which one differs. Each entry
/// ends with a semicolon.
struct signature {
  std::string kinds;
  std::string parameters;
  std::string types;

  void kind(std::string_view name) { kinds.append(name) += ';'; }
  void parameter(std::uint64_t value) { parameters.append(std::to_string(value)) += ';'; }
  template <class T>
  void type() {
    append_type_name<std::remove_cvref_t<T>>(types);
    types += ';';
  }
};

template <class Row, class Agg>
signature signature_of(const Agg& agg) {
  signature shape;
  describe<Row>(agg, shape);
  return shape;
}

}  // namespace topn::detail::inline TOPN_TARGET
