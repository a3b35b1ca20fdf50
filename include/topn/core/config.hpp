#pragma once

// Everything that depends on the compiler or on a file's flags is named here.

#include <cstddef>
#include <cstdint>

#if defined(__GNUC__) || defined(__clang__)
#define TOPN_GNU 1
#define TOPN_INLINE [[gnu::always_inline]] inline
#define TOPN_INLINE_LAMBDA __attribute__((always_inline))
#define TOPN_NOINLINE [[gnu::noinline]]
#define TOPN_FLATTEN [[gnu::flatten]]
#define TOPN_COLD [[gnu::cold, gnu::noinline]]
#define TOPN_UNROLL _Pragma("GCC unroll 16")
#define TOPN_UNROLL_BY_4 _Pragma("GCC unroll 4")
#else
#define TOPN_GNU 0
#define TOPN_INLINE inline
#define TOPN_INLINE_LAMBDA
#define TOPN_NOINLINE
#define TOPN_FLATTEN
#define TOPN_COLD
#define TOPN_UNROLL
#define TOPN_UNROLL_BY_4
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define TOPN_EXCEPTIONS 1
#else
#define TOPN_EXCEPTIONS 0
#endif

// The linker keeps one copy of each inline function, whichever file's flags it was built under.
// Naming the internals after the instructions they may use keeps a copy built with -march=native
// from serving a file that was built for any processor.
#if defined(__AVX512F__)
#define TOPN_TARGET for_avx512
#elif defined(__AVX2__)
#define TOPN_TARGET for_avx2
#elif defined(__AVX__)
#define TOPN_TARGET for_avx
#elif defined(__SSE4_2__)
#define TOPN_TARGET for_sse42
#elif defined(__SSE3__)
#define TOPN_TARGET for_sse3
#elif defined(__ARM_FEATURE_SVE)
#define TOPN_TARGET for_sve
#else
#define TOPN_TARGET for_any
#endif

// TOPN_ENTRY does the same for a public function that calls into the internals. Public types keep
// one name under all flags, so that such files can still hand them to each other.
#if TOPN_GNU
#define TOPN_QUOTE_EXPANDED(name) #name
#define TOPN_QUOTE(name) TOPN_QUOTE_EXPANDED(name)
#define TOPN_ENTRY [[gnu::abi_tag(TOPN_QUOTE(TOPN_TARGET))]]
#else
#define TOPN_ENTRY
#endif

namespace topn::detail::inline TOPN_TARGET {

/// Asks for the cache line at `address`, which need not be valid. A function that does nothing else
/// must be TOPN_INLINE, or GCC drops its calls.
TOPN_INLINE void prefetch([[maybe_unused]] const void* address) noexcept {
#if TOPN_GNU
  __builtin_prefetch(address);
#endif
}

/// Asks for the cache line `bytes` past `address`, which may be beyond the end of its array.
TOPN_INLINE void prefetch_ahead(const void* address, std::size_t bytes) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave an array.
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
}

}  // namespace topn::detail::inline TOPN_TARGET
