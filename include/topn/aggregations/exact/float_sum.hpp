#pragma once

// The exact sum of floating values, in 24 bytes.
//
// Nearly every real total fits 128 bits once its lowest place is chosen well, and then adding a
// value is one shift and one 128-bit addition. A total that outgrows that moves to a
// `long_sum` on the heap.

#include <topn/aggregations/exact/long_sum.hpp>
#include <topn/aggregations/exact/terms.hpp>

#include <limits>
#include <optional>
#include <utility>

namespace topn::detail::inline TOPN_TARGET {

TOPN_COLD inline std::uint64_t subnormal_as_double_bits(std::uint32_t magnitude,
                                                        bool negative) noexcept {
  constexpr int least_float_place = place_of_one - 149;
  return std::bit_cast<std::uint64_t>(
      nearest_double({{magnitude, 0}, least_float_place, negative}));
}

/// The bits of the equal double. A conversion would flush a subnormal under -ffast-math.
template <ieee_float T>
TOPN_INLINE std::uint64_t double_bits(const T& value) noexcept {
  if constexpr (std::same_as<T, float>) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & ~sign_bit<float>;
    if (magnitude - 1 < 0x7F'FFFF) [[unlikely]] {
      return subnormal_as_double_bits(magnitude, bits != magnitude);
    }
  }
  return std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

class float_sum {
 public:
  static constexpr bool is_bounded = true;  // Even a `long_sum` spans only the range of a double.

  float_sum() noexcept = default;
  /// A signed total, within `half_room`, whose lowest bit stands at `place`.
  float_sum(uint128 total, int place) noexcept
      : value_{total}, tags_{static_cast<std::uint16_t>(place)} {}
  float_sum(const float_sum& other) : value_(other.value_), tags_(other.tags_) {
    if (tags_.is_long) value_.wide = new long_sum(*other.value_.wide);
  }
  float_sum(float_sum&& other) noexcept
      : value_(std::exchange(other.value_, {})), tags_(std::exchange(other.tags_, {})) {}
  float_sum& operator=(float_sum other) noexcept {
    std::swap(value_, other.value_);
    std::swap(tags_, other.tags_);
    return *this;
  }
  TOPN_INLINE ~float_sum() {
    if (tags_.is_long) destroy(value_.wide);
  }

  /// Adds the double with these bits.
  TOPN_INLINE void add_bits(std::uint64_t bits) {
    if (const term_maker term(tags_.place); term.fits(bits) && !tags_.is_long) [[likely]] {
      const uint128 sum = value_.narrow + term(bits);
      if (sum.high + half_room < 2 * half_room) [[likely]] {
        value_.narrow = sum;
        return;
      }
    }
    if (!is_either_zero(bits)) add_misfit(bits);
  }

  template <std::floating_point T>
  TOPN_INLINE void add(const T& value) {
    if constexpr (ieee_float<T>) {
      add_bits(double_bits(value));
    } else {
      // A wider value is the sum of at most three doubles, down to the least subnormal.
      T rest = value;
      for (int piece = 0; piece < 3; ++piece) {
        const auto head = static_cast<double>(rest);
        add(head);
        if ((double_bits(head) & infinity_bits<double>) == infinity_bits<double>) break;
        rest -= head;
      }
    }
  }

  /// Adds an exact term that has no bit below place 1.
  void add_scaled(const scaled& term) {
    if (term.magnitude.is_zero() || (!tags_.is_long && add_narrow(term))) return;
    with_words(term, [&](const signed_words& words) { widen().add(words); });
  }

  TOPN_INLINE void merge(const float_sum& later) {
    tags_.specials |= later.tags_.specials;
    if (tags_.is_long || later.tags_.is_long || !add_aligned(later)) merge_slowly(later);
  }

  /// The total over `count`, rounded once.
  [[nodiscard]] double rounded(std::uint64_t count = 1) const {
    if (tags_.specials != 0) {
      constexpr std::uint64_t infinity = infinity_bits<double>;
      const std::uint64_t bits = tags_.specials == rising    ? infinity
                                 : tags_.specials == falling ? infinity | sign_bit<double>
                                                             : infinity | (fraction_mask / 2 + 1);
      return std::bit_cast<double>(bits);
    }
    const scaled total =
        tags_.is_long ? visit([](const signed_words& words) { return words.leading(); }) : narrow();
    return nearest_double(count == 1 ? total : quotient(total, count));
  }

  /// The total, unless it is infinite, NaN or on the heap.
  [[nodiscard]] std::optional<scaled> narrow_total() const noexcept {
    return tags_.specials == 0 && !tags_.is_long ? std::optional(narrow()) : std::nullopt;
  }

  [[nodiscard]] bool is_zero() const { return std::bit_cast<std::uint64_t>(rounded()) == 0; }

  /// A header, `specials + 4 * negative + 8 * words`; then, if there are words, the index of the
  /// first, and the words. Neither end word is zero. Beside an infinity or NaN there are none.
  void save(auto& out) const {
    if (tags_.specials != 0) return out.write_varint(tags_.specials);
    visit([&](const signed_words& untrimmed) {
      const signed_words total = untrimmed.trimmed();
      out.write_varint(8 * total.words.size() + 4 * std::size_t{total.negative});
      if (!total.words.empty()) out.write_varint(static_cast<std::uint64_t>(total.first));
      for (const std::uint64_t word : total.words) out.write(word);
    });
  }

