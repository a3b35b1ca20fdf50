#pragma once

// A column of numbers of up to eight characters: digits, perhaps a minus sign and a decimal mark.

#include <topn/io/words.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

template <class Isa>
struct signed_digits {
  words<Isa> digits;    ///< Each byte less '0', with the last one highest and zeros for padding.
  words<Isa> negative;  ///< A mask.
  words<Isa> faults;    ///< Not zero if the size is wrong.
};

template <class Isa>
TOPN_INLINE signed_digits<Isa> load_signed_digits(const column_view& fields,
                                                  std::size_t row) noexcept {
  using W = words<Isa>;
  const W sizes = load_sizes<Isa>(fields, row);
  const W bytes = load_words<Isa>(fields, row, 0) ^ W::splat(each_byte('0'));
  const W minus = W::splat('-' ^ '0');
  const W negative = (bytes & W::splat(0xFF)) == minus;
  const W padding = W::splat(8) - sizes;
  // Either is negative or above 7 for an empty field, a long one or a lone sign.
  const W faults = (padding | (sizes + negative - W::splat(1))) >> 3;
  return {(bytes ^ (minus & negative)) << ((padding & W::splat(7)) << 3), negative, faults};
}

/// Stores each field as a `std::int64_t`, or `unparsed`.
inline void parse_short_integers(const column_view& fields, std::uint64_t* out) noexcept {
  fill_words(fields.rows, out, [fields]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const signed_digits<Isa> number = load_signed_digits<Isa>(fields, row);
    const W faults = number.faults | bytes_above(number.digits, each_byte(9));
    const W value = (value_of(number.digits) ^ number.negative) - number.negative;
    return (faults == W::splat(0)).choose(value, W::splat(unparsed));
  });
}

/// Integers below 2^52 as doubles: placed in the low bits of 2^52, which is then taken away.
template <class Isa>
TOPN_INLINE vec<double, Isa> as_doubles(const words<Isa>& integers) noexcept {
  const words<Isa> offset = words<Isa>::splat(std::bit_cast<std::uint64_t>(0x1p52));
  return (integers | offset).template as<double>() - offset.template as<double>();
}

/// Stores the bits of each field as a double, or `unparsed`. The digits and the power of ten are
/// both exact, so their quotient is correctly rounded.
inline void parse_short_doubles(const column_view& fields, char mark, std::uint64_t* out) noexcept {
  const std::uint64_t marks = each_byte(static_cast<std::uint8_t>(mark ^ '0'));
  fill_words(fields.rows, out, [fields, marks]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const signed_digits<Isa> number = load_signed_digits<Isa>(fields, row);
    // A 1 in each byte that is no digit. There may be one, if it is the mark and is not last.
    const W point = bytes_above(number.digits, each_byte(9)) >> 7;
    const W point_byte = (point << 8) - point;
    const W has_none = point == W::splat(0);
    const W whole_bytes = (point - W::splat(1)) & ~has_none;
    const W faults = number.faults | (point & whole_bytes) | (point >> 56) |
                     ((number.digits ^ W::splat(marks)) & point_byte);
    const W closed_up =
        (number.digits & whole_bytes) << 8 | (number.digits & ~(whole_bytes | point_byte));
    // Read as digits, the 1 in the mark's place is the power of ten to divide by.
    const W power = value_of(point | (has_none & W::splat(std::uint64_t{1} << 56)));
    const vec<double, Isa> magnitude{as_doubles(value_of(closed_up)).raw / as_doubles(power).raw};
    const W value = magnitude.template as<std::uint64_t>() | number.negative << 63;
    return (faults == W::splat(0)).choose(value, W::splat(unparsed));
  });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
