#pragma once

// Vector steps that the selection kernels share.

#include <topn/select/gate.hpp>
#include <topn/select/streams.hpp>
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

/// Replaces each lane of `kept` that `given` beats. NaN is passed over.
template <direction Best, class T, class Isa>
TOPN_INLINE void keep_best(vec<T, Isa>& kept, const vec<T, Isa>& given) noexcept {
  if constexpr (Best == direction::greatest) {
    kept.keep_max(given);
  } else {
    kept.keep_min(given);
  }
}

/// Whether `keep_best` can be trusted. Linking with -ffast-math makes the processor read subnormal
/// numbers as zero.
template <class T, class Isa>
TOPN_INLINE bool compares_exactly() noexcept {
  if constexpr (!ieee_float<T> || vec<T, Isa>::is_scalar) {
    return !ieee_float<T>;
  } else {
    static constexpr bits_t<T> least_subnormal = 1;
    auto probe = vec<T, Isa>::splat(0);
    probe.keep_max(
        vec<bits_t<T>, Isa>::splat(*static_cast<const volatile bits_t<T>*>(&least_subnormal))
            .template as<T>());
    return probe.template as<bits_t<T>>()[0] != 0;
  }
}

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
