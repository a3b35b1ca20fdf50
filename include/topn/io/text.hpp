#pragma once

// Small operations on text as bytes. None depends on the locale.

#include <topn/core/config.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace topn::detail::inline TOPN_TARGET::files {

inline constexpr std::size_t nowhere = std::string_view::npos;

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) noexcept { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_ascii(char c) noexcept { return (c & 0x80) == 0; }
constexpr bool is_blank(char c) noexcept { return c == ' ' || c == '\t'; }
constexpr bool is_line_end(char c) noexcept { return c == '\n' || c == '\r'; }

TOPN_INLINE constexpr std::string_view trimmed(std::string_view text) noexcept {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes `c` from the front of `text`, if it is there.
constexpr bool take(std::string_view& text, char c) noexcept {
  const bool found = text.starts_with(c);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Removes the leading digits of `text`, and appends them to `value`, which may wrap.
TOPN_INLINE constexpr std::string_view take_digits(std::string_view& text,
                                                   std::uint64_t& value) noexcept {
  std::size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count) {
    value = value * 10 + static_cast<unsigned>(text[count] - '0');
  }
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

/// Where the line that holds `from` ends, or the size of `text`.
constexpr std::size_t find_line_end(std::string_view text, std::size_t from = 0) noexcept {
  while (from < text.size() && !is_line_end(text[from])) ++from;
  return from;
}

/// Where the next line begins, given where one ends.
constexpr std::size_t after_line_end(std::string_view text, std::size_t end) noexcept {
  if (end == text.size()) return end;
  return end + (text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n' ? 2 : 1);
}

/// LF, CRLF and CR each count once.
constexpr std::uint64_t count_line_ends(std::string_view text) noexcept {
  std::uint64_t count = 0;
  char previous = 0;
  for (const char c : text) {
    count += unsigned{c == '\r'} + (unsigned{c == '\n'} & unsigned{previous != '\r'});
    previous = c;
  }
  return count;
}

/// Lowers ASCII letters, and in UTF-8 those of Latin-1, Greek and Cyrillic. For comparing only.
inline std::string folded(std::string_view text) {
  std::string lower(text);
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const unsigned lead = static_cast<unsigned char>(lower[i]);
    const unsigned next = static_cast<unsigned char>(lower[i + 1]);
    if (is_letter(lower[i])) lower[i] = static_cast<char>(lead | 0x20);
    if ((lead & 0xE0) != 0xC0 || (next & 0xC0) != 0x80) continue;
    unsigned code = (lead & 0x1F) << 6 | (next & 0x3F);
    const auto within = [&](unsigned first, unsigned last) { return code - first <= last - first; };
    if (within(0xC0, 0xDE) || within(0x391, 0x3AB) || within(0x410, 0x42F)) code += 0x20;
    if (within(0x400, 0x40F)) code += 0x50;
    lower[i] = static_cast<char>(0xC0 | code >> 6);
    lower[++i] = static_cast<char>(0x80 | (code & 0x3F));
  }
  return lower;
}

/// Appends `text` with tabs (unless `keep_tabs`) and line breaks spelled \t, \n and \r. A backslash
/// stays as it is, because it can be half of a GBK character.
inline void append_escaped(std::string& out, std::string_view text, bool keep_tabs = false) {
  for (const char c : text) {
    if (is_line_end(c) || (c == '\t' && !keep_tabs)) {
      out += c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r";
    } else {
      out += c;
    }
  }
}

/// A piece of input, fit for a one-line message: short, and free of control characters.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t max_bytes = 60;
  std::string shown = "\"";
  append_escaped(shown, text.substr(0, max_bytes));
  for (char& c : shown) c = static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? '?' : c;
  return shown + (text.size() > max_bytes ? "...\"" : "\"");
}

}  // namespace topn::detail::inline TOPN_TARGET::files
