#pragma once

// The positions of the numbers that pass a gate.
//
// Few numbers pass, and at random places, so a branch on each would be mispredicted. Instead one
// loop turns each block of 64 into a word of bits, and a second visits the words that have any.

#include <topn/select/lanes.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// One call of the filter looks at this many blocks, a page or more for each stream.
inline constexpr std::size_t window_blocks = 64 * streams;

/// The filter sees whether it has enough hits after this many blocks.
inline constexpr std::size_t turn_blocks = 16;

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

/// Lists the bits of `words` as hits, until there are `wanted`. Returns how many words that took.
TOPN_INLINE std::size_t list_bits(const std::uint64_t* words, std::size_t size, std::size_t wanted,
                                  hits& found) noexcept {
  for (std::size_t first = 0, count = 0; first < size; first += 64) {
    std::uint64_t busy = 0;
    for (std::size_t i = (std::min)(first + 64, size); i-- > first;) {
      busy += busy + (words[i] != 0);
    }
    for (; busy != 0; busy &= busy - 1) {
      const std::size_t i = first + static_cast<std::size_t>(std::countr_zero(busy));
      if (count >= wanted) return i;
      count += append_bits(found.offsets + count, 64 * i, words[i]);
      found.count = count;
    }
  }
  return size;
}

/// Marks the lanes that do not pass a gate.
template <class Isa, class Bits>
class stopped_lanes {
  using Signed = signed_t<Bits>;

 public:
  // The gate's first pattern is moved to the least signed number.
  TOPN_INLINE explicit stopped_lanes(gate entry) noexcept
      : offset_(vec<Bits, Isa>::splat(static_cast<Bits>(sign_bit<Bits> - entry.first))),
        last_(vec<Signed, Isa>::splat(static_cast<Signed>(entry.span ^ sign_bit<Bits>))) {}

  TOPN_INLINE auto operator()(const vec<Bits, Isa>& bits) const noexcept {
    return (bits + offset_).template as<Signed>() > last_;
  }

 private:
  vec<Bits, Isa> offset_;
  vec<Signed, Isa> last_;
};

/// `filter` for an array that is shorter than a block, but fills a vector.
template <class Isa, class Bits>
TOPN_INLINE std::size_t filter_short(number_array<Bits> numbers, std::size_t from, std::size_t size,
                                     gate entry, hits& found) noexcept {
  using V = vec<Bits, Isa>;
  const stopped_lanes<Isa, Bits> test(entry);
  std::uint64_t stopped = ~std::uint64_t{0} << size;
  for (std::size_t i = from; i < size; i += V::lanes) {
    const std::size_t at = (std::min)(i, size - V::lanes);
    stopped |= std::uint64_t{test(V::load(numbers.at(at))).bits()} << at;
  }
  found.first = from;
  found.count = append_bits(found.offsets, 0, ~stopped >> from);
  return size;
}

/// `filter` for an array of at least one block.
template <class Isa, class Bits>
TOPN_INLINE std::size_t filter_blocks(number_array<Bits> numbers, std::size_t from,
                                      std::size_t size, gate entry, std::size_t wanted,
                                      hits& found) noexcept {
  const std::size_t whole = (size - from) / 64, rest = (size - from) % 64;
  const std::size_t most = (std::min)(whole + (rest != 0), window_blocks);
  const bool is_streamed = size * sizeof(Bits) >= streamed_bytes && whole >= window_blocks;
  const std::size_t step = is_streamed ? window_blocks / streams : 1;
  const stopped_lanes<Isa, Bits> test(entry);
  std::uint64_t words[window_blocks];
  std::size_t blocks = 0, seen = 0;
  // A turn takes a block from each stream, or a few in a row, or the short last block.
  while (blocks < most && (is_streamed || seen < wanted)) {
    const bool is_short = blocks == whole;
    const std::size_t in_a_row =
        is_short ? 1 : (std::min)((std::min)(whole, most) - blocks, turn_blocks);
    const std::size_t turn = is_streamed ? streams : in_a_row;
    const std::size_t first = is_streamed ? blocks / streams : blocks;
    const std::size_t overlap = is_short ? 64 - rest : 0;
    for (std::size_t block = first; block != first + turn * step; block += step) {
      words[block] = ~bits_of_64<Bits, Isa>(numbers.at(from + 64 * block - overlap), test);
      seen += static_cast<std::size_t>(std::popcount(words[block]));
    }
    words[first] >>= overlap;
    blocks += turn;
  }
  found.first = from;
  found.count = 0;
  if (seen != 0) blocks = list_bits(words, blocks, wanted, found);
  return (std::min)(from + 64 * blocks, size);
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
      if (size >= vec<Bits, Isa>::lanes) {
        return filter_short<Isa>(numbers, from, size, entry, found);
      }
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
