#pragma once

// The least and the greatest of many numbers, in one pass.

#include <topn/select/lanes.hpp>
#include <topn/select/lead.hpp>
#include <topn/select/shortlist.hpp>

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

/// Independent vectors in flight, to cover the latency of a comparison.
inline constexpr std::size_t extreme_vectors = 4;

/// Whether the processor's own floating comparisons can be trusted. Linking with -ffast-math makes
/// it read subnormal numbers as zero.
template <class T, class Isa>
TOPN_INLINE bool compares_exactly() noexcept {
  static constexpr bits_t<T> least_subnormal = 1;
  auto probe = vec<T, Isa>::splat(0);
  probe.keep_max(
      vec<bits_t<T>, Isa>::splat(*static_cast<const volatile bits_t<T>*>(&least_subnormal))
          .template as<T>());
  return probe.template as<bits_t<T>>()[0] != 0;
}

template <class T, class Isa, bool Native, direction... Bests>
TOPN_INLINE auto extremes_by_lane(number_array<T> numbers, std::size_t size) noexcept {
  constexpr std::size_t step = extreme_vectors * vec<T, Isa>::lanes;
  const std::size_t stretch = stretch_for<T>(size);
  std::array<extreme<T>, sizeof...(Bests)> found;
  for (std::size_t first = 0; first < size; first += stretch) {
    [&](auto&&... best) TOPN_KERNEL {
      const std::size_t end = (std::min)(size, first + stretch);
      // Steps that would pass the end read the last numbers again.
      const std::size_t length = (end - first + streams * step - 1) / (streams * step) * step;
      for (std::size_t i = first; i < first + length; i += step) {
        for (std::size_t stream = 0; stream < streams; ++stream) {
          (best.add({numbers.at((std::min)(i + stream * length, end - step))}), ...);
        }
      }
      std::size_t side = 0;
      (found[side++].keep(best.reduce(), first), ...);
    }(best_lanes<Bests, T, Isa, extreme_vectors, Native>()...);
  }
  return found;
}

/// The extreme in each of the directions.
template <class T, direction... Bests>
std::array<extreme<T>, sizeof...(Bests)> find_extremes(number_array<T> numbers,
                                                       std::size_t size) noexcept {
  return dispatch([=]<class Isa>(Isa) TOPN_KERNEL {
    if constexpr (!vec<T, Isa>::is_scalar) {
      if (size >= extreme_vectors * vec<T, Isa>::lanes) {
        if constexpr (ieee_float<T> && std::same_as<Isa, avx2_isa>) {
          if (compares_exactly<T, Isa>()) {
            return extremes_by_lane<T, Isa, true, Bests...>(numbers, size);
          }
        }
        return extremes_by_lane<T, Isa, !ieee_float<T>, Bests...>(numbers, size);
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

/// Calls `f(numbers, first, count)` on consecutive arrays that make up the keys of a batch of
/// `Row`: the one in which they lie, or blocks into which they are gathered.
template <class Row, class Ranking, class Rows, class F>
  requires ranks_by_number<Ranking, Row>
TOPN_INLINE void for_each_array(const Ranking& ranking, const Rows& rows, const F& f) {
  using T = typename lead_t<Ranking, Row>::number;
  if constexpr (ranks_by_array<Ranking, Row, Rows>) {
    if (rows.size() != 0) {
      f(number_array<T>{key_array(rows, unreversed(ranking.key))}, 0, rows.size());
    }
  } else {
    for_each_block(rows, [&](const Rows block, std::size_t first) {
      T keys[block_rows];
      const std::size_t count = block.size();
      TOPN_UNROLL_BY_4
      for (std::size_t i = 0; i < count; ++i) {
        keys[i] = lead_of<Ranking>(ranking.template key_of<Row>(block[i])).value;
      }
      f(number_array<T>{keys}, first, count);
    });
  }
}

/// The best of one or more rows; the earliest, if several tie.
template <class Row, class Ranking, class Rows>
candidate best_candidate(const Ranking& ranking, const Rows& rows) {
  constexpr direction end = lead_t<Ranking, Row>::best;
  candidate best{0, 0};
  for_each_array<Row>(ranking, rows,
                      [&]<class T>(number_array<T> numbers, std::size_t first, std::size_t count) {
                        const extreme<T> found = find_extremes<T, end>(numbers, count)[0];
                        if (found.rank <= best.rank) return;
                        const std::size_t position = position_of<end>(found, numbers, count);
                        // Where all are NaN, the extreme is not among them.
                        if (ordinal<end>(numbers[position]) == found.rank) {
                          best = {found.rank, first + position};
                        }
                      });
  return best;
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

/// Calls `f` on a few of a batch's keys, among which are the extremes of all in each direction.
template <class Row, direction... Bests, class Ranking, class Rows, class F>
void for_each_extreme(const Ranking& ranking, const Rows& rows, const F& f) {
  for_each_array<Row>(
      ranking, rows,
      [&]<class T>(number_array<T> numbers, std::size_t /*first*/, std::size_t count) {
        const auto found = find_extremes<T, Bests...>(numbers, count);
        std::size_t side = 0;
        (f(value_of<Bests>(found[side++], numbers, count)), ...);
      });
}

}  // namespace topn::detail::inline TOPN_TARGET
