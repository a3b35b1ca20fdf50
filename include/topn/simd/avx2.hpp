#pragma once

// The AVX2 instructions that the compiler's vector extensions can't spell. Vectors go by reference,
// so that these stay right where they are not inlined.

#include <topn/simd/dispatch.hpp>

#if TOPN_X86

namespace topn::detail::inline TOPN_TARGET {

/// Sets every lane to `bits`. Spelt outside an AVX2 function, GCC would insert the lanes one by
/// one.
template <class Raw, class Bits>
TOPN_AVX2 inline void broadcast(avx2_isa /*isa*/, Raw& lanes, Bits bits) noexcept {
  using filled [[gnu::vector_size(32)]] = Bits;
  lanes = reinterpret_cast<Raw>(filled{} | bits);
}

/// The top bit of each lane.
template <class Raw>
TOPN_AVX2 inline std::uint32_t top_bits(avx2_isa /*isa*/, const Raw& lanes) noexcept {
  using bytes [[gnu::vector_size(32)]] = char;
  using floats [[gnu::vector_size(32)]] = float;
  using doubles [[gnu::vector_size(32)]] = double;
  if constexpr (sizeof(lanes[0]) == 8) {
    return static_cast<std::uint32_t>(__builtin_ia32_movmskpd256(reinterpret_cast<doubles>(lanes)));
  } else if constexpr (sizeof(lanes[0]) == 4) {
    return static_cast<std::uint32_t>(__builtin_ia32_movmskps256(reinterpret_cast<floats>(lanes)));
  } else {
    const auto bits =
        static_cast<std::uint32_t>(__builtin_ia32_pmovmskb256(reinterpret_cast<bytes>(lanes)));
    return sizeof(lanes[0]) == 1 ? bits : __builtin_ia32_pext_si(bits, 0xAAAA'AAAA);
  }
}

/// Keeps a vector in a register, and hides where it came from.
template <class Raw>
TOPN_AVX2 inline void hold(avx2_isa /*isa*/, Raw& lanes) noexcept {
  asm("" : "+x"(lanes));
}

/// Makes one mask of two, with lanes of half the width. Only `narrowed_bits` knows their order.
template <class Raw>
TOPN_AVX2 inline void narrow(avx2_isa /*isa*/, Raw& first, const Raw& second) noexcept {
  using shorts [[gnu::vector_size(32)]] = short;
  first = reinterpret_cast<Raw>(__builtin_ia32_packsswb256(reinterpret_cast<shorts>(first),
                                                           reinterpret_cast<shorts>(second)));
}

/// A bit for each lane of the masks that were narrowed to these bytes.
template <class Raw>
TOPN_AVX2 inline std::uint32_t narrowed_bits(avx2_isa isa, const Raw& lanes) noexcept {
  using bytes [[gnu::vector_size(32)]] = char;
  using words [[gnu::vector_size(32)]] = long long;
  auto mask = reinterpret_cast<bytes>(lanes);
  // Each half of the register was narrowed by itself, so the halves are interleaved: by words, and
  // then by the bytes that are left of half a mask.
  if constexpr (sizeof(lanes[0]) > 1) {
    mask = reinterpret_cast<bytes>(__builtin_ia32_permdi256(reinterpret_cast<words>(mask), 0xD8));
  }
  if constexpr (sizeof(lanes[0]) > 2) {
    constexpr long long low = sizeof(lanes[0]) == 4 ? 0x0B0A'0908'0302'0100 : 0x0B0A'0302'0908'0100;
    constexpr long long high = low + 0x0404'0404'0404'0404;
    mask = __builtin_ia32_pshufb256(mask, reinterpret_cast<bytes>(words{low, high, low, high}));
  }
  return top_bits(isa, mask);
}

/// Replaces each floating lane of `kept` that `given` exceeds (or, if not `Greatest`, is below).
/// In assembly, because -ffast-math may swap a builtin's operands, and with them what NaN does.
template <bool Greatest, class Raw>
TOPN_AVX2 inline void keep_extreme(avx2_isa /*isa*/, Raw& kept, const Raw& given) noexcept {
  if constexpr (Greatest && sizeof(kept[0]) == 4) {
    asm("vmaxps {%0, %1, %0|%0, %1, %0}" : "+x"(kept) : "x"(given));
  } else if constexpr (Greatest) {
    asm("vmaxpd {%0, %1, %0|%0, %1, %0}" : "+x"(kept) : "x"(given));
  } else if constexpr (sizeof(kept[0]) == 4) {
    asm("vminps {%0, %1, %0|%0, %1, %0}" : "+x"(kept) : "x"(given));
  } else {
    asm("vminpd {%0, %1, %0|%0, %1, %0}" : "+x"(kept) : "x"(given));
  }
}

}  // namespace topn::detail::inline TOPN_TARGET

#endif