  TOPN_INLINE static float_sum load(auto& in) {
    float_sum sum;
    const std::uint64_t header = in.read_varint();
    sum.tags_.specials = header % 4;
    if (header < 4) return sum;
    const std::uint64_t count = header / 8;
    const std::uint64_t first = in.read_varint();
    in.require(header % 4 == 0 && count != 0 && count <= max_words && first <= max_words - count,
               "a sum is out of range");
    const auto word = [&](std::uint64_t i) TOPN_INLINE_LAMBDA -> std::uint64_t {
      if (i == count) return 0;
      const auto bits = in.template read<std::uint64_t>();
      in.require(bits != 0 || (i != 0 && i != count - 1), "a sum is padded with zeros");
      in.require(first + i != 0 || bits % 2 == 0, "a sum is finer than any double");
      return bits;
    };
    for (std::uint64_t i = 0; i < count; i += 2) {
      sum.add_scaled({{word(i), word(i + 1)}, static_cast<int>(64 * (first + i)), header % 8 != 0});
    }
    return sum;
  }

 private:
  static constexpr std::uint8_t rising = 1, falling = 2;  // A NaN counts as both infinities.
  static constexpr int max_width = 125;
  /// How far below its top bit a total puts its lowest place. Later values may then be 2^43 times
  /// smaller or 2^19 times larger than the first without leaving the fast path.
  static constexpr int usual_width = 96;
  /// Room for the greatest double, added far more than 2^64 times.
  static constexpr std::uint64_t max_words = 40;

  TOPN_NOINLINE static void destroy(const long_sum* wide) noexcept { delete wide; }

  [[nodiscard]] scaled narrow() const noexcept {
    return scaled::from_signed(value_.narrow, tags_.place);
  }

  template <class F>
  auto visit(const F& f) const -> decltype(f(signed_words{})) {
    return tags_.is_long ? value_.wide->visit(f) : with_words(narrow(), f);
  }

  /// How far the total must be shifted to stand at a lower place, or -1 if that would leave it no
  /// room for another like it.
  [[nodiscard]] TOPN_INLINE int shift_to(int place) const noexcept {
    const int by = tags_.place == no_place ? 0 : tags_.place - place;
    const std::uint64_t room = by < 61 ? half_room / 2 >> by : 0;
    return value_.narrow.high + room < 2 * room ? by : -1;
  }

  /// Adds two narrow totals at the lower of their places, if they fit there.
  TOPN_INLINE bool add_aligned(const float_sum& later) noexcept {
    const std::uint16_t place = (std::min)(tags_.place, later.tags_.place);
    const int own = shift_to(place), other = later.shift_to(place);
    if ((own | other) < 0) return false;
    value_.narrow = (value_.narrow << own) + (later.value_.narrow << other);
    tags_.place = place;
    return true;
  }

  TOPN_NOINLINE void merge_slowly(const float_sum& later) {
    if (!later.tags_.is_long) return add_scaled(later.narrow());
    later.visit([&](const signed_words& words) { widen().add(words); });
  }

  /// Adds a double that is no term at the total's place. If the total is long, that is every one.
  TOPN_NOINLINE void add_misfit(std::uint64_t bits) {
    const int exponent = exponent_of(bits);
    if (!tags_.is_long || exponent == 0 || exponent == special_exponent) return add_unusual(bits);
    value_.wide->add((bits & fraction_mask) | (fraction_mask + 1), exponent, bits >> 63 != 0);
  }

  TOPN_NOINLINE void add_unusual(std::uint64_t bits) {
    const bool negative = bits >> 63 != 0;
    const int exponent = exponent_of(bits);
    const std::uint64_t fraction = bits & fraction_mask;
    if (exponent == special_exponent) {
      tags_.specials |= fraction != 0 ? std::uint8_t{rising | falling}
                        : negative    ? falling
                                      : rising;
    } else if (exponent == 0) {
      add_scaled({{fraction, 0}, 1, negative});
    } else if (tags_.place == no_place && exponent <= max_place) {
      restart({{fraction | (fraction_mask + 1), 0}, exponent, negative},
              exponent + fraction_bits + 1);
    } else {
      add_scaled({{fraction | (fraction_mask + 1), 0}, exponent, negative});
    }
  }

  /// Makes one double the total.
  void restart(const scaled& value, int top) noexcept {
    tags_.place = static_cast<std::uint16_t>((std::max)(top - usual_width, 1));
    value_.narrow = value.signed_at(tags_.place);
  }

  /// Chooses a new lowest place that suits the total and the term, if there is one.
  bool add_narrow(const scaled& term) noexcept {
    const scaled total = narrow();
    const bool empty = total.magnitude.is_zero();
    const int bottom = empty ? term.bottom() : (std::min)(term.bottom(), total.bottom());
    const int top = empty ? term.top() : (std::max)(term.top(), total.top());
    const int place = std::clamp((std::min)(bottom, top - usual_width), 1, max_place);
    if (top - place > max_width) return false;
    value_.narrow = term.signed_at(place) + (empty ? uint128{} : total.signed_at(place));
    tags_.place = static_cast<std::uint16_t>(place);
    return true;
  }

  long_sum& widen() {
    if (!tags_.is_long) {
      long_sum wide;
      if (!value_.narrow.is_zero()) visit([&](const signed_words& words) { wide.add(words); });
      value_.wide = new long_sum(std::move(wide));
      tags_.is_long = true;
      tags_.place = no_place;
    }
    return *value_.wide;
  }

  union {
    uint128 narrow{};
    long_sum* wide;
  } value_{};
  struct {
    std::uint16_t place = no_place;
    std::uint8_t specials = 0;
    bool is_long = false;
  } tags_;
};

}  // namespace topn::detail::inline TOPN_TARGET
