#pragma once

#include <topn/io/notation.hpp>

#include <array>

namespace topn::io {

/// The day written in a date or a time stamp, as the number yyyymmdd. A time zone never moves it.
enum class date : std::uint32_t {};

}  // namespace topn::io

namespace topn::detail::inline TOPN_TARGET::files {

constexpr reading make_date(std::uint64_t year, std::uint64_t month, std::uint64_t day,
                            io::date& out) noexcept {
  constexpr std::array<unsigned char, 13> days{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  if (month > 12 || day == 0 || day > days[static_cast<std::size_t>(month)]) return reading::bad;
  if (month == 2 && day == 29 && !is_leap_year) return reading::bad;
  out = static_cast<io::date>(year * 10000 + month * 100 + day);
  return reading::ok;
}

/// Removes h, h:mm, h:mm:ss, hhmm or hhmmss. Weather stations count hours up to 24.
constexpr bool take_clock(std::string_view& text) noexcept {
  const bool is_short = text.size() == 1 || (text.size() > 1 && !is_digit(text[1]));
  for (const int limit : {24, 59, 60}) {
    if (limit != 24 && !take(text, ':') && (text.empty() || !is_digit(text[0]))) break;
    const std::size_t size = limit == 24 && is_short ? 1 : 2;
    if (text.size() < size || !is_digit(text[0]) || !is_digit(text[size - 1])) return false;
    if (size == 2 && (text[0] - '0') * 10 + (text[1] - '0') > limit) return false;
    text.remove_prefix(size);
  }
  return true;
}

/// A clock, and then perhaps a fraction, AM or PM, or a zone.
constexpr bool is_time_of_day(std::string_view text) noexcept {
  if (!take_clock(text)) return false;
  std::uint64_t fraction = 0;
  if (take(text, '.') && take_digits(text, fraction).empty()) return false;
  if (text.empty()) return true;
  const bool is_apart = take(text, ' ');
  // After a space only +hhmm is a zone: -5 is more likely the next column.
  if (take(text, '+') || take(text, '-')) {
    return (!is_apart || text.size() == 4 || text.find(':') == 2) && take_clock(text) &&
           text.empty();
  }
  return text == "Z" || text == "z" || text == "UTC" || text == "GMT" || text == "AM" ||
         text == "PM" || text == "am" || text == "pm";
}

/// 31.01.2024, 31/01/2024 or 1/31/2024. The form with dots always has the day first.
constexpr reading year_last_date(std::uint64_t first, std::uint64_t second, std::uint64_t year,
                                 char mark, io::date_order order, io::date& out) noexcept {
  if (order == io::date_order::unknown) {
    const bool day_first = mark == '.' || first > 12;
    if (!day_first && second <= 12 && first != second) return reading::ambiguous;
    order = day_first ? io::date_order::day_first : io::date_order::month_first;
  }
  return order == io::date_order::day_first ? make_date(year, second, first, out)
                                            : make_date(year, first, second, out);
}

/// `text` has no padding.
inline reading parse_date(std::string_view text, io::date_order order, io::date& out) {
  std::uint64_t first = 0;
  std::string_view head = text.substr(0, 8);
  const std::size_t first_size = take_digits(head, first).size();
  if (first_size == 0) return is_missing(text) ? reading::missing : reading::bad;
  text.remove_prefix(first_size);
  if (first_size == 8) {
    if (text.starts_with(' ') && text.find(':') != nowhere) text.remove_prefix(1);
    const bool has_hour = text.size() > 1 && is_digit(text[1]);
    if (!text.empty() &&
        !((take(text, 'T') || has_hour || text.find(':') == 1) && is_time_of_day(text))) {
      return reading::bad;
    }
    return make_date(first / 10000, first / 100 % 100, first % 100, out);
  }

  const char mark = text.empty() ? '\0' : text.front();
  if (!take(text, '-') && !take(text, '/') && !take(text, '.')) return reading::bad;
  std::uint64_t second = 0;
  std::uint64_t third = 0;
  if (take_digits(text, second).size() > 2 || !take(text, mark)) return reading::bad;
  const std::size_t third_size = take_digits(text, third).size();
  if (!text.empty() && !((take(text, 'T') || take(text, ' ')) && is_time_of_day(text))) {
    return reading::bad;
  }
  if (first_size == 4 && third_size <= 2) return make_date(first, second, third, out);
  if (first_size > 2 || third_size != 4) return reading::bad;
  return year_last_date(first, second, third, mark, order, out);
}

}  // namespace topn::detail::inline TOPN_TARGET::files
