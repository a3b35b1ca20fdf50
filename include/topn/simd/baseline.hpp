#pragma once

// The vectors that every processor of the target has. Code on them needs no `dispatch`, and so can
// be inlined anywhere.

#include <topn/simd/dispatch.hpp>

#include <type_traits>

namespace topn::detail::inline TOPN_TARGET {

#if TOPN_X86 && defined(__SSE2__)

/// It offers integer lanes of 32 bits only.
struct baseline_isa {
  static constexpr std::size_t vector_bytes = 16;
};

template <class Raw>
TOPN_INLINE void broadcast(baseline_isa /*isa*/, Raw& lanes, std::uint32_t bits) noexcept {
  using filled [[gnu::vector_size(16)]] = std::uint32_t;
  lanes = reinterpret_cast<Raw>(filled{} | bits);
}

template <class Raw>
TOPN_INLINE std::uint32_t top_bits(baseline_isa /*isa*/, const Raw& lanes) noexcept {
  using floats [[gnu::vector_size(16)]] = float;
  return static_cast<std::uint32_t>(__builtin_ia32_movmskps(reinterpret_cast<floats>(lanes)));
}

#else

using baseline_isa = std::conditional_t<TOPN_NEON, neon_isa, portable_isa>;

#endif

}  // namespace topn::detail::inline TOPN_TARGET
