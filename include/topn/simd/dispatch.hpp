#pragma once

// Runs a kernel, written once, on the instruction set in use:
//
//   dispatch([&]<class Isa>(Isa) TOPN_KERNEL { return count_zeros<Isa>(data, size); });
//
// The lambda, and every TOPN_INLINE function below it, is inlined into a function that is compiled
// for that instruction set. So whatever takes or returns a `vec` must be TOPN_INLINE or a
// TOPN_KERNEL lambda: a real call between two targets would disagree on where the value lies.

#include <topn/simd/isa.hpp>

#include <cstddef>

#if TOPN_GNU
#define TOPN_KERNEL __attribute__((always_inline))
#else
#define TOPN_KERNEL
#endif

#if TOPN_X86
#define TOPN_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#endif

namespace topn::detail::inline TOPN_TARGET {

/// Plain C++, for any compiler and processor. Its vectors have one lane.
struct portable_isa {
  static constexpr std::size_t vector_bytes = 0;
};

struct neon_isa {
  static constexpr std::size_t vector_bytes = 16;
};

struct avx2_isa {
  static constexpr std::size_t vector_bytes = 32;
};

template <class Isa, class Kernel>
TOPN_NOINLINE auto run_on(const Kernel& kernel) {
  return kernel(Isa{});
}

#if TOPN_X86
template <class Kernel>
TOPN_NOINLINE TOPN_AVX2 auto run_on_avx2(const Kernel& kernel) {
  return kernel(avx2_isa{});
}
#endif

/// Returns `kernel(isa)` for the instruction set in use. Costs a load, a branch and a call.
template <class Kernel>
TOPN_INLINE auto dispatch(const Kernel& kernel) {
#if TOPN_X86
  if (simd::active() == simd::isa::avx2) return run_on_avx2(kernel);
#elif TOPN_NEON
  if (simd::active() == simd::isa::neon) return run_on<neon_isa>(kernel);
#endif
  return run_on<portable_isa>(kernel);
}

}  // namespace topn::detail::inline TOPN_TARGET
