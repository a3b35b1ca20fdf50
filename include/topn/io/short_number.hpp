#pragma once

// A column of numbers of up to eight characters: digits, perhaps a minus sign and a decimal mark.
//
// The work is done in several passes over the column. As one loop it would be a chain of dependent
// steps, too long for a processor to overlap one row's with the next's.

#include <topn/io/words.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Stores each field's bytes less '0', the last one highest, with zeros for the sign and padding;
/// or all ones for an empty field, a long one or a lone sign. `negative` gets a mask for each.
inline void align_digits(const column_view& fields, std::uint64_t* digits,
                         std::uint64_t* negative) noexcept {
  fill_words(fields.rows, digits, [fields, negative]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const W sizes = load_sizes<Isa>(fields, row);
    const W bytes = load_words<Isa>(fields, row, 0) ^ W::splat(each_byte('0'));
    const W minus = W::splat('-' ^ '0');
    const W has_minus = (bytes & W::splat(0xFF)) == minus;
    has_minus.store(negative + row);
    const W faults = exceeds(sizes, W::splat(8)) | exceeds(W::splat(1), sizes + has_minus);
    const W padding = (W::splat(0) - sizes) & W::splat(7);
    return (bytes ^ (minus & has_minus)) << (padding << 3) | faults;
  });
}

/// Stores each field as a `std::int64_t`, or `unparsed`, and returns whether none is that. `out`
/// has room for twice as many.
inline bool parse_short_integers(const column_view& fields, std::uint64_t* out) noexcept {
  std::uint64_t* const signs = out + fields.rows;
  align_digits(fields, out, signs);
  return fill_words(fields.rows, out, [out, signs]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const W digits = W::load(out + row);
    const W negative = W::load(signs + row);
    const W value = (value_of(digits) ^ negative) - negative;
    return if_sound(digit_bytes(digits), value);
  });
}

/// Replaces aligned digits by their value without the mark in the low half, and in the high half
/// the power of ten to divide it by; or by all ones if they are no number.
inline void remove_marks(std::size_t rows, char mark, std::uint64_t* numbers) noexcept {
  const std::uint64_t marks = each_byte(static_cast<std::uint8_t>(mark ^ '0'));
  fill_words(rows, numbers, [numbers, marks]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const W digits = W::load(numbers + row);
    // A 1 in each byte that is no digit. There may be one, if it is the mark and is not last.
    const W point_byte = ~digit_bytes(digits);
    const W point = point_byte & W::splat(each_byte(1));
    const W has_none = point == W::splat(0);
    const W whole_bytes = (point - W::splat(1)) & ~has_none;
    const W faults =
        (point & whole_bytes) | (point >> 56) | ((digits ^ W::splat(marks)) & point_byte);
    const W closed_up = (digits & whole_bytes) << 8 | (digits & ~(whole_bytes | point_byte));
    // Read as digits, the 1 in the mark's place is the power.
    const W power = value_of(point | has_none << 63 >> 7);
    return value_of(closed_up) | power << 32 | ~(faults == W::splat(0));
  });
}

/// Integers below 2^52 as doubles: placed in the low bits of 2^52, which is then taken away.
template <class Isa>
TOPN_INLINE vec<double, Isa> as_doubles(const words<Isa>& integers) noexcept {
  const words<Isa> offset = words<Isa>::splat(std::bit_cast<std::uint64_t>(0x1p52));
  return (integers | offset).template as<double>() - offset.template as<double>();
}

/// The same for the bits of doubles. The
/// digits and the power of ten are both exact, so their quotient is correctly rounded.
inline bool parse_short_doubles(const column_view& fields, char mark, std::uint64_t* out) noexcept {
  std::uint64_t* const signs = out + fields.rows;
  align_digits(fields, out, signs);
  remove_marks(fields.rows, mark, out);
  return fill_words(fields.rows, out, [out, signs]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const W halves = W::load(out + row);
    const vec<double, Isa> magnitude{as_doubles(halves & W::splat(0xFFFF'FFFF)).raw /
                                     as_doubles(halves >> 32).raw};
    const W value = magnitude.template as<std::uint64_t>() | W::load(signs + row) << 63;
    return (halves == ~W::splat(0)).choose(W::splat(unparsed), value);
  });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
