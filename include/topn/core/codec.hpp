#pragma once

// How each type is laid out as bytes; docs/format.md is the specification. Every value takes at
// least one byte, so a count of values can be checked against the bytes that remain.

#include <topn/core/bytes.hpp>
#include <topn/core/fields.hpp>

#include <array>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

/// A standard container, or any other that can be filled as one.
template <class T>
concept container_like = requires(T items, typename T::value_type item) {
  T();
  items.size();
  items.insert(items.end(), std::move(item));
};

/// The layouts that need no user code.
enum class layout : std::uint8_t {
  none,
  number,
  wrapped_number,
  text,
  optional,
  array,
  tuple,
  fields,
  container
};

template <class T>
constexpr layout layout_of() {
  if constexpr (std::integral<T> || ieee_float<T>) {
    return layout::number;
  } else if constexpr (std::is_enum_v<T> || duration_like<T> || time_point_like<T>) {
    return layout::wrapped_number;
  } else if constexpr (text_like<T>) {
    return layout::text;
  } else if constexpr (optional_like<T>) {
    return layout::optional;
  } else if constexpr (std::is_bounded_array_v<T> || is_std_array<T>) {
    return layout::array;
  } else if constexpr (tuple_like<T>) {
    return layout::tuple;
  } else if constexpr (plain_struct<T>) {
    return layout::fields;
  } else {
    return container_like<T> ? layout::container : layout::none;
  }
}

/// What an array or a container holds. A map's entry loses the `const` on its key.
template <class T>
struct item_of : std::remove_cv<typename T::value_type> {};
template <class T, std::size_t N>
struct item_of<T[N]> : std::remove_cv<T> {};
template <class T>
  requires requires { typename T::mapped_type; }
struct item_of<T> : std::type_identity<std::pair<typename T::key_type, typename T::mapped_type>> {};

template <class T>
using item_t = typename item_of<T>::type;

template <class Number>
TOPN_INLINE void write_number(byte_writer& out, const Number& value) {
  if constexpr (ieee_float<Number>) {
    auto bits = std::bit_cast<bits_t<Number>>(value);
    if (out.use() == byte_writer::purpose::key) {
      if (is_nan(value)) bits = ~bits_t<Number>{0};
      if (bits == sign_bit<Number>) bits = 0;
    }
    write_number(out, bits);
  } else {
    copy_little_endian<sizeof value>(out.extend(sizeof value), &value);
  }
}

template <class Number>
TOPN_INLINE Number read_number(byte_reader& in) {
  if constexpr (std::same_as<Number, bool>) {
    const auto byte = read_number<std::uint8_t>(in);
    in.require(byte <= 1, "a flag is neither 0 nor 1");
    return byte == 1;
  } else {
    return load_little_endian<Number>(in.read_bytes(sizeof(Number)).data());
  }
}

template <class T>
T read_wrapped_number(byte_reader& in) {
  if constexpr (time_point_like<T>) {
    return T(in.read<typename T::duration>());
  } else {
    return static_cast<T>(in.read<bare_number_t<T>>());
  }
}

/// Stands for a tuple, struct or array with nothing in it.
inline constexpr std::uint8_t filler = 0;

inline void read_filler(byte_reader& in) {
  in.require(read_number<std::uint8_t>(in) == filler, "an empty value is not 0");
}

struct member_writer {
  byte_writer& out;

  TOPN_INLINE void operator()(const auto&... member) const {
    if constexpr (sizeof...(member) == 0) write_number(out, filler);
    (out.write(member), ...);
  }
};

/// Reads into a place, as a C array can't be returned.
template <class T>
void read_into(byte_reader& in, T& place) {
  if constexpr (std::is_array_v<T>) {
    for (auto& item : place) read_into(in, item);
  } else {
    place = in.read<T>();
  }
}

/// Reads a tuple or struct whose members have the types of `List`.
template <class T, template <class...> class List, class... Members>
TOPN_INLINE T read_members(byte_reader& in, List<Members...>* /*types*/) {
  if constexpr (sizeof...(Members) == 0) read_filler(in);
  if constexpr ((std::is_array_v<Members> || ...)) {
    T value{};
    with_fields(value, [&](auto&... field) { (read_into(in, field), ...); });
    return value;
  } else {
    return T{in.read<Members>()...};  // Braces fix the order of the reads.
  }
}

template <class T>
T read_array(byte_reader& in) {
  T items{};
  if (items.empty()) read_filler(in);
  for (auto& item : items) read_into(in, item);
  return items;
}

