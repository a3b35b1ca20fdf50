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

/// `f(row)`, `f(row + 1)` and so on, one in each lane.
template <class Isa, class F>
TOPN_INLINE words<Isa> each_lane(std::size_t row, const F& f) noexcept {
  if constexpr (words<Isa>::is_scalar) {
    return {f(row)};
  } else {
    return {typename words<Isa>::raw_type{f(row), f(row + 1), f(row + 2), f(row + 3)}};
  }
}

/// The bytes from `offset` in each field. Those past its end are whatever follows it.
template <class Isa>
TOPN_INLINE words<Isa> load_words(const column_view& fields, std::size_t row,
                                  std::size_t offset) noexcept {
  return each_lane<Isa>(row, [&](std::size_t i) TOPN_KERNEL {
    return load_little_endian<std::uint64_t>(
        reinterpret_cast<const std::byte*>(fields[i].data() + offset));
  });
}

template <class Isa>
TOPN_INLINE words<Isa> load_sizes(const column_view& fields, std::size_t row) noexcept {
  return each_lane<Isa>(
      row, [&](std::size_t i) TOPN_KERNEL -> std::uint64_t { return fields[i].size(); });
}

/// The top bit of each byte that is above its limit, which is below 128.
template <class Isa>
TOPN_INLINE words<Isa> bytes_above(const words<Isa>& bytes, std::uint64_t limits) noexcept {
  using W = words<Isa>;
  const W sum = (bytes & W::splat(each_byte(0x7F))) + W::splat(each_byte(0x7F) - limits);
  return (sum | bytes) & W::splat(each_byte(0x80));
}

/// A mask of the lanes where `a > b`, both being below 2^63.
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

/// The number that eight digit values spell.
template <class Isa>
TOPN_INLINE words<Isa> value_of(const words<Isa>& digits) noexcept {
  words<Isa> value = digits;
  pair_digits(Isa{}, value.raw);
  join_pairs(Isa{}, value.raw);
  return value;
}

/// Stores `kernel(isa, row)`, the words for the rows from `row` on, for all `rows`. NEON can't
/// multiply 64-bit lanes, so there, as for the last few rows, a plain integer is the one lane.
template <class Kernel>
TOPN_INLINE void fill_words(std::size_t rows, std::uint64_t* out, const Kernel& kernel) noexcept {
  dispatch([=]<class Isa>(Isa isa) TOPN_KERNEL {
    const Kernel local = kernel;  // The stores below can't alias a local.
    std::uint64_t* const to = out;
    std::size_t row = 0;
    const std::size_t count = rows;
    if constexpr (std::same_as<Isa, avx2_isa>) {
      for (; row + words<Isa>::lanes <= count; row += words<Isa>::lanes) {
        local(isa, row).store(to + row);
      }
    }
    for (; row < count; ++row) local(portable_isa{}, row).store(to + row);
  });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
