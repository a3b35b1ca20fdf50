#pragma once

// Eight bytes of text in each lane of a vector, the first byte lowest, for kernels that read
// several rows' fields at once with no branch on their content.

#include <topn/core/bytes.hpp>
#include <topn/io/block.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

template <class Isa>
using words = vec<std::uint64_t, Isa>;

/// What a kernel gives for a field that it leaves to the careful parser. As an integer or a double
/// it is far from any value that eight characters can spell.
inline constexpr std::uint64_t unparsed = 0x8000'0000'0000'0001;

constexpr std::uint64_t each_byte(std::uint8_t value) noexcept {
  return 0x0101'0101'0101'0101 * std::uint64_t{value};
}

#if TOPN_X86
/// Eight bytes from each address. Broadcasts only load, so this beats inserts and gathers.
TOPN_AVX2 inline void load_lanes(avx2_isa /*isa*/, words<avx2_isa>::raw_type& lanes, const void* a,
                                 const void* b, const void* c, const void* d) noexcept {
  using doubles = raw_vector<double, 32>::type;
  const auto at = [](const void* address) {
    double bits = 0;
    std::memcpy(&bits, address, sizeof bits);
    return bits;
  };
  const double w = at(a), x = at(b), y = at(c), z = at(d);
  const doubles low = __builtin_ia32_blendpd256(doubles{w, w, w, w}, doubles{x, x, x, x}, 0b0010);
  const doubles high = __builtin_ia32_blendpd256(doubles{y, y, y, y}, doubles{z, z, z, z}, 0b1000);
  lanes = reinterpret_cast<words<avx2_isa>::raw_type>(__builtin_ia32_blendpd256(low, high, 0b1100));
}
#endif

/// The bytes from `offset` in each field from `row` on. Those past its end are whatever follows it.
template <class Isa>
TOPN_INLINE words<Isa> load_words(const column_view& fields, std::size_t row,
                                  std::size_t offset) noexcept {
  const auto at = [&](std::size_t lane) TOPN_KERNEL { return fields[row + lane].data() + offset; };
  typename words<Isa>::raw_type lanes;
  if constexpr (words<Isa>::is_scalar) {
    lanes = load_little_endian<std::uint64_t>(reinterpret_cast<const std::byte*>(at(0)));
  } else {
    load_lanes(Isa{}, lanes, at(0), at(1), at(2), at(3));
  }
  return {lanes};
}

template <class Isa>
TOPN_INLINE words<Isa> load_sizes(const column_view& fields, std::size_t row) noexcept {
  using W = words<Isa>;
  if constexpr (W::is_scalar) {
    return {fields[row].size()};
  } else {
    const block_offset* const first = fields.bounds + row * fields.stride;
    typename W::raw_type lanes;
    load_lanes(Isa{}, lanes, first, first + fields.stride, first + 2 * fields.stride,
               first + 3 * fields.stride);
    const W pairs{lanes};
    // end - begin - 1, as ~begin is -begin - 1.
    return ((pairs >> 16) + ~pairs) & W::splat(0xFFFF);
  }
}

/// All ones in each byte that is at most its limit. A limit is below 127, or else 255.
template <class Isa>
TOPN_INLINE words<Isa> bytes_within(const words<Isa>& bytes, const words<Isa>& limits) noexcept {
  if constexpr (words<Isa>::is_scalar) {
    constexpr std::uint64_t tops = each_byte(0x80);
    const std::uint64_t fits = ((limits.raw | tops) - (bytes.raw & ~tops)) & ~bytes.raw;
    return {(((fits | limits.raw) & tops) >> 7) * 0xFF};
  } else {
    using Bytes = typename vec<std::uint8_t, Isa>::raw_type;
    const vec<std::uint8_t, Isa> given{reinterpret_cast<Bytes>(bytes.raw)};
    vec<std::uint8_t, Isa> least{reinterpret_cast<Bytes>(limits.raw)};
    least.keep_min(given);
    return {reinterpret_cast<typename words<Isa>::raw_type>((least == given).raw)};
  }
}

/// All ones in each byte that is a digit's value.
template <class Isa>
TOPN_INLINE words<Isa> digit_bytes(const words<Isa>& bytes) noexcept {
  return bytes_within(bytes, words<Isa>::splat(each_byte(9)));
}

