#pragma once

// One register of numbers. Kernels use it through `dispatch` (dispatch.hpp), and must work for any
// number of lanes, down to one.

#include <topn/core/number.hpp>
#include <topn/simd/avx2.hpp>
#include <topn/simd/neon.hpp>

#include <algorithm>
#include <cstring>

namespace topn::detail::inline TOPN_TARGET {

template <class T, std::size_t Bytes>
struct raw_vector;

template <class T>
struct raw_vector<T, 0> {
  using type = T;
};

#if TOPN_GNU
template <class T, std::size_t Bytes>
struct raw_vector {
  using type [[gnu::vector_size(Bytes)]] = T;
};
#endif

/// Lanes of `T`, with its operators applied to each. A comparison gives a mask: a vector whose
/// lanes are all ones or all zeros. Floating lanes are compared only by `keep_max` and `keep_min`.
/// Signed lanes must not overflow.
template <class T, class Isa>
struct vec {
  using raw_type = typename raw_vector<T, Isa::vector_bytes>::type;
  static constexpr bool is_scalar = Isa::vector_bytes == 0;
  static constexpr std::size_t lanes = is_scalar ? 1 : Isa::vector_bytes / sizeof(T);

  raw_type raw;

  /// From memory of any type and alignment.
  TOPN_INLINE static vec load(const void* from) noexcept {
    raw_type loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    return {loaded};
  }

  /// The same for a vector that is used more than once. GCC would read it again for each use.
  TOPN_INLINE static vec load_once(const void* from) noexcept { return load(from).held(); }

#if TOPN_GNU
  /// From as many numbers of another type. Not for a scalar.
  template <class From>
  TOPN_INLINE static vec convert(const From* from) noexcept {
    typename raw_vector<From, lanes * sizeof(From)>::type loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    return vec{__builtin_convertvector(loaded, raw_type)}.held();
  }
#endif

  /// In a register, and of unknown origin to the compiler, so that -ffast-math can't regroup it.
  [[nodiscard]] TOPN_INLINE vec held() const noexcept {
    raw_type kept = raw;
    if constexpr (requires { hold(Isa{}, kept); }) hold(Isa{}, kept);
    return {kept};
  }

  /// `value` in every lane.
  TOPN_INLINE static vec splat(T value) noexcept {
    if constexpr (is_scalar) {
      return {value};
    } else {
      raw_type filled;
      broadcast(Isa{}, filled, std::bit_cast<bits_t<T>>(value));
      return {filled};
    }
  }

  /// 0, 1, 2 and so on, in lanes of at least 32 bits.
  TOPN_INLINE static vec lane_numbers() noexcept {
    static constexpr T numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    static_assert(sizeof numbers >= sizeof(raw_type));
    return load(numbers);
  }

  TOPN_INLINE void store(void* to) const noexcept {
    const raw_type stored = raw;
    std::memcpy(to, &stored, sizeof stored);
  }

  TOPN_INLINE T operator[]([[maybe_unused]] std::size_t lane) const noexcept {
    if constexpr (is_scalar) {
      return raw;
    } else {
      return raw[lane];
    }
  }

  /// The same bits as lanes of another type.
  template <class U>
    requires(!is_scalar || sizeof(U) == sizeof(T))
  [[nodiscard]] TOPN_INLINE vec<U, Isa> as() const noexcept {
    if constexpr (is_scalar) {
      return {std::bit_cast<U>(raw)};
    } else {
      return {reinterpret_cast<typename vec<U, Isa>::raw_type>(raw)};
    }
  }

  TOPN_INLINE vec operator+(const vec& b) const noexcept { return {raw_type(raw + b.raw)}; }
  TOPN_INLINE vec operator-(const vec& b) const noexcept { return {raw_type(raw - b.raw)}; }
  TOPN_INLINE vec operator&(const vec& b) const noexcept { return {raw_type(raw & b.raw)}; }
  TOPN_INLINE vec operator|(const vec& b) const noexcept { return {raw_type(raw | b.raw)}; }
  TOPN_INLINE vec operator^(const vec& b) const noexcept { return {raw_type(raw ^ b.raw)}; }
  TOPN_INLINE vec operator~() const noexcept { return {raw_type(~raw)}; }

  /// Shifts by one count, or by a count for each lane. Counts must be below the lane's width.
  TOPN_INLINE vec operator<<(int count) const noexcept { return {raw_type(raw << count)}; }
  TOPN_INLINE vec operator>>(int count) const noexcept { return {raw_type(raw >> count)}; }
  TOPN_INLINE vec operator<<(const vec& b) const noexcept { return {raw_type(raw << b.raw)}; }
  TOPN_INLINE vec operator>>(const vec& b) const noexcept { return {raw_type(raw >> b.raw)}; }

  /// On AVX2, signed lanes are ordered in one instruction and unsigned lanes in up to three.
  TOPN_INLINE vec operator==(const vec& b) const noexcept { return mask_of(raw == b.raw); }
  TOPN_INLINE vec operator>(const vec& b) const noexcept { return mask_of(raw > b.raw); }
  TOPN_INLINE vec operator<(const vec& b) const noexcept { return b > *this; }

