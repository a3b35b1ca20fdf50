#pragma once

// A large array is read in several places at once. The processor fetches ahead of each, which
// brings a quarter more from memory than a single stream does.

#include <topn/simd/dispatch.hpp>

namespace topn::detail::inline TOPN_TARGET {

inline constexpr std::size_t streams = 4;

/// An array of this size is large: it may not be in the second-level cache.
inline constexpr std::size_t streamed_bytes = std::size_t{1} << 20;

/// Calls `f(i)` once for each `i` below `count`, going through a part for each stream in step.
template <class F>
TOPN_INLINE void for_each_in_streams(std::size_t count, const F& f) {
  // What `f` writes is stored sooner if it goes to one cache line several times in a row.
  constexpr std::size_t turn = 4;
  const std::size_t part = count / (streams * turn) * turn;
  for (std::size_t first = 0; first < part; first += turn) {
    for (std::size_t i = first; i < streams * part; i += part) {
      TOPN_UNROLL
      for (std::size_t j = 0; j < turn; ++j) f(i + j);
    }
  }
  for (std::size_t i = streams * part; i < count; ++i) f(i);
}

}  // namespace topn::detail::inline TOPN_TARGET
