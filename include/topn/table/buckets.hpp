#pragma once

// A hashed index: buckets of eight slots that fill from the front with tagged group ids. Until a
// bucket is full, its last slot says which was filled last, and is then a valid id as well.
//
// The top bits of a hash choose a bucket, and the next ones are its tag, in the room that ids
// leave. A key whose bucket was full lies in a later one. At half load that is under one key in a
// hundred.

#include <topn/core/column.hpp>
#include <topn/simd/baseline.hpp>
#include <topn/simd/vec.hpp>
#include <topn/table/hash.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

/// The few scalars that a loop keeps in registers. It works on codes: a word's bucket in the high
/// half, and the bits of its tag in the low.
struct buckets_view {
  static constexpr group_id absent = ~group_id{0};
  static constexpr std::uint32_t width = 8;
  static constexpr std::uint32_t occupied = std::uint32_t{1} << 31;

  std::uint32_t* slots;
  std::uint64_t multiplier;
  std::uint32_t mask;  // The number of slots, less one. Also the bits that hold an id.
  unsigned shift;

  static unsigned shift_for(std::size_t capacity) noexcept {
    return static_cast<unsigned>(32 - std::countr_zero(capacity / width));
  }

  [[nodiscard]] TOPN_INLINE std::uint64_t code(std::uint64_t word) const noexcept {
    return word * multiplier >> shift & ~std::uint64_t{occupied | mask};
  }

  [[nodiscard]] TOPN_INLINE std::uint32_t* bucket(std::uint64_t code) const noexcept {
    return slots + (code >> 32) * width;
  }

  /// Some valid id: nearly always the key's own, and mostly one of the first if it is new.
  [[nodiscard]] TOPN_INLINE group_id guess(std::uint64_t code) const noexcept {
    const std::uint32_t* const eight = bucket(code);
    return eight[lowest(matches(eight, code) | 1U << (width - 1))] & mask;
  }

  /// A guess for as many codes as `V` has lanes. No step leaves the vector registers.
  template <class V>
  TOPN_INLINE void guess_lanes(const std::uint64_t* codes, group_id* ids) const noexcept {
    const V least = least_untagged<V, V::lanes>(codes);
    (least & V::splat(static_cast<std::int32_t>(mask)) & is_match(least)).store(ids);
  }

  /// The id that satisfies `is_key`, or `absent`. Adds the full buckets that it passed to
  /// `detours`.
  template <class IsKey>
  TOPN_INLINE group_id search(std::uint64_t code, const IsKey& is_key, std::size_t& detours) const {
    for (const std::uint32_t* eight = bucket(code);; eight = after(eight), ++detours) {
      for (std::uint32_t rest = matches(eight, code); rest != 0; rest &= rest - 1) {
        const group_id id = eight[lowest(rest)] & mask;
        if (is_key(id)) [[likely]] {
          return id;
        }
      }
      if (eight[width - 1] < occupied) [[likely]] {
        return absent;
      }
    }
  }

  /// Enters a new key, and returns the full buckets that it passed.
  TOPN_INLINE std::size_t insert(std::uint64_t code, group_id id) const noexcept {
    std::uint32_t* eight = bucket(code);
    std::size_t detours = 0;
    for (; eight[width - 1] >= occupied; ++detours) eight = after(eight);
    const std::uint32_t place = eight[width - 1] + eight[0] / occupied;
    eight[width - 1] = place;
    eight[place] = static_cast<std::uint32_t>(code) | occupied | id;
    return detours;
  }

 private:
  TOPN_INLINE static unsigned lowest(std::uint32_t bits) noexcept {
    return static_cast<unsigned>(std::countr_zero(bits));
  }

  /// Removing a slot's own tag leaves `occupied` over an id: one of the least signed numbers.
  template <class V>
  TOPN_INLINE static V untagged(const std::uint32_t* some, std::uint32_t tag) noexcept {
    return V::load(some) ^ V::splat(static_cast<std::int32_t>(tag));
  }
  template <class V>
  [[nodiscard]] TOPN_INLINE V is_match(const V& untagged) const noexcept {
    return untagged < V::splat(static_cast<std::int32_t>(occupied + mask + 1));
  }

  /// The least untagged slot for the i-th of `Count` codes lies in a lane that is i modulo `Count`.
  template <class V, std::size_t Count>
  TOPN_INLINE V least_untagged(const std::uint64_t* codes) const noexcept {
    if constexpr (Count == 1) {
      // Each half is read by itself, which takes no shift and no move between kinds of register.
      const auto half = [&](bool high) TOPN_KERNEL {
        const bool is_second = high == (std::endian::native == std::endian::little);
        return read_word<std::uint32_t>(reinterpret_cast<const char*>(codes) + (is_second ? 4 : 0));
      };
      const std::uint32_t* const eight = slots + std::size_t{half(true)} * width;
      V least = untagged<V>(eight, half(false));
      TOPN_UNROLL
      for (std::size_t i = V::lanes; i < width; i += V::lanes) {
        least.keep_min(untagged<V>(eight + i, half(false)));
      }
      return least;
    } else {
      constexpr std::size_t bit = Count / 2;
      const V first = least_untagged<V, bit>(codes), second = least_untagged<V, bit>(codes + bit);
      V least = first.template mixed<bit>(second);
      least.keep_min(second.template mixed<bit>(first).template flipped<bit>());
      return least;
    }
  }

  /// A bit for each slot with the code's tag.
  TOPN_INLINE std::uint32_t matches(const std::uint32_t* eight, std::uint64_t code) const noexcept {
    using V = vec<std::int32_t, baseline_isa>;
    std::uint32_t bits = 0;
    TOPN_UNROLL
    for (std::size_t i = 0; i < width; i += V::lanes) {
      bits |= is_match(untagged<V>(eight + i, static_cast<std::uint32_t>(code))).bits() << i;
    }
    return bits;
  }

  TOPN_INLINE std::uint32_t* after(const std::uint32_t* eight) const noexcept {
    return slots + ((static_cast<std::size_t>(eight - slots) + width) & mask);
  }
};

/// Guesses the id for each code.
template <std::same_as<buckets_view> View>  // A template costs nothing to a file that has no table.
void guess_all(const View& buckets, const std::uint64_t* codes, std::size_t count, group_id* ids) {
  dispatch([=]<class Isa>(Isa) TOPN_KERNEL {
    const View view = buckets;
    const std::uint64_t* const from = codes;
    group_id* const to = ids;
    using V = vec<std::int32_t, Isa>;
    std::size_t i = 0;
    if constexpr (!V::is_scalar) {
      for (; i + V::lanes <= count; i += V::lanes) view.template guess_lanes<V>(from + i, to + i);
    }
    for (; i < count; ++i) to[i] = view.guess(from[i]);
  });
}

}  // namespace topn::detail::inline TOPN_TARGET
