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

/// A kernel's output has room for this many words a row. The later ones are for its passes.
inline constexpr std::size_t words_per_row = 3;

/// Stores each field as a `std::int64_t`, or `unparsed`, and returns whether none is that.
inline bool parse_short_integers(const column_view& fields, std::uint64_t* out) noexcept {
  std::uint64_t* const signs = out + fields.rows;
  align_digits(fields, out, signs);
  return fill_words(fields.rows, out, [out, signs]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    const W digits = W::load(out + row);
    const W negative = W::load(signs + row);
    return if_sound(digit_bytes(digits), (value_of(digits) ^ negative) - negative);
  });
}

/// Where the decimal mark stands among aligned digits.
template <class Isa>
struct mark_place {
  using W = words<Isa>;

  /// A 1 in the mark's byte, or 0 for none.
  TOPN_INLINE static W unit(const W& mark_byte) noexcept {
    return mark_byte & W::splat(each_byte(1));
  }

  /// All ones in the bytes before the mark.
  TOPN_INLINE static W before(const W& mark_byte) noexcept {
    return (unit(mark_byte) - W::splat(1)) & ~(mark_byte == W::splat(0));
  }

  /// Read as digits, a 1 in the mark's place is the power of ten to divide by.
  TOPN_INLINE static W power(const W& mark_byte) noexcept {
    return value_of(unit(mark_byte) | (mark_byte == W::splat(0)) << 63 >> 7);
  }

  /// Zero if the bytes that are no digits are at most one, which is the mark and is not last.
  TOPN_INLINE static W faults(const W& mark_byte, const W& digits, std::uint64_t marks) noexcept {
    return (mark_byte & before(mark_byte)) | (mark_byte >> 56) |
           ((digits ^ W::splat(marks)) & mark_byte);
  }

  TOPN_INLINE static W value_without(const W& mark_byte, const W& digits) noexcept {
    const W whole = before(mark_byte);
    return value_of((digits & whole) << 8 | (digits & ~(whole | mark_byte)));
  }
};

/// The bits of `digits / power`, with a sign. Both are exact, so the quotient is correctly rounded.
template <class Isa>
TOPN_INLINE words<Isa> quotient(const words<Isa>& digits, const words<Isa>& power,
                                const words<Isa>& negative) noexcept {
  // An integer becomes a double when placed in the low bits of 2^52, which is then taken away.
  const words<Isa> offset = words<Isa>::splat(std::bit_cast<std::uint64_t>(0x1p52));
  const auto as_double = [&](const words<Isa>& integers) TOPN_KERNEL {
    return (integers | offset).template as<double>() - offset.template as<double>();
  };
  // A zero that the compiler can't foresee: -ffast-math would turn dividing by the same power in
  // every row into multiplying by its inexact reciprocal.
  const words<Isa> zero = (negative + words<Isa>::splat(1)) >> 1;
  const vec<double, Isa> magnitude{as_double(digits).raw / as_double(power | zero).raw};
  return magnitude.template as<std::uint64_t>() | negative << 63;
}

/// Most programs write a fixed number of decimals, and then the mark need not be looked for in each
/// row. False unless all rows have it where the first does.
inline bool parse_fixed_point(std::size_t rows, const std::uint64_t* numbers,
                              const std::uint64_t* signs, std::uint64_t marks,
                              std::uint64_t* out) noexcept {
  using one = words<portable_isa>;
  const one first = ~digit_bytes(one{numbers[0]});
  if (mark_place<portable_isa>::faults(first, {numbers[0]}, marks).raw != 0) return false;
  constexpr std::size_t telling_rows = 8;  // Enough to spare most other columns a wasted pass.
  for (std::size_t row = 1; row < (std::min)(rows, telling_rows); ++row) {
    if (~digit_bytes(one{numbers[row]}).raw != first.raw) return false;
  }
  return fill_words(rows, out, [=, at = first.raw]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    using place = mark_place<Isa>;
    const W digits = W::load(numbers + row);
    const W sound = bytes_within(digits ^ W::splat(marks & at), W::splat(each_byte(9) & ~at));
    return if_sound(sound, quotient(place::value_without(W::splat(at), digits),
                                    place::power(W::splat(at)), W::load(signs + row)));
  });
}

/// Stores the bits of each field as a double, or `unparsed`, and returns whether none is that.
inline bool parse_short_doubles(const column_view& fields, char mark, std::uint64_t* out) noexcept {
  std::uint64_t* const signs = out + fields.rows;
  std::uint64_t* const numbers = signs + fields.rows;
  const std::uint64_t marks = each_byte(static_cast<std::uint8_t>(mark ^ '0'));
  align_digits(fields, numbers, signs);
  if (parse_fixed_point(fields.rows, numbers, signs, marks, out)) return true;

  // The value goes in the low half of a word and the power in the high half; all ones is no number.
  fill_words(fields.rows, numbers, [numbers, marks]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    using place = mark_place<Isa>;
    const W digits = W::load(numbers + row);
    const W mark_byte = ~digit_bytes(digits);
    return place::value_without(mark_byte, digits) | place::power(mark_byte) << 32 |
           ~(place::faults(mark_byte, digits, marks) == W::splat(0));
  });
  return fill_words(
      fields.rows, out, [numbers, signs]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
        using W = words<Isa>;
        const W halves = W::load(numbers + row);
        const W value =
            quotient(halves & W::splat(0xFFFF'FFFF), halves >> 32, W::load(signs + row));
        return (halves == ~W::splat(0)).choose(W::splat(unparsed), value);
      });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
