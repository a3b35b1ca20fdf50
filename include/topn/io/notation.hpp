#pragma once

// How a file writes its numbers and dates.

#include <topn/io/options.hpp>
#include <topn/io/text.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// What came of reading a field.
enum class reading : std::uint8_t {
  ok,
  missing,
  nan,  ///< A value, unless missing values are expected: some programs write them so.
  bad,
  out_of_range,
  not_whole,
  ambiguous,
};

/// Each is 0 or unknown while nothing shows it.
struct notation {
  char decimal = 0;
  char grouping = 0;
  io::date_order dates = io::date_order::unknown;
  /// Most files use a point, so 1.234 is a fraction unless something speaks against that.
  bool point_is_usual = true;
};

constexpr char other_mark(char mark) noexcept { return mark == '.' ? ',' : '.'; }

inline bool is_missing(std::string_view text) {
  if (text.size() > 4) return false;
  const std::string word = folded(text);
  return word.empty() || word == "na" || word == "n/a" || word == "#n/a" || word == "null" ||
         word == "none" || word == "\\n";
}

constexpr bool starts_like_number(std::string_view text) noexcept {
  const std::size_t first = text.find_first_not_of("+-.,");
  return first != nowhere && is_digit(text[first]);
}

/// Whether `whole` is digits in thousands, such as 12,345,678.
constexpr bool is_grouped(std::string_view whole, char mark) noexcept {
  if (!take(whole, '-')) take(whole, '+');
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole.front() == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole.size() - i) % 4 == 0 ? whole[i] != mark : !is_digit(whole[i])) return false;
  }
  return true;
}

/// A number without the typography that many locales give it in UTF-8: a true minus sign, and
/// no-break spaces between thousands. Spaces anywhere else remain, to be refused.
inline std::string in_ascii(std::string_view number) {
  std::string text(number);
  const auto replace = [&](std::string_view sign, char plain) {
    for (std::size_t at = text.find(sign); at != nowhere; at = text.find(sign, at)) {
      text[at] = plain;
      text.erase(at + 1, sign.size() - 1);
    }
  };
  replace("\xE2\x88\x92", '-');
  replace("\xC2\xA0", ' ');
  replace("\xE2\x80\xAF", ' ');
  const std::string_view whole = std::string_view(text).substr(0, text.find_first_of(".,"));
  if (is_grouped(whole, ' ') && text.find(' ', whole.size()) == nowhere) std::erase(text, ' ');
  return text;
}

/// The marks that one number proves. For 1,234 or 1.234, which prove nothing, both are that mark.
constexpr notation marks_in(std::string_view number) noexcept {
  const std::size_t last = number.find_last_of(".,");
  if (last == nowhere) return {};
  const char mark = number[last];
  if (number.find(other_mark(mark)) != nowhere) return {mark, other_mark(mark)};
  if (number.find(mark) != last) return {other_mark(mark), mark};
  return {mark, is_grouped(number, mark) ? mark : '\0'};
}

/// Rewrites a number with a decimal point and no grouping.
inline reading standardise(std::string_view number, const notation& style, bool is_integer,
                           std::string& out) {
  notation marks = marks_in(number);
  if (const char mark = marks.decimal; mark != 0 && mark == marks.grouping) {
    const bool is_usual = mark == '.' && style.point_is_usual && !is_integer;
    if (mark != style.grouping && mark != style.decimal && !is_usual) return reading::ambiguous;
    marks = mark == style.grouping ? notation{other_mark(mark), mark} : notation{mark, 0};
  }
  const std::string_view whole = number.substr(0, number.find(marks.decimal));
  if (marks.grouping != 0 && !is_grouped(whole, marks.grouping)) return reading::bad;
  for (std::size_t i = 0; i < number.size(); ++i) {
    if (marks.grouping != 0 && number[i] == marks.grouping && i < whole.size()) continue;
    out += marks.decimal != 0 && number[i] == marks.decimal ? '.' : number[i];
  }
  return reading::ok;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
