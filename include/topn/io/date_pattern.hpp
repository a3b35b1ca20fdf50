#pragma once

// A column of dates that are all written like its first, year first: 2024013123, 2024-01-31 or
// 2024-01-31T23:59:00Z.

#include <topn/io/words.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// What each byte of such a date may be.
struct date_pattern {
  static constexpr std::size_t max_words = 4;

  std::array<std::uint64_t, max_words> bases{};   ///< '0' for a digit, else the byte itself.
  std::array<std::uint64_t, max_words> limits{};  ///< How far above its base a byte may lie.
  std::array<std::uint64_t, max_words> used{};    ///< All ones for each byte of the date.
  std::size_t size = 0;
  bool has_marks = false;
  bool has_hour = false;
};

inline std::optional<date_pattern> pattern_of(std::string_view example) {
  io::date day{};
  if (example.size() < 8 || example.size() > 8 * date_pattern::max_words ||
      parse_date(example, io::date_order::unknown, day) != reading::ok) {
    return std::nullopt;
  }
  date_pattern pattern;
  pattern.size = example.size();
  pattern.has_marks = !is_digit(example[4]);
  const std::string_view highest = pattern.has_marks ? "9999-19-39T29:59:59" : "99991939295959";
  std::size_t matched = 0;
  for (; matched < (std::min)(example.size(), highest.size()); ++matched) {
    const char c = example[matched];
    if (highest[matched] == ':' ? c != ':' : is_digit(c) != is_digit(highest[matched])) break;
  }
  if (matched < (pattern.has_marks ? 10U : 8U)) return std::nullopt;
  pattern.has_hour = matched >= (pattern.has_marks ? 13U : 10U);

  bool in_fraction = false;
  for (std::size_t i = 0; i < example.size(); ++i) {
    const char c = example[i];
    const bool varies = is_digit(c) && (i < matched || in_fraction);
    in_fraction = i >= matched && (c == '.' || (in_fraction && is_digit(c)));
    const auto put = [&](std::array<std::uint64_t, date_pattern::max_words>& to, int byte) {
      to[i / 8] |= std::uint64_t{static_cast<std::uint8_t>(byte)} << i % 8 * 8;
    };
    put(pattern.bases, varies ? '0' : c);
    put(pattern.limits, !varies ? 0 : i < matched ? highest[i] - '0' : 9);
    put(pattern.used, 0xFF);
  }
  return pattern;
}

/// Not zero unless the pairs of digits yy, yy, mm and dd make a date. 29 February is left to the
/// careful parser.
template <class Isa>
TOPN_INLINE words<Isa> calendar_faults(const words<Isa>& pairs) noexcept {
  using W = words<Isa>;
  // Two bits for each month from 1: its days beyond 28.
  constexpr std::uint64_t extra_days = 0b11'10'11'10'11'11'10'11'10'11'00'11'00;
  const W month = pairs >> 32 & W::splat(0x1F);
  const W day = pairs >> 48;
  const W last_day = W::splat(28) + (W::splat(extra_days) >> (month + month) & W::splat(3));
  const W one = W::splat(1);
  return ((month - one) | (W::splat(12) - month) | (day - one) | (last_day - day)) >> 63;
}

/// Stores each field as yyyymmdd, or `unparsed`.
inline void parse_dates(const column_view& fields, std::uint64_t* out) {
  const std::optional<date_pattern> found = pattern_of(fields[0]);
  if (!found) return static_cast<void>(std::fill_n(out, fields.rows, unparsed));
  fill_words(
      fields.rows, out, [fields, pattern = *found]<class Isa>(Isa, std::size_t row) TOPN_KERNEL {
        using W = words<Isa>;
        W faults = load_sizes<Isa>(fields, row) ^ W::splat(pattern.size);
        const auto checked_word = [&](std::size_t i) TOPN_KERNEL {
          const W bytes = (load_words<Isa>(fields, row, 8 * i) ^ W::splat(pattern.bases[i])) &
                          W::splat(pattern.used[i]);
          faults = faults | bytes_above(bytes, pattern.limits[i]);
          return bytes;
        };
        W date = checked_word(0);
        W hour = checked_word(1);
        for (std::size_t i = 2; 8 * i < pattern.size; ++i) checked_word(i);
        if (pattern.has_marks) {
          date = (date & W::splat(0xFFFF'FFFF)) | (date >> 8 & W::splat(0xFFFF'0000'0000)) |
                 hour << 48;
          hour = hour >> 24;
        }
        pair_digits(Isa{}, date.raw);
        pair_digits(Isa{}, hour.raw);
        faults = faults | calendar_faults(date) |
                 exceeds(hour & W::splat(pattern.has_hour ? 0xFF : 0), W::splat(24));
        join_pairs(Isa{}, date.raw);
        return (faults == W::splat(0)).choose(date, W::splat(unparsed));
      });
}

}  // namespace topn::detail::inline TOPN_TARGET::files
