#pragma once

// The types that a row can be made of, and how each is read from a field.

#include <topn/core/fields.hpp>
#include <topn/core/ownership.hpp>
#include <topn/io/date.hpp>
#include <topn/io/number.hpp>

namespace topn::io {

/// Specialise this to read a type of your own, with two static members:
/// `std::optional<T> parse(std::string_view)`, and `expected`, which describes it in errors.
template <class T>
struct field;

}  // namespace topn::io

namespace topn::detail::inline TOPN_TARGET::files {

template <class T>
concept custom_member = requires(std::string_view text) {
  { io::field<T>::parse(text) } -> std::same_as<std::optional<T>>;
};

template <class T>
concept text_member = std::same_as<T, std::string> || std::same_as<T, std::string_view>;

template <class T>
concept number_member = ieee_float<T> || (std::integral<T> && sizeof(T) <= 8 &&
                                          !std::same_as<T, bool> && !std::same_as<T, char>);

template <class T>
concept readable_value =
    text_member<T> || number_member<T> || std::same_as<T, io::date> || custom_member<T>;

template <class T>
TOPN_INLINE reading parse_member(std::string_view text, const notation& style, T& out) {
  if constexpr (optional_like<T>) {
    using Value = typename T::value_type;
    const bool is_empty = (text_member<Value> || custom_member<Value>) && text.empty();
    const reading got = is_empty ? reading::missing : parse_member(text, style, out.emplace());
    if (got != reading::missing && got != reading::nan) return got;
    out.reset();
    return reading::ok;
  } else if constexpr (text_member<T>) {
    out = text;
    return reading::ok;
  } else if constexpr (number_member<T>) {
    return parse_number(trimmed(text), style, out);
  } else if constexpr (std::same_as<T, io::date>) {
    return parse_date(trimmed(text), style.dates, out);
  } else {
    std::optional<T> value = io::field<T>::parse(trimmed(text));
    if (!value) return reading::bad;
    out = std::move(*value);
    return reading::ok;
  }
}

enum class member_kind : std::uint8_t { text, number, date, custom };

/// What code that is not a template needs to know of a member.
struct member_type {
  member_kind kind;
  std::string_view expected;
  /// Reads a field and drops the value.
  reading (*check)(std::string_view text);
};

template <class T>
constexpr member_type type_of_member() {
  const auto check = [](std::string_view text) {
    T value{};
    return parse_member(text, notation{}, value);
  };
  if constexpr (text_member<T>) {
    return {member_kind::text, "text", check};
  } else if constexpr (number_member<T>) {
    return {member_kind::number, std::integral<T> ? "a whole number" : "a number", check};
  } else if constexpr (std::same_as<T, io::date>) {
    return {member_kind::date, "a date such as 2024-01-31, 20240131 or 2024013123", check};
  } else {
    return {member_kind::custom, io::field<T>::expected, check};
  }
}

/// The members of a row, as a tuple of references. A lone value is a row of one.
template <class Row>
TOPN_INLINE auto members_of(Row& row) noexcept {
  if constexpr (readable_value<present_t<Row>>) {
    return std::tie(row);
  } else if constexpr (requires { std::tuple_size<Row>::value; }) {
    return std::apply([](auto&... member) { return std::tie(member...); }, row);
  } else {
    return fields_of(row);
  }
}

template <class Row>
using members_t = decltype(members_of(std::declval<Row&>()));

template <class Members>
inline constexpr bool all_readable = false;
template <class... Members>
inline constexpr bool all_readable<std::tuple<Members&...>> = sizeof...(Members) > 0 &&
                                                              (readable_value<present_t<Members>> &&
                                                               ...);

template <class Members>
inline constexpr std::array<member_type, 0> member_types{};
template <class... Members>
inline constexpr std::array<member_type, sizeof...(Members)> member_types<std::tuple<Members&...>>{
    type_of_member<present_t<Members>>()...};

/// Whether `T` is a view of text, or a plain struct with one somewhere inside.
template <class T>
struct is_text_view : std::is_same<T, std::string_view> {};
template <class T>
  requires(!requires { typename T::holds; } && plain_struct<T>)
struct is_text_view<T> : std::bool_constant<holds_any<field_types_t<T>, is_text_view>()> {};

}  // namespace topn::detail::inline TOPN_TARGET::files

namespace topn::io {

/// A tuple, pair, array or plain struct of numbers, `std::string`, `std::string_view`, `date`,
/// types with a `field`, and optionals of those; or one such value.
template <class Row>
concept readable_row = std::default_initializable<Row> &&
                       (detail::files::readable_value<detail::present_t<Row>> ||
                        requires { std::tuple_size<Row>::value; } || detail::plain_struct<Row>) &&
                       detail::files::all_readable<detail::files::members_t<Row>>;

}  // namespace topn::io
