#pragma once

// A column of dates that are all written like its first, year first: 2024013123, 2024-01-31 or
// 2024-01-31T23:59:00Z.

#include <topn/io/words.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// What each byte of such a date may be.
struct date_pattern {
  static constexpr std::size_t max_words = 4;

  std::array<std::uint64_t, max_words> bases{};   ///< '0' for a digit, else the byte itself.
  std::array<std::uint64_t, max_words> limits{};  ///< How far above its base; 255 past the end.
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

  const auto put = [](std::array<std::uint64_t, date_pattern::max_words>& to, std::size_t i,
                      int byte) {
    to[i / 8] |= std::uint64_t{static_cast<std::uint8_t>(byte)} << i % 8 * 8;
  };
  bool in_fraction = false;
  for (std::size_t i = 0; i < example.size(); ++i) {
    const char c = example[i];
    const bool varies = is_digit(c) && (i < matched || in_fraction);
    in_fraction = i >= matched && (c == '.' || (in_fraction && is_digit(c)));
    put(pattern.bases, i, varies ? '0' : c);
    put(pattern.limits, i, !varies ? 0 : i < matched ? highest[i] - '0' : 9);
  }
  for (std::size_t i = example.size(); i < 8 * date_pattern::max_words; ++i) {
    put(pattern.limits, i, 0xFF);
  }
  return pattern;
}

/// All ones if the pairs of digits yy, yy, mm and dd make a date. 29 February is left to the
/// careful parser.
template <class Isa>
TOPN_INLINE words<Isa> is_in_calendar(const words<Isa>& pairs) noexcept {
  using W = words<Isa>;
  // Two bits for each month from 1: its days beyond 28.
  constexpr std::uint64_t extra_days = 0b11'10'11'10'11'11'10'11'10'11'00'11'00;
  const W extra = W::splat(extra_days << 32) >> (pairs >> 31 & W::splat(0x3E)) << 16;
  // Month and day are counted from 0 here, so that a 0 wraps past its limit.
  const W limits = W::splat(0x001B'000B'0063'0063) + (extra & W::splat(std::uint64_t{3} << 48));
  return bytes_within(pairs - W::splat(0x0001'0001'0000'0000), limits);
}

/// Stores each field as yyyymmdd, or `unparsed`, and returns whether none is that.
inline bool parse_dates(const column_view& fields, std::uint64_t* out) {
  const std::optional<date_pattern> found = pattern_of(fields[0]);
  if (!found) {
    std::fill_n(out, fields.rows, unparsed);
    return false;
  }
  const std::uint64_t hour_limits = found->has_hour ? ~std::uint64_t{0xFF} | 24 : ~std::uint64_t{0};
  const auto kernel = [fields, pattern = *found, hour_limits]<class Isa>(
                          Isa, std::size_t row) TOPN_KERNEL {
    using W = words<Isa>;
    W sound = load_sizes<Isa>(fields, row) == W::splat(pattern.size);
    const auto checked_word = [&](std::size_t i) TOPN_KERNEL {
      const W bytes = load_words<Isa>(fields, row, 8 * i) ^ W::splat(pattern.bases[i]);
      sound = sound & bytes_within(bytes, W::splat(pattern.limits[i]));
      return bytes;
    };
    W date = checked_word(0);
    W hour = checked_word(1);
    for (std::size_t i = 2; 8 * i < pattern.size; ++i) checked_word(i);
    if (pattern.has_marks) {
      date = (date & W::splat(0xFFFF'FFFF)) | (date >> 8 & W::splat(0xFFFF'0000'0000)) | hour << 48;
      hour = hour >> 24;
    }
    const W pairs = pairs_of(date);
    sound = sound & is_in_calendar(pairs) & bytes_within(pairs_of(hour), W::splat(hour_limits));
    return if_sound(sound, value_of_pairs(pairs));
  };
  return fill_words(fields.rows, out, kernel);
}

}  // namespace topn::detail::inline TOPN_TARGET::files
