#pragma once

// What NEON needs beyond the compiler's vector extensions.

#include <topn/simd/dispatch.hpp>

#if TOPN_NEON

namespace topn::detail::inline TOPN_TARGET {

/// Sets every lane to `bits`.
template <class Raw, class Bits>
TOPN_INLINE void broadcast(neon_isa /*isa*/, Raw& lanes, Bits bits) noexcept {
  using filled [[gnu::vector_size(16)]] = Bits;
  lanes = reinterpret_cast<Raw>(filled{} | bits);
}

/// The top bit of each lane, where every lane is all ones or all zeros. NEON has no instruction for
/// it, so each lane keeps the bit of its own place, and the lanes are added up.
template <class Raw>
TOPN_INLINE std::uint32_t top_bits(neon_isa /*isa*/, const Raw& lanes) noexcept {
  using words [[gnu::vector_size(16)]] = std::uint64_t;
  const auto mask = reinterpret_cast<words>(lanes);
  words sum;
  if constexpr (sizeof(lanes[0]) == 8) {
    asm("addp %d0, %1.2d" : "=w"(sum) : "w"(mask & words{1, 2}));
  } else if constexpr (sizeof(lanes[0]) == 4) {
    asm("addv %s0, %1.4s" : "=w"(sum) : "w"(mask & words{0x2'0000'0001, 0x8'0000'0004}));
  } else if constexpr (sizeof(lanes[0]) == 2) {
    const words places{0x0008'0004'0002'0001, 0x0080'0040'0020'0010};
    asm("addv %h0, %1.8h" : "=w"(sum) : "w"(mask & places));
  } else {
    // Sixteen places don't fit a byte, so a multiplication adds up each half.
    const words placed = mask & 0x8040'2010'0804'0201;
    constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
    sum = words{(placed[0] * each_byte >> 56) | (placed[1] * each_byte >> 56 << 8), 0};
  }
  return static_cast<std::uint32_t>(sum[0]);
}

/// Keeps a vector in a register, and hides where it came from.
template <class Raw>
TOPN_INLINE void hold(neon_isa /*isa*/, Raw& lanes) noexcept {
  asm("" : "+w"(lanes));
}

/// Makes one mask of two, with lanes of half the width.
template <class Raw>
TOPN_INLINE void narrow(neon_isa /*isa*/, Raw& first, const Raw& second) noexcept {
  asm("uzp1 %0.16b, %0.16b, %1.16b" : "+w"(first) : "w"(second));
}

/// A bit for each lane of the masks that were narrowed to these bytes.
template <class Raw>
TOPN_INLINE std::uint32_t narrowed_bits(neon_isa isa, const Raw& lanes) noexcept {
  using bytes [[gnu::vector_size(16)]] = std::uint8_t;
  return top_bits(isa, reinterpret_cast<bytes>(lanes));
}

/// Replaces each floating lane of `kept` that `given` exceeds (or, if not `Greatest`, is below).
/// In assembly, because -ffast-math may choose an instruction that lets NaN in.
template <bool Greatest, class Raw>
TOPN_INLINE void keep_extreme(neon_isa /*isa*/, Raw& kept, const Raw& given) noexcept {
  const Raw high = Greatest ? given : kept, low = Greatest ? kept : given;
  Raw beaten;
  if constexpr (sizeof(kept[0]) == 4) {
    asm("fcmgt %0.4s, %1.4s, %2.4s" : "=w"(beaten) : "w"(high), "w"(low));
  } else {
    asm("fcmgt %0.2d, %1.2d, %2.2d" : "=w"(beaten) : "w"(high), "w"(low));
  }
  asm("bit %0.16b, %1.16b, %2.16b" : "+w"(kept) : "w"(given), "w"(beaten));
}

}  // namespace topn::detail::inline TOPN_TARGET

#endif