/// `value` in the lanes where `sound` is all ones, and `unparsed` in the others.
template <class Isa>
TOPN_INLINE words<Isa> if_sound(const words<Isa>& sound, const words<Isa>& value) noexcept {
  return (sound == ~words<Isa>::splat(0)).choose(value, words<Isa>::splat(unparsed));
}

/// A mask of the lanes where `a > b`, as signed numbers.
template <class Isa>
TOPN_INLINE words<Isa> exceeds(const words<Isa>& a, const words<Isa>& b) noexcept {
  return (a.template as<std::int64_t>() > b.template as<std::int64_t>())
      .template as<std::uint64_t>();
}

/// Turns eight digit values into four numbers below 100, in 16 bits each.
constexpr void pair_digits(portable_isa /*isa*/, std::uint64_t& word) noexcept {
  word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
}

/// Turns those into one number below 10^8.
constexpr void join_pairs(portable_isa /*isa*/, std::uint64_t& word) noexcept {
  word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  word = (word * 10000 + (word >> 32)) & 0xFFFF'FFFF;
}

#if TOPN_X86
TOPN_AVX2 inline void pair_digits(avx2_isa /*isa*/, words<avx2_isa>::raw_type& lanes) noexcept {
  using Raw = words<avx2_isa>::raw_type;
  using bytes = raw_vector<char, 32>::type;
  const Raw weights = Raw{} | 0x010A'010A'010A'010A;
  lanes = reinterpret_cast<Raw>(__builtin_ia32_pmaddubsw256(reinterpret_cast<bytes>(lanes),
                                                            reinterpret_cast<bytes>(weights)));
}

TOPN_AVX2 inline void join_pairs(avx2_isa /*isa*/, words<avx2_isa>::raw_type& lanes) noexcept {
  using Raw = words<avx2_isa>::raw_type;
  using shorts = raw_vector<short, 32>::type;
  using ints = raw_vector<int, 32>::type;
  const Raw weights = Raw{} | 0x0001'0064'0001'0064;
  const ints halves =
      __builtin_ia32_pmaddwd256(reinterpret_cast<shorts>(lanes), reinterpret_cast<shorts>(weights));
  lanes = reinterpret_cast<Raw>(__builtin_ia32_pmuludq256(halves, ints{} | 10000)) +
          (reinterpret_cast<Raw>(halves) >> 32);
}
#endif

/// Those two steps on copies, as a reference to a member would keep its vector in memory.
template <class Isa>
TOPN_INLINE words<Isa> pairs_of(const words<Isa>& digits) noexcept {
  auto lanes = digits.raw;
  pair_digits(Isa{}, lanes);
  return {lanes};
}

template <class Isa>
TOPN_INLINE words<Isa> value_of_pairs(const words<Isa>& pairs) noexcept {
  auto lanes = pairs.raw;
  join_pairs(Isa{}, lanes);
  return {lanes};
}

/// The number that eight digit values spell.
template <class Isa>
TOPN_INLINE words<Isa> value_of(const words<Isa>& digits) noexcept {
  return value_of_pairs(pairs_of(digits));
}

/// Stores `kernel(isa, row)`, the words for the rows from `row` on, for all `rows`. Returns whether
/// none is `unparsed`. NEON can't multiply 64-bit lanes, so there, as for the last few rows, a
/// plain integer is the one lane.
template <class Kernel>
TOPN_INLINE bool fill_words(std::size_t rows, std::uint64_t* out, const Kernel& kernel) noexcept {
  return dispatch([=]<class Isa>(Isa isa) TOPN_KERNEL {
    // The stores below can't alias locals.
    const Kernel local = kernel;
    std::uint64_t* const to = out;
    const std::size_t count = rows;
    std::size_t row = 0;
    const auto fill = [&]<class Lanes>(Lanes lanes) TOPN_KERNEL {
      using W = words<Lanes>;
      W failed = W::splat(0);
      for (; row + W::lanes <= count; row += W::lanes) {
        const W next = local(lanes, row);
        next.store(to + row);
        failed = failed | (next == W::splat(unparsed));
      }
      return failed.bits();
    };
    std::uint32_t failures = 0;
    if constexpr (std::same_as<Isa, avx2_isa>) failures = fill(isa);
    return (failures | fill(portable_isa{})) == 0;
  });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
