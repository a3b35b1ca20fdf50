#pragma once

// The positions of the numbers that pass a gate.
//
// Few numbers pass, and at random places, so a branch on each would be mispredicted. Instead one
// loop notes which blocks of 64 have any, and a second looks at only those.

#include <topn/select/lanes.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The filter hands over its hits after this many blocks, while they are in the first-level cache.
inline constexpr std::size_t window_blocks = 64;

/// An array of this size may not be in the second-level cache, and is read in several streams.
inline constexpr std::size_t streamed_bytes = std::size_t{1} << 20;

/// The most hits that one call looks for.
inline constexpr std::size_t max_hits = 2048;

/// What one call of `filter` found.
struct hits {
  std::size_t first = 0;
  std::size_t count = 0;
  /// Positions counted from `first`, with room for a last block and for the spare ones that
  /// `append_bits` writes.
  std::uint16_t offsets[max_hits + 64 + 3];

  [[nodiscard]] std::size_t position(std::size_t i) const noexcept { return first + offsets[i]; }
};

/// Writes `first + i` for each bit `i` of `word`, and returns how many. Few words have over three,
/// and writing that many whatever the count saves a mispredicted branch.
TOPN_INLINE std::size_t append_bits(std::uint16_t* out, std::size_t first,
                                    std::uint64_t word) noexcept {
  const auto count = static_cast<std::size_t>(std::popcount(word));
  do {
    TOPN_UNROLL
    for (int i = 0; i < 3; ++i) {
      // The top bit spares the compiler a test for zero.
      *out++ = static_cast<std::uint16_t>(
          first + static_cast<std::size_t>(std::countr_zero(word | sign_bit<std::uint64_t>)));
      word &= word - 1;
    }
  } while (word != 0);
  return count;
}

/// A gate for a block of 64 numbers.
template <class Bits, class Isa>
class block_gate {
  using V = vec<Bits, Isa>;
  using Signed = vec<signed_t<Bits>, Isa>;

 public:
  TOPN_INLINE explicit block_gate(gate entry) noexcept
      : offset_(V::splat(static_cast<Bits>(sign_bit<Bits> - entry.first))),
        last_(Signed::splat(static_cast<signed_t<Bits>>(entry.span ^ sign_bit<Bits>))) {}

  [[nodiscard]] TOPN_INLINE bool passes_any(number_array<Bits> block) const noexcept {
    // AVX2 has no minimum of 64-bit lanes.
    constexpr bool by_minimum = sizeof(Bits) < 8;
    Signed all = by_minimum ? moved(V::load(block.data)) : moved(V::load(block.data)) > last_;
    TOPN_UNROLL
    for (std::size_t i = V::lanes; i < 64; i += V::lanes) {
      if constexpr (by_minimum) {
        all.keep_min(moved(V::load(block.at(i))));
      } else {
        all = all & (moved(V::load(block.at(i))) > last_);
      }
    }
    return (by_minimum ? all > last_ : all).bits() != (std::uint64_t{1} << V::lanes) - 1;
  }

  [[nodiscard]] TOPN_INLINE std::uint64_t passing(number_array<Bits> block) const noexcept {
    return ~bits_of_64<Bits, Isa>(
        block.data, [this](const V& bits) TOPN_KERNEL { return moved(bits) > last_; });
  }

 private:
  /// Moves the gate's first pattern to the least signed number.
  [[nodiscard]] TOPN_INLINE Signed moved(const V& bits) const noexcept {
    return (bits + offset_).template as<signed_t<Bits>>();
  }

  V offset_;
  Signed last_;
};

/// Writes the numbers of the blocks that have a hit, among those of one window for each stream.
template <class Isa, class Bits>
TOPN_INLINE std::size_t note_in_streams(number_array<Bits> numbers,
                                        const block_gate<Bits, Isa>& test,
                                        std::uint16_t* blocks) noexcept {
  std::uint64_t found[streams] = {};
  for (std::size_t i = 0; i < window_blocks; ++i) {
    for (std::size_t stream = 0; stream < streams; ++stream) {
      found[stream] |=
          std::uint64_t{test.passes_any({numbers.at(64 * (stream * window_blocks + i))})} << i;
    }
  }
  std::size_t noted = 0;
  for (std::size_t stream = 0; stream < streams; ++stream) {
    noted += append_bits(blocks + noted, stream * window_blocks, found[stream]);
  }
  return noted;
}

template <class Isa, class Bits>
TOPN_INLINE std::size_t filter_blocks(number_array<Bits> numbers, std::size_t next,
                                      std::size_t size, gate entry, std::size_t wanted,
                                      hits& found) noexcept {
  constexpr std::size_t streamed_rows = 64 * window_blocks * streams;
  const block_gate<Bits, Isa> test(entry);
  const std::size_t last = size - 64;  // A short last block overlaps the one before.
  std::uint16_t blocks[window_blocks * streams + 3];
  std::size_t noted = 0, first = next;
  while (noted == 0) {
    first = next;
    if (size * sizeof(Bits) >= streamed_bytes && next + streamed_rows < last) {
      noted = note_in_streams<Isa>(number_array<Bits>{numbers.at(first)}, test, blocks);
      next += streamed_rows;
      continue;
    }
    std::uint16_t block = 0;
    for (const std::size_t end = (std::min)(last, first + 64 * window_blocks);
         next < end && noted < wanted; next += 64) {
      blocks[noted] = block++;
      noted += test.passes_any({numbers.at(next)});
    }
    if (next < last) continue;
    blocks[noted++] = block;
    next = size;
  }
  std::size_t count = 0, i = 0;
  for (; i < noted && count < wanted; ++i) {
    const std::size_t offset = std::size_t{64} * blocks[i],
                      start = (std::min)(first + offset, last);
    count += append_bits(found.offsets + count, offset,
                         test.passing({numbers.at(start)}) >> (first + offset - start));
  }
  found.first = first;
  found.count = count;
  return i < noted ? first + std::size_t{64} * blocks[i] : next;
}

/// Finds the next few positions in [from, size) whose bits pass the gate: at most 63 more than
/// `wanted`, and perhaps none. Returns how far it came.
template <class Bits>
TOPN_INLINE std::size_t filter(number_array<Bits> numbers, std::size_t from, std::size_t size,
                               gate entry, std::size_t wanted, hits& found) noexcept {
  wanted = (std::min)(wanted, max_hits);
  return dispatch([=, &found]<class Isa>(Isa) TOPN_KERNEL {
    if constexpr (!vec<Bits, Isa>::is_scalar) {
      if (size >= 64) return filter_blocks<Isa>(numbers, from, size, entry, wanted, found);
    }
    const std::size_t end = (std::min)(size, from + 64 * window_blocks);
    std::size_t next = from, count = 0;
    for (; next < end && count < wanted; ++next) {
      if (entry.passes(numbers[next])) {
        found.offsets[count++] = static_cast<std::uint16_t>(next - from);
      }
    }
    found.first = from;
    found.count = count;
    return next;
  });
}

}  // namespace topn::detail::inline TOPN_TARGET
