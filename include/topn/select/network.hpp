#pragma once

// Sorts a few 32-bit keys by a bitonic network, which has no branch on their order.
//
// Eight vectors make a block, whose keys are numbered down each lane and then across. Most steps
// pair near neighbours, and so are a plain minimum and maximum of two vectors.

#include <topn/simd/vec.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class V>
TOPN_INLINE void order_lanes(V& low, V& high) noexcept {
  const V first = low;
  low.keep_min(high);
  high.keep_max(first);
}

/// Keys in registers, in the vectors `V`.
template <class V>
class key_block {
 public:
  static constexpr std::size_t depth = 8, size = depth * V::lanes;

  /// Where the key with this number lies, in blocks that are stored end to end.
  static constexpr std::size_t offset_of(std::size_t number) noexcept {
    return number / size * size + number % depth * V::lanes + number % size / depth;
  }

  TOPN_INLINE explicit key_block(const std::int32_t* keys) noexcept {
    TOPN_UNROLL
    for (std::size_t i = 0; i < depth; ++i) rows_[i] = V::load_once(keys + i * V::lanes);
  }

  TOPN_INLINE void store(std::int32_t* keys) const noexcept {
    TOPN_UNROLL
    for (std::size_t i = 0; i < depth; ++i) rows_[i].store(keys + i * V::lanes);
  }

  /// Sorts each group of so many lanes.
  template <std::size_t Lanes = V::lanes>
  TOPN_INLINE void sort() noexcept {
    if constexpr (Lanes == 1) {
      order_rows<1, 3, 1, 7, 2, 1>();
    } else {
      sort<Lanes / 2>();
      TOPN_UNROLL
      for (std::size_t i = 0; i < depth / 2; ++i) {
        V& mirrored = rows_[depth - 1 - i];
        V low = rows_[i], high = mirrored.template flipped<Lanes - 1>();
        order_lanes(low, high);
        rows_[i] = low.template mixed<Lanes / 2>(high);
        mirrored = high.template mixed<Lanes / 2>(low).template flipped<Lanes - 1>();
      }
      finish<Lanes / 2>();
    }
  }

  /// The same for groups that are bitonic.
  template <std::size_t Lanes = V::lanes>
  TOPN_INLINE void finish() noexcept {
    if constexpr (Lanes == 1) {
      order_rows<4, 2, 1>();
    } else {
      TOPN_UNROLL
      for (V& row : rows_) {
        V high = row.template flipped<Lanes / 2>();
        order_lanes(row, high);
        row = row.template mixed<Lanes / 2>(high);
      }
      finish<Lanes / 2>();
    }
  }

 private:
  /// Each step orders the pairs of rows whose numbers differ in just those bits.
  template <std::size_t Step, std::size_t... Later>
  TOPN_INLINE void order_rows() noexcept {
    TOPN_UNROLL
    for (std::size_t i = 0; i < depth; ++i) {
      if (i < (i ^ Step)) order_lanes(rows_[i], rows_[i ^ Step]);
    }
    if constexpr (sizeof...(Later) != 0) order_rows<Later...>();
  }

  V rows_[depth];
};

/// Orders each key whose offset has this bit against the one whose offset differs by `Flip` and
/// `step`. Keys past the end would be the greatest, and so would not move.
template <class V, std::size_t Flip>
TOPN_INLINE void order_vectors(std::int32_t* keys, std::size_t size, std::size_t bit,
                               std::size_t step) noexcept {
  for (std::size_t later = bit; later < size; later = (later + V::lanes) | bit) {
    V low = V::load_once(keys + (later ^ step));
    V high = V::load_once(keys + later).template flipped<Flip>();
    order_lanes(low, high);
    low.store(keys + (later ^ step));
    high.template flipped<Flip>().store(keys + later);
  }
}

/// Sorts keys that fill whole blocks, least first.
template <class V>
TOPN_INLINE void sort_keys(std::int32_t* keys, std::size_t size) noexcept {
  constexpr std::size_t block = key_block<V>::size;
  for (std::size_t first = 0; first < size; first += block) {
    key_block<V> own(keys + first);
    own.sort();
    own.store(keys + first);
  }
  for (std::size_t half = block; half < size; half *= 2) {
    order_vectors<V, V::lanes - 1>(keys, size, half, 2 * half - V::lanes);
    for (std::size_t bit = half / 2; bit >= block; bit /= 2) {
      order_vectors<V, 0>(keys, size, bit, bit);
    }
    for (std::size_t first = 0; first < size; first += block) {
      key_block<V> own(keys + first);
      own.finish();
      own.store(keys + first);
    }
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
