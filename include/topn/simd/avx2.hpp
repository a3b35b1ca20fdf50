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
