#pragma once

// Which instruction set the kernels run on.

#include <topn/core/config.hpp>

#include <atomic>
#include <cstdint>

#if TOPN_GNU && defined(__x86_64__)
#define TOPN_X86 1
#else
#define TOPN_X86 0
#endif

#if TOPN_GNU && defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define TOPN_NEON 1
#else
#define TOPN_NEON 0
#endif

namespace topn::simd {

enum class isa : std::uint8_t { portable, neon, avx2 };

/// The widest instruction set that this processor runs. Works during static initialisation.
TOPN_ENTRY inline isa detect() noexcept {
#if TOPN_X86
  __builtin_cpu_init();
  const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                      __builtin_cpu_supports("bmi2");
  return usable ? isa::avx2 : isa::portable;
#else
  return TOPN_NEON ? isa::neon : isa::portable;
#endif
}

/// The program's one choice: an `isa`, or negative until it is first needed.
inline constinit std::atomic<int> chosen{-1};

/// Makes the whole program use `wanted`, for tests and measurements; results are the same on all.
/// Returns false, and changes nothing, if this processor can't run it.
TOPN_ENTRY inline bool force(isa wanted) noexcept {
  if (wanted != isa::portable && wanted != detect()) return false;
  chosen.store(static_cast<int>(wanted), std::memory_order_relaxed);
  return true;
}

/// The instruction set in use.
TOPN_INLINE isa active() noexcept {
  if (chosen.load(std::memory_order_relaxed) < 0) [[unlikely]] {
    force(detect());
  }
  return static_cast<isa>(chosen.load(std::memory_order_relaxed));
}

}  // namespace topn::simd
