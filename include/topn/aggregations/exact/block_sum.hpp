#pragma once

// The exact sum of a block of floating values, in vectors.
//
// Adding 1.5 * 2^52 units to a smaller number rounds it to whole units, and leaves their count in
// the low bits of the sum. So a value is cut into a count of coarse units and, of what that leaves,
// a count of fine ones, and both add up as integers. Every value is first checked to be a whole
// number of fine units. Each cut is then exact in any rounding mode, and meets no subnormal. Values
// that are too widely spread for that get a third, finest unit, which is exact only when rounding
// to nearest.

#include <topn/aggregations/exact/terms.hpp>
#include <topn/core/batch.hpp>
#include <topn/simd/vec.hpp>

#include <optional>

namespace topn::detail::inline TOPN_TARGET {

/// A coarse unit is 2^51 fine ones, and a value is below 2^51 coarse ones.
inline constexpr int unit_bits = fraction_bits - 1;

template <class Isa>
TOPN_INLINE bool rounds_to_nearest() noexcept {
  using V = vec<double, Isa>;
  static constexpr double base = 0x1p52;  // Its last digit is 1.
  const V unknown = V::splat(*static_cast<const volatile double*>(&base));
  const auto plus = [&](double part) TOPN_KERNEL {
    return (unknown + V::splat(part)).held().template as<std::uint64_t>()[0];
  };
  return plus(0.25) != plus(0.75);
}

struct block_units {
  int fine_place;
  bool needs_finest;
};

/// The units for a block that fills at least one vector, if any suit all of it.
template <class Isa, ieee_float T>
TOPN_INLINE std::optional<block_units> units_for(const T* values, std::size_t count) noexcept {
  using V = vec<bits_t<T>, Isa>;
  using Words = vec<std::uint32_t, Isa>;  // Only the top word of a lane matters.
  constexpr int digits = std::numeric_limits<T>::digits;
  constexpr int max_exponent = 2 * std::numeric_limits<T>::max_exponent - 2;
  constexpr int rebias = (special_exponent - 1 - max_exponent) / 2;  // To a double's exponent.

  Words greatest = Words::splat(0), least = ~greatest;
  const auto look = [&](std::size_t i) TOPN_KERNEL {
    const V bits = V::load_once(values + i), doubled = bits + bits;
    greatest.keep_max(doubled.template as<std::uint32_t>());
    least.keep_min((doubled - V::splat(1)).template as<std::uint32_t>());  // Passes over zeros.
  };
  TOPN_UNROLL_BY_4
  for (std::size_t i = 0; i < count - V::lanes; i += V::lanes) look(i);
  look(count - V::lanes);

  const int top = static_cast<int>(greatest_lane(greatest.template as<bits_t<T>>()) >> digits);
  const int place = (std::max)(top + rebias + 2 - unit_bits, fraction_bits + 1);
  if (top > max_exponent || place > max_place) return std::nullopt;
  const V exponents = least.template as<bits_t<T>>() >> digits;
  const auto are_whole_at = [&](int unit) TOPN_KERNEL {
    const int lowest = (std::max)(unit - rebias - (fraction_bits + 1 - digits), 1);
    return (exponents < V::splat(static_cast<bits_t<T>>(lowest))).bits() == 0;
  };
  if (are_whole_at(place)) return block_units{place, false};
  if (place - unit_bits > fraction_bits && are_whole_at(place - unit_bits) &&
      rounds_to_nearest<Isa>()) {
    return block_units{place, true};
  }
  return std::nullopt;
}

/// The bits of 1.5 * 2^52 units that stand at `place`.
constexpr std::uint64_t rounder_for(int place) noexcept {
  return static_cast<std::uint64_t>(place) << fraction_bits | std::uint64_t{1} << unit_bits;
}

/// A signed total whose lowest bit stands at `place`, and a count of the finest units below that.
struct block_total {
  uint128 total;
  int place;
  uint128 finest;
};

/// The exact sum of at most `block_rows` values that fill at least one vector, and suit the units.
template <class Isa, bool HasFinest, ieee_float T>
TOPN_INLINE block_total sum_in_units(const T* values, std::size_t count, int place) noexcept {
  using Doubles = vec<double, Isa>;
  using V = vec<std::uint64_t, Isa>;
  V coarse = V::splat(0), fine = coarse, finest = coarse;
  // Counts a value's whole units, and returns what that leaves.
  const auto cut = [](const Doubles& value, V& counts, int at) TOPN_KERNEL {
    const Doubles rounder = V::splat(rounder_for(at)).template as<double>();
    const Doubles rounded = (value + rounder).held();
    counts = counts + rounded.template as<std::uint64_t>();
    return (value - (rounded - rounder).held()).held();
  };
  const auto add = [&](const Doubles& value) TOPN_KERNEL {
    const Doubles rest = cut(cut(value, coarse, place + unit_bits), fine, place);
    if constexpr (HasFinest) cut(rest, finest, place - unit_bits);
  };
  std::size_t done = 0;
  for (constexpr std::size_t step = 2 * V::lanes; done + step <= count; done += step) {
    prefetch_ahead(values + done, 2 * block_rows * sizeof(T));
    add(Doubles::convert(values + done));
    add(Doubles::convert(values + done + V::lanes));
  }
  for (; done < count; done += V::lanes) {
    // The last vector may overlap the one before it, whose lanes are then zeroed.
    static constexpr std::int64_t masks[] = {0, 0, 0, -1, -1, -1, -1};
    const std::size_t fresh = (std::min)(count - done, V::lanes);
    const Doubles last = Doubles::convert(values + done + fresh - V::lanes);
    add((last.template as<std::uint64_t>() & V::load(masks + 3 + fresh - V::lanes))
            .template as<double>());
  }

  const auto units = [&](const V& sums, int at) TOPN_KERNEL {
    std::uint64_t total = 0 - done * rounder_for(at);
    TOPN_UNROLL
    for (std::size_t lane = 0; lane < V::lanes; ++lane) total += sums[lane];
    return uint128::from_signed(static_cast<std::int64_t>(total));
  };
  return {(units(coarse, place + unit_bits) << unit_bits) + units(fine, place), place,
          HasFinest ? units(finest, place - unit_bits) : uint128{}};
}

/// The same for any values, unless they are spread too widely (doubles, over more than 2^100) or
/// lie at an end of the range.
template <class Isa, ieee_float T>
TOPN_INLINE std::optional<block_total> sum_of_block(const T* values, std::size_t count) noexcept {
  const std::optional<block_units> units = units_for<Isa>(values, count);
  if (!units) return std::nullopt;
  return units->needs_finest ? sum_in_units<Isa, true>(values, count, units->fine_place)
                             : sum_in_units<Isa, false>(values, count, units->fine_place);
}

}  // namespace topn::detail::inline TOPN_TARGET