template <class T>
void write_container(byte_writer& out, const T& items) {
  out.write_varint(items.size());
  if constexpr (requires { typename T::hasher; }) {
    // A hash table's order depends on its history, so its items go in the order of their bytes.
    std::vector<std::vector<std::byte>> encoded;
    for (const auto& item : items) {
      byte_writer scratch(out.use());
      scratch.write(item);
      encoded.push_back(scratch.take());
    }
    std::sort(encoded.begin(), encoded.end());
    for (const std::vector<std::byte>& item : encoded) out.write_bytes(item);
  } else {
    for (const typename T::value_type& item : items) out.write(item);
  }
}

template <class T>
T read_container(byte_reader& in) {
  const std::size_t count = in.read_count();
  T items;
  if constexpr (requires { items.reserve(count); }) items.reserve(in.affordable<item_t<T>>(count));
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (requires { items.push_back(in.read<item_t<T>>()); }) {
      items.push_back(in.read<item_t<T>>());
    } else {
      items.insert(items.end(), in.read<item_t<T>>());
    }
  }
  in.require(items.size() == count, "a set or map holds a key twice");
  return items;
}

}  // namespace detail::inline TOPN_TARGET

/// How a `T` becomes bytes and comes back. Numbers, enums, durations, time points, strings,
/// optionals, tuples, arrays, standard containers and plain structs of them need no code. For any
/// other type, specialise it:
///
///     template <>
///     struct topn::codec<Money> {
///       static void encode(topn::byte_writer& out, const Money& m) { out.write(m.cents()); }
///       static Money decode(topn::byte_reader& in) { return Money(in.read<std::int64_t>()); }
///     };
///
/// `encode` must write at least one byte, and `decode` should check what it reads with
/// `in.require`. An optional `static constexpr std::string_view name` joins the state's shape. If
/// unlike values can be equal as group keys, write them alike when `out.use()` is `purpose::key`.
template <class T>
struct codec {
  static constexpr detail::layout built_in = detail::layout_of<T>();
  static_assert(built_in != detail::layout::none,
                "topn: this type can't be encoded; specialise topn::codec<T> with static "
                "encode(byte_writer&, const T&) and decode(byte_reader&)");

  TOPN_ENTRY static void encode(byte_writer& out, const T& value) {
    using detail::layout;
    if constexpr (built_in == layout::number) {
      detail::write_number(out, value);
    } else if constexpr (built_in == layout::wrapped_number) {
      out.write(detail::bare_number(value));
    } else if constexpr (built_in == layout::text) {
      const std::string_view text = detail::as_text(value);
      out.write_varint(text.size());
      out.write_bytes(std::as_bytes(std::span(text)));
    } else if constexpr (built_in == layout::optional) {
      out.write(value.has_value());
      if (value) out.write(*value);
    } else if constexpr (built_in == layout::array) {
      if (std::size(value) == 0) out.write(detail::filler);
      for (const auto& item : value) out.write(item);
    } else if constexpr (built_in == layout::tuple) {
      std::apply(detail::member_writer{out}, value);
    } else if constexpr (built_in == layout::fields) {
      detail::with_fields(value, detail::member_writer{out});
    } else if constexpr (built_in == layout::container) {
      detail::write_container(out, value);
    }
  }

  TOPN_ENTRY static std::conditional_t<std::is_array_v<T>, void, T> decode(byte_reader& in) {
    using detail::layout;
    static_assert(!detail::borrowed_text<T>,
                  "topn: a decoded struct must own its text; make the field a std::string");
    if constexpr (built_in == layout::number) {
      return detail::read_number<T>(in);
    } else if constexpr (built_in == layout::wrapped_number) {
      return detail::read_wrapped_number<T>(in);
    } else if constexpr (std::same_as<T, std::string>) {
      return T(in.read_text());
    } else if constexpr (built_in == layout::optional) {
      return in.read<bool>() ? T(std::in_place, in.read<typename T::value_type>()) : T();
    } else if constexpr (built_in == layout::array) {
      return detail::read_array<T>(in);
    } else if constexpr (built_in == layout::tuple) {
      return detail::read_members<T>(in, static_cast<T*>(nullptr));
    } else if constexpr (built_in == layout::fields) {
      return detail::read_members<T>(in, static_cast<detail::field_types_t<T>*>(nullptr));
    } else if constexpr (built_in == layout::container) {
      return in.nested([&] { return detail::read_container<T>(in); });
    } else {
      std::abort();  // An assertion above has failed.
    }
  }
};

}  // namespace topn
