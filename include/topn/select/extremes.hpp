#pragma once

// The least and the greatest of many numbers, in one pass.

#include <topn/select/lanes.hpp>

#include <array>

namespace topn::detail::inline TOPN_TARGET {

/// The best number at one end of the order.
template <class T>
struct extreme {
  /// Its ordinal. If there is only NaN, that of the worst number.
  bits_t<T> rank = worst_ordinal<T>;
  /// The start of the stretch in which it first occurs.
  std::size_t stretch = 0;

  TOPN_INLINE void keep(bits_t<T> other, std::size_t its_stretch) noexcept {
    stretch = other > rank ? its_stretch : stretch;
    rank = (std::max)(rank, other);
  }
};

/// Lanes are reduced to one number after each stretch. It is a small part of the array, so that the
/// search for a position is short, but long enough for the reduction to cost nothing, and if
/// possible for its streams to lie pages apart.
template <class T>
constexpr std::size_t stretch_for(std::size_t size) noexcept {
  constexpr std::size_t parts = 64, min_bytes = 16 << 10, max_bytes = 256 << 10;
  return std::clamp(size * sizeof(T) / parts / min_bytes * min_bytes, min_bytes, max_bytes) /
         sizeof(T);
}

/// The best number seen in each lane of one vector for each stream.
template <direction Best, class T, class Isa>
class best_lanes {
  using V = vec<T, Isa>;

 public:
  TOPN_INLINE best_lanes() noexcept {
    TOPN_UNROLL
    for (std::size_t i = 0; i < streams; ++i) best_[i] = V::splat(worst_number<Best, T>);
  }

  TOPN_INLINE void add(std::size_t stream, const V& numbers) noexcept {
    keep_best<Best>(best_[stream], numbers);
  }

  /// The ordinal of the best of all lanes. It uses them up.
  TOPN_INLINE bits_t<T> reduce() noexcept {
    TOPN_UNROLL
    for (std::size_t i = 1; i < streams; ++i) keep_best<Best>(best_[0], best_[i]);
    return unsigned_ordinal(greatest_lane(signed_ordinals<Best>(best_[0])));
  }

 private:
  V best_[streams];
};

/// The extremes of an array that fills at least one vector.
template <class T, class Isa, direction... Bests>
TOPN_INLINE auto extremes_by_lane(number_array<T> numbers, std::size_t size) noexcept {
  constexpr std::size_t lanes = vec<T, Isa>::lanes, piece = 2 * lanes;
  const std::size_t stretch = stretch_for<T>(size);
  const bool is_streamed = size * sizeof(T) >= streamed_bytes;
  std::array<extreme<T>, sizeof...(Bests)> found;
  for (std::size_t first = 0; first < size; first += stretch) {
    [&](auto&&... best) TOPN_KERNEL {
      const auto add = [&](std::size_t stream, std::size_t i) TOPN_KERNEL {
        const auto loaded = vec<T, Isa>::load_once(numbers.at(i));
        (best.add(stream, loaded), ...);
      };
      const std::size_t count = (std::min)(size - first, stretch);
      const std::size_t steps = count / (streams * piece);
      // In a small array, the streams take turns at consecutive pieces.
      const std::size_t apart = is_streamed ? steps * piece : piece;
      const std::size_t step = is_streamed ? piece : streams * piece;
      for (std::size_t i = first; i != first + steps * step; i += step) {
        TOPN_UNROLL
        for (std::size_t stream = 0; stream < streams; ++stream) {
          add(stream, i + stream * apart);
          add(stream, i + stream * apart + lanes);
        }
      }
      for (std::size_t i = steps * streams * piece; i < count; i += lanes) {
        add(0, (std::min)(first + i, size - lanes));
      }
      std::size_t side = 0;
      (found[side++].keep(best.reduce(), first), ...);
    }(best_lanes<Bests, T, Isa>()...);
  }
  return found;
}

/// The same by comparing integers, for where the processor's floating comparisons are not exact.
template <direction Best, class Isa, class T>
TOPN_INLINE extreme<T> extreme_by_ordinals(number_array<T> numbers, std::size_t size) noexcept {
  using V = vec<T, Isa>;
  auto best = signed_ordinals<Best>(V::splat(worst_number<Best, T>));
  for (std::size_t i = 0; i < size; i += V::lanes) {
    best.keep_max(signed_ordinals<Best>(V::load(numbers.at((std::min)(i, size - V::lanes)))));
  }
  return {unsigned_ordinal(greatest_lane(best)), 0};
}

/// The extreme in each of the directions.
template <class T, direction... Bests>
TOPN_INLINE auto find_extremes(number_array<T> numbers, std::size_t size) noexcept {
  return dispatch([=]<class Isa>(Isa) TOPN_KERNEL {
    if constexpr (!vec<T, Isa>::is_scalar) {
      if (size >= vec<T, Isa>::lanes) {
        if (compares_exactly<T, Isa>()) return extremes_by_lane<T, Isa, Bests...>(numbers, size);
        if constexpr (ieee_float<T>) {
          return std::array{extreme_by_ordinals<Bests, Isa>(numbers, size)...};
        }
      }
    }
    std::array<extreme<T>, sizeof...(Bests)> found;
    for (std::size_t i = 0; i < size; ++i) {
      std::size_t side = 0;
      (found[side++].keep(ordinal<Bests>(numbers[i]), i), ...);
    }
    return found;
  });
}

/// Where an extreme of these numbers first occurs; 0 if all are NaN.
template <direction Best, class T>
std::size_t position_of(extreme<T> best, number_array<T> numbers, std::size_t size) noexcept {
  using Bits = bits_t<T>;
  // A floating zero is looked for with either sign.
  const auto mask = static_cast<Bits>(
      ieee_float<T> && best.rank == sign_bit<T> ? sign_bit<T> - 1 : ~std::uint64_t{0});
  const Bits wanted = std::bit_cast<Bits>(number_with<Best, T>(best.rank)) & mask;
  return dispatch([=]<class Isa>(Isa) TOPN_KERNEL -> std::size_t {
    using V = vec<Bits, Isa>;
    std::size_t i = best.stretch;
    if constexpr (!V::is_scalar) {
      const auto matches = [&](const V& bits)
                               TOPN_KERNEL { return (bits & V::splat(mask)) == V::splat(wanted); };
      for (; size >= 64 && i < size; i += 64) {
        const std::size_t start = (std::min)(i, size - 64);
        const std::uint64_t word = bits_of_64<Bits, Isa>(numbers.at(start), matches);
        if (word != 0) return start + static_cast<std::size_t>(std::countr_zero(word));
      }
    }
    for (; i < size; ++i) {
      if ((std::bit_cast<Bits>(numbers[i]) & mask) == wanted) return i;
    }
    return 0;
  });
}

/// The very number that an extreme stands for: the earliest zero, or NaN, with its own bits.
template <direction Best, class T>
T value_of(extreme<T> best, number_array<T> numbers, std::size_t size) noexcept {
  if constexpr (ieee_float<T>) {
    if (best.rank == sign_bit<T> || best.rank == worst_ordinal<T>) {
      return numbers[position_of<Best>(best, numbers, size)];
    }
  }
  return number_with<Best, T>(best.rank);
}

}  // namespace topn::detail::inline TOPN_TARGET
