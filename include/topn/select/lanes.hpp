#pragma once

// Vector steps that the selection kernels share.

#include <topn/select/gate.hpp>
#include <topn/simd/vec.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class T>
using signed_t = std::make_signed_t<bits_t<T>>;

/// Numbers of type `T` in an array. It may have been declared with any type of the same
/// representation, so it is read as bytes.
template <class T>
struct number_array {
  const void* data;

  [[nodiscard]] TOPN_INLINE const void* at(std::size_t i) const noexcept {
    return static_cast<const char*>(data) + i * sizeof(T);
  }
  TOPN_INLINE T operator[](std::size_t i) const noexcept {
    T value;
    std::memcpy(&value, at(i), sizeof value);
    return value;
  }
};

/// A large array is read in this many places at once. The processor fetches ahead of each, which
/// brings a quarter more from memory than a single stream does.
inline constexpr std::size_t streams = 4;

/// The `ordinal` of each lane with its top bit flipped, as AVX2 only orders signed lanes.
template <direction Best, class T, class Isa>
TOPN_INLINE vec<signed_t<T>, Isa> signed_ordinals(const vec<T, Isa>& numbers) noexcept {
  using V = vec<signed_t<T>, Isa>;
  const V sign = V::splat(static_cast<signed_t<T>>(sign_bit<T>));
  const V bits = numbers.template as<signed_t<T>>();
  if constexpr (ieee_float<T>) {
    const V magnitude = bits & ~sign;
    const V worse = (Best == direction::greatest ? bits : ~bits) < V::splat(0);
    const V is_nan = magnitude > V::splat(infinity_bits<T>);
    return is_nan.choose(sign, (magnitude ^ worse) - worse);
  } else {
    const V ascending = std::is_signed_v<T> ? bits : bits ^ sign;
    return Best == direction::greatest ? ascending : ~ascending;
  }
}

/// A lane of `signed_ordinals` as a plain ordinal.
template <class Signed>
constexpr bits_t<Signed> unsigned_ordinal(Signed lane) noexcept {
  return static_cast<bits_t<Signed>>(static_cast<bits_t<Signed>>(lane) ^ sign_bit<Signed>);
}

/// The number that has this ordinal, which must not be NaN's. A zero may come with either sign.
template <direction Best, class T>
constexpr T number_with(bits_t<T> rank) noexcept {
  using Bits = bits_t<T>;
  constexpr Bits sign = sign_bit<T>;
  if constexpr (ieee_float<T>) {
    const Bits bits = rank >= sign ? rank - sign : (sign - rank) | sign;
    return std::bit_cast<T>(Best == direction::greatest ? bits : bits ^ sign);
  } else {
    const Bits ascending = Best == direction::greatest ? rank : static_cast<Bits>(~rank);
    return static_cast<T>(std::is_signed_v<T> ? ascending ^ sign : ascending);
  }
}

template <class T, class Isa>
TOPN_INLINE T greatest_lane(const vec<T, Isa>& numbers) noexcept {
  T greatest = numbers[0];
  TOPN_UNROLL
  for (std::size_t i = 1; i < vec<T, Isa>::lanes; ++i) greatest = (std::max)(greatest, numbers[i]);
  return greatest;
}

/// The best number seen in each lane of `Count` vectors. NaN is passed over. If `Native`, the
/// processor compares floating lanes itself, which is faster but at the mercy of -ffast-math.
template <direction Best, class T, class Isa, std::size_t Count, bool Native>
class best_lanes {
  using V = vec<T, Isa>;
  using Ranks = vec<signed_t<T>, Isa>;

 public:
  TOPN_INLINE best_lanes() noexcept {
    const V worst = V::splat(number_with<Best, T>(worst_ordinal<T>));
    TOPN_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if constexpr (Native) {
        best_[i] = worst;
      } else {
        best_[i] = signed_ordinals<Best>(worst);
      }
    }
  }

  /// Takes in `Count` vectors from memory.
  TOPN_INLINE void add(number_array<T> numbers) noexcept {
    TOPN_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if constexpr (Native) {
        keep(best_[i], V::load(numbers.at(i * V::lanes)));
      } else {
        keep(best_[i], signed_ordinals<Best>(V::load(numbers.at(i * V::lanes))));
      }
    }
  }

  /// The signed ordinals of the `i`-th vector.
  [[nodiscard]] TOPN_INLINE Ranks ranks(std::size_t i) const noexcept {
    if constexpr (Native) {
      return signed_ordinals<Best>(best_[i]);
    } else {
      return best_[i];
    }
  }

  /// The ordinal of the best of all lanes. It uses them up.
  TOPN_INLINE bits_t<T> reduce() noexcept {
    TOPN_UNROLL
    for (std::size_t i = 1; i < Count; ++i) keep(best_[0], best_[i]);
    return unsigned_ordinal(greatest_lane(ranks(0)));
  }

 private:
  using Kept = std::conditional_t<Native, V, Ranks>;

  TOPN_INLINE static void keep(Kept& kept, const Kept& given) noexcept {
    if constexpr (Native && Best == direction::least) {
      kept.keep_min(given);
    } else {
      kept.keep_max(given);
    }
  }

  Kept best_[Count];
};

/// Kernels on short arrays work on this many values at a time: a cache line of floats.
inline constexpr std::size_t run_length = 16;

/// Sets `ranks[i]` to the number of `values` that exceed `values[i]`. This takes count² steps, but
/// has no branch to mispredict. Both arrays must be padded to a multiple of `run_length`.
template <class Isa, class Signed>
TOPN_INLINE void count_greater(number_array<Signed> values, std::size_t count,
                               Signed* ranks) noexcept {
  using V = vec<Signed, Isa>;
  constexpr std::size_t width = V::is_scalar ? 1 : run_length / V::lanes;
  for (std::size_t first = 0; first < count; first += width * V::lanes) {
    V own[width], above[width];
    TOPN_UNROLL
    for (std::size_t v = 0; v < width; ++v) {
      own[v] = V::load(values.at(first + v * V::lanes));
      above[v] = V::splat(0);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const V other = V::splat(values[i]);
      TOPN_UNROLL
      for (std::size_t v = 0; v < width; ++v) above[v] = above[v] - (other > own[v]);
    }
    TOPN_UNROLL
    for (std::size_t v = 0; v < width; ++v) above[v].store(ranks + first + v * V::lanes);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
