#pragma once

// The positions of the numbers that pass a gate.
//
// Few numbers pass, and at random places, so a branch on each would be mispredicted. Instead one
// loop notes which blocks of 64 have any, and a second looks at only those.

#include <topn/select/lanes.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The filter hands over its hits after this many blocks, while they are in the first-level cache.
inline constexpr std::size_t window_blocks = 64;

/// What one call of `filter` found.
struct hits {
  std::size_t first = 0;
  std::size_t count = 0;
  /// Positions counted from `first`, with room for the spare ones that `append_bits` writes.
  std::uint16_t offsets[64 * window_blocks + 3];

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

template <class Isa, class Bits>
TOPN_INLINE std::size_t filter_blocks(number_array<Bits> numbers, std::size_t next,
                                      std::size_t size, gate entry, std::size_t wanted,
                                      hits& found) noexcept {
  const block_gate<Bits, Isa> test(entry);
  const std::size_t last = size - 64;  // A short last block overlaps the one before.
  std::size_t starts[window_blocks], noted = 0, first = next;
  while (noted == 0) {
    first = next;
    const std::size_t end = (std::min)(last, first + 64 * (window_blocks - 1));
    for (; next < end && noted < wanted; next += 64) {
      starts[noted] = next;
      noted += test.passes_any({numbers.at(next)});
    }
    if (next >= last) starts[noted++] = std::exchange(next, size);
  }
  std::size_t count = 0, i = 0;
  for (; i < noted && count < wanted; ++i) {
    const std::size_t start = (std::min)(starts[i], last);
    count += append_bits(found.offsets + count, starts[i] - first,
                         test.passing({numbers.at(start)}) >> (starts[i] - start));
  }
  found.first = first;
  found.count = count;
  return i < noted ? starts[i] : next;
}

/// Finds the next few positions in [from, size) whose bits pass the gate: at most 63 more than
/// `wanted`, and perhaps none. Returns how far it came.
template <class Bits>
TOPN_INLINE std::size_t filter(number_array<Bits> numbers, std::size_t from, std::size_t size,
                               gate entry, std::size_t wanted, hits& found) noexcept {
  return dispatch([=, &found]<class Isa>(Isa) TOPN_KERNEL {
    if constexpr (!vec<Bits, Isa>::is_scalar) {
      if (size >= 64) return filter_blocks<Isa>(numbers, from, size, entry, wanted, found);
    }
    const std::size_t end = (std::min)(size, from + 64 * window_blocks);
    std::size_t next = from, count = 0;
    for (; next < end && count < wanted; ++next) {
      if (entry.passes(numbers[next]))
        found.offsets[count++] = static_cast<std::uint16_t>(next - from);
    }
    found.first = from;
    found.count = count;
    return next;
  });
}

}  // namespace topn::detail::inline TOPN_TARGET
