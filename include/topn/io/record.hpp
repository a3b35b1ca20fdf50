#pragma once

// The grammar of a record, one byte at a time. This careful path is the definition; block.hpp is a
// fast path for the records on which it is sure to agree.

#include <topn/io/buffer.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char aligned = ' ';
/// The separator of a file whose lines are taken whole, quotes and all.
inline constexpr char unseparated = '\n';

/// Far more than tables have, and few enough that a line of separators can't fill the memory.
inline constexpr std::size_t max_record_fields = 250'000;

struct field_text {
  std::string_view written;  ///< Without padding, but with its quotes.
  bool is_quoted = false;

  /// Quotes inside are still doubled.
  [[nodiscard]] std::string_view content() const noexcept {
    return is_quoted ? written.substr(1, written.size() - 2) : written;
  }
};

inline std::string unescaped(const field_text& field) {
  const std::string_view content = field.content();
  std::string text;
  for (std::size_t i = 0; i < content.size(); ++i) {
    text += content[i];
    if (field.is_quoted && content[i] == '"') ++i;
  }
  return text;
}

enum class record_status : std::uint8_t {
  complete,
  needs_more,      ///< The text ended before the record did.
  unclosed_quote,  ///< Opened on the record's first line, so that line alone can be passed over.
  runaway_quote,   ///< Opened on a later line.
  too_long,
};

struct record {
  std::vector<field_text> fields;
  std::string_view line;  ///< As written, without its line end.
  std::size_t size = 0;   ///< With its line end.

  /// The number of fields, not counting empty ones at the end. 0 for a blank record.
  [[nodiscard]] std::size_t extent() const noexcept {
    std::size_t count = fields.size();
    while (count > 0 && trimmed(fields[count - 1].content()).empty()) --count;
    return count;
  }
};

/// Splits the record at the front of some text.
class record_splitter {
 public:
  /// `is_last` says that no text follows.
  record_splitter(std::string_view text, bool is_last, char separator) noexcept
      : text_(text), is_last_(is_last), separator_(separator) {}

  /// With `inside_quotes`, the text is taken to continue a quoted field from an earlier line.
  record_status split(record& out, bool inside_quotes = false) {
    out.fields.clear();
    for (;; ++at_, inside_quotes = false) {
      if (separator_ == unseparated) at_ = find_line_end(text_);
      while (!inside_quotes && at_ < text_.size() && is_padding(text_[at_])) ++at_;
      const std::size_t begin = separator_ == unseparated ? 0 : at_;
      field_text field;
      if (inside_quotes || (at_ < text_.size() && text_[at_] == '"')) {
        if (!inside_quotes) ++at_;
        if (!pass_closing_quote()) return unclosed(begin);
        field = {text_.substr(begin, at_ - begin), true};
        while (!ends_field(at_) && is_padding(text_[at_])) ++at_;
        // More text after the quote: on one line they are plain characters, as in `"to be" quote`.
        field.is_quoted = ends_field(at_);
        const bool spans_lines = inside_quotes || find_line_end(text_, begin) < at_;
        if (!field.is_quoted && spans_lines) return unclosed(begin);
      }
      at_ = find_field_end();
      if (!field.is_quoted) field.written = trimmed({text_.data() + begin, at_ - begin});
      if (out.fields.size() == max_record_fields) return record_status::too_long;
      out.fields.push_back(field);
      if (at_ == text_.size() || is_line_end(text_[at_])) return end_line(out, at_);
    }
  }

  /// Makes `out` end with its first line.
  record_status first_line(record& out) const noexcept {
    return end_line(out, find_line_end(text_));
  }

 private:
  [[nodiscard]] bool is_padding(char c) const noexcept {
    return is_blank(c) && (c != separator_ || separator_ == aligned);
  }

  [[nodiscard]] bool ends_field(std::size_t at) const noexcept {
    if (at == text_.size()) return true;
    const char c = text_[at];
    return c == separator_ || is_line_end(c) || (separator_ == aligned && c == '\t');
  }

  [[nodiscard]] std::size_t find_field_end() const noexcept {
    std::size_t at = at_;
    while (!ends_field(at)) ++at;
    return at;
  }

  bool pass_closing_quote() noexcept {
    for (;; ++at_) {
      at_ = (std::min)(text_.find('"', at_), text_.size());
      if (at_ == text_.size()) return false;
      if (++at_ == text_.size() || text_[at_] != '"') return true;
    }
  }

  [[nodiscard]] record_status unclosed(std::size_t opened) const noexcept {
    if (at_ == text_.size() && !is_last_) return record_status::needs_more;
    return find_line_end(text_) < opened ? record_status::runaway_quote
                                         : record_status::unclosed_quote;
  }

  record_status end_line(record& out, std::size_t end) const noexcept {
    out.line = text_.substr(0, end);
    out.size = after_line_end(text_, end);
    const bool may_go_on = end == text_.size() || (end + 1 == text_.size() && text_[end] == '\r');
    return may_go_on && !is_last_ ? record_status::needs_more : record_status::complete;
  }

  std::string_view text_;
  bool is_last_;
  char separator_;
  std::size_t at_ = 0;
};

/// Splits the record at the front of `text`, looking no further than one of `max_bytes` could
/// reach. After `unclosed_quote`, `out` spans the first line.
inline record_status split_record(std::string_view text, bool is_last, char separator,
                                  std::size_t max_bytes, record& out, bool inside_quotes = false) {
  const bool is_enough = is_last || text.size() >= max_bytes + 2;
  record_splitter splitter(text.substr(0, max_bytes + 2), is_enough, separator);
  const record_status status = splitter.split(out, inside_quotes);
  if (status != record_status::complete && status != record_status::unclosed_quote) return status;
  if (status == record_status::unclosed_quote &&
      splitter.first_line(out) == record_status::needs_more) {
    return record_status::needs_more;
  }
  return out.line.size() > max_bytes ? record_status::too_long : status;
}

/// The same at the front of a buffer, which is extended as needed.
inline record_status read_record(text_buffer& buffer, char separator, std::size_t max_bytes,
                                 record& out, bool inside_quotes = false) {
  for (;; buffer.extend()) {
    const record_status status =
        split_record(buffer.text(), buffer.is_last(), separator, max_bytes, out, inside_quotes);
    if (status != record_status::needs_more) return status;
  }
}

}  // namespace topn::detail::inline TOPN_TARGET::files