  /// Of a mask: bit `i` is set if lane `i` is.
  [[nodiscard]] TOPN_INLINE std::uint32_t bits() const noexcept {
    if constexpr (is_scalar) {
      return raw != 0;
    } else {
      return top_bits(Isa{}, raw_type(raw));
    }
  }

  /// Of a mask: `yes` in the lanes that are set, and `no` in the others.
  [[nodiscard]] TOPN_INLINE vec choose(const vec& yes, const vec& no) const noexcept {
    return (*this & yes) | (~*this & no);
  }

  /// Swaps each pair of lanes whose numbers differ in just these bits. Not for a scalar.
  template <std::size_t Bits>
  [[nodiscard]] TOPN_INLINE vec flipped() const noexcept {
    return picked<Bits, 0>(*this, std::make_index_sequence<lanes>());
  }

  /// With the lanes of `other` whose numbers have this bit. Not for a scalar.
  template <std::size_t Bit>
  [[nodiscard]] TOPN_INLINE vec mixed(const vec& other) const noexcept {
    return picked<0, Bit>(other, std::make_index_sequence<lanes>());
  }

  /// Replaces each lane that `given` exceeds. Under -ffast-math, a scalar may let NaN in.
  TOPN_INLINE void keep_max(const vec& given) noexcept { keep<true>(given); }

  /// Replaces each lane that `given` is below.
  TOPN_INLINE void keep_min(const vec& given) noexcept { keep<false>(given); }

 private:
  template <std::size_t Flip, std::size_t Other, std::size_t... I>
  [[nodiscard]] TOPN_INLINE vec picked(const vec& other,
                                       std::index_sequence<I...> /*lanes*/) const noexcept {
#if defined(__clang__)
    return {__builtin_shufflevector(raw, other.raw, (I ^ Flip) + (I & Other ? lanes : 0)...)};
#else
    return {__builtin_shuffle(raw, other.raw, raw_type{(I ^ Flip) + (I & Other ? lanes : 0)...})};
#endif
  }

  template <bool Greatest>
  TOPN_INLINE void keep(const vec& given) noexcept {
    // Copies, as a reference to a member would keep the whole object in memory.
    raw_type kept = raw;
    const raw_type other = given.raw;
    if constexpr (!is_scalar && std::floating_point<T>) {
      keep_extreme<Greatest>(Isa{}, kept, other);
    } else if constexpr (Greatest) {
      kept = other > kept ? other : kept;
    } else {
      kept = other < kept ? other : kept;
    }
    raw = kept;
  }

  TOPN_INLINE static vec mask_of(const auto& compared) noexcept {
    if constexpr (is_scalar) {
      return {static_cast<T>(-static_cast<int>(compared))};
    } else {
      return {reinterpret_cast<raw_type>(compared)};
    }
  }
};

template <class T, class Isa>
TOPN_INLINE T greatest_lane(const vec<T, Isa>& numbers) noexcept {
  T greatest = numbers[0];
  TOPN_UNROLL
  for (std::size_t i = 1; i < vec<T, Isa>::lanes; ++i) greatest = (std::max)(greatest, numbers[i]);
  return greatest;
}

/// The masks that `test` gives for `Count` vectors in memory, narrowed to one.
template <class V, class Isa, std::size_t Count, class Test>
TOPN_INLINE auto narrowed(const char* data, const Test& test) noexcept {
  if constexpr (Count == 1) {
    return test(V::load(data));
  } else {
    auto first = narrowed<V, Isa, Count / 2>(data, test);
    auto raw = first.raw;
    const auto second = narrowed<V, Isa, Count / 2>(data + Count / 2 * sizeof(V), test).raw;
    narrow(Isa{}, raw, second);
    return decltype(first){raw};
  }
}

/// A bit for each of the 64 values of type `T` at `data`, set where `test(vector)` sets the lane.
template <class T, class Isa, class Test>
TOPN_INLINE std::uint64_t bits_of_64(const void* data, const Test& test) noexcept {
  using V = vec<T, Isa>;
  const auto* const bytes = static_cast<const char*>(data);
  std::uint64_t bits = 0;
  if constexpr (V::is_scalar) {
    for (std::size_t i = 0; i < 64; ++i) {
      bits |= std::uint64_t{test(V::load(bytes + i * sizeof(T))).bits()} << i;
    }
  } else {
    // Taking bits out of a register is slow, so it is first filled with a byte for each value.
    TOPN_UNROLL
    for (std::size_t i = 0; i < 64; i += Isa::vector_bytes) {
      const auto mask = narrowed<V, Isa, sizeof(T)>(bytes + i * sizeof(T), test).raw;
      bits |= std::uint64_t{narrowed_bits(Isa{}, mask)} << i;
    }
  }
  return bits;
}

}  // namespace topn::detail::inline TOPN_TARGET
