#pragma once

// Telling headers, titles and comments from records. In doubt a line is a record, so that a damaged
// one is an error and is never dropped.

#include <topn/io/layout.hpp>
#include <topn/io/names.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

inline bool is_number(std::string_view text) {
  double value = 0;
  const reading got = parse_number(trimmed(text), notation{}, value);
  return got != reading::bad && got != reading::missing;
}

/// True for `fee`, `temp_2m` or `温度`; false for `12x`, `$10`, `about 5` or `#DIV/0!`.
inline bool looks_like_name(std::string_view text) {
  if (text.empty() || text.front() == '#' || is_missing(text)) return false;
  if (is_letter(text.front())) return !is_number(text.substr(text.rfind(' ') + 1));
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i, 3);
    if (is_digit(text[i]) || (rest >= "\xEF\xBC\x90" && rest <= "\xEF\xBC\x99")) return false;
  }
  return std::ranges::any_of(text, [](char c) { return is_letter(c) || !is_ascii(c); });
}

/// Judges the records of a sample against one layout.
class record_judge {
 public:
  record_judge(const request& asked, const layout& shape) : asked_(asked), shape_(shape) {}

  /// Whether all members can be read from `row`, at least under some notation.
  [[nodiscard]] bool fits(record row) const {
    if (!shape_.arrange(row)) return false;
    // Words are one space apart; a wider gap is more likely another column.
    const std::size_t spaced = shape_.spaced_column;
    if (shape_.separator == aligned && spaced != nowhere && !row.fields[spaced].is_quoted &&
        row.fields[spaced].written.find("  ") != nowhere) {
      return false;
    }
    return all_typed(row, [](const member_type& type, std::string_view text) {
      return type.check(text) != reading::bad;
    });
  }

  /// Whether any member is other than text, so that a header can be told from a record.
  [[nodiscard]] bool has_types() const noexcept {
    for (std::size_t i = 0; i < asked_.members.size(); ++i) {
      if (is_typed(i)) return true;
    }
    return false;
  }

  /// Whether `row` is sure to be a record, sound or damaged.
  [[nodiscard]] bool is_record(record row) const {
    if (!has_types() || !shape_.arrange(row)) return false;
    const auto is_empty = [](const member_type&, std::string_view text) { return text.empty(); };
    if (all_typed(row, is_empty)) return false;  // A spreadsheet pads a title with separators.
    bool is_first = true;
    return fits(row) || is_number(row.fields.front().content()) ||
           all_typed(row, [&](const member_type&, std::string_view text) {
             return !std::exchange(is_first, false) || starts_like_number(text);
           });
  }

  /// A term such as `#include` is data; `# Exported: 2024` is not.
  [[nodiscard]] bool is_comment(const record& row) const {
    const std::string_view line = trimmed(row.line);
    if (line.starts_with("```")) return row.fields.size() == 1;
    if (!line.starts_with('#')) return false;
    const bool is_prose = row.fields.front().written.starts_with("# ") ||
                          (shape_.separator == aligned && line.starts_with("# "));
    return (is_prose && asked_.options.header != false) || !is_record(row);
  }

  [[nodiscard]] bool may_be_header(record row) const {
    for (const field_text& field : row.fields) {
      if (starts_like_number(field.content()) && is_number(field.content())) return false;
    }
    shape_.arrange(row);
    return row.extent() >= shape_.needed() &&
           all_typed(row, [](const member_type& type, std::string_view text) {
             return looks_like_name(text) && type.check(text) == reading::bad;
           });
  }

 private:
  [[nodiscard]] bool is_typed(std::size_t member) const noexcept {
    return asked_.members[member].kind != member_kind::text &&
           shape_.columns[member] != label_column;
  }

  template <class Test>
  [[nodiscard]] bool all_typed(const record& row, Test test) const {
    for (std::size_t i = 0; i < asked_.members.size(); ++i) {
      if (!is_typed(i)) continue;
      const std::size_t column = shape_.columns[i];
      const std::string_view text = column == line_column ? row.line : row.fields[column].content();
      if (!test(asked_.members[i], trimmed(text))) return false;
    }
    return true;
  }

  const request& asked_;
  const layout& shape_;
};

/// The lines at the top of a file, by their positions in the sample.
struct preamble {
  std::size_t header = nowhere;
  std::size_t first_row = 0;
};

/// Finds the header of a file whose columns were not asked for by name.
inline preamble find_preamble(const request& asked, const layout& shape,
                              std::span<const record> records) {
  const record_judge judge(asked, shape);
  const std::optional<bool> told = asked.options.header;
  if (!judge.has_types() && told != true) return {};
  std::size_t first = 0;
  while (first < records.size() && judge.is_comment(records[first])) ++first;
  if (told == false) return {nowhere, first};

  std::size_t header = nowhere;
  for (std::size_t i = first; i < records.size() && judge.has_types(); ++i) {
    const record& row = records[i];
    if (judge.is_comment(row)) continue;
    if (judge.is_record(row)) break;
    if (!judge.may_be_header(row)) continue;
    // What looked like a header was a title only if something sets the two apart. Otherwise the
    // later line may be a damaged record.
    const auto has_usual_name = [&](const record& line) {
      return std::ranges::any_of(asked.options.usual_names, [&](const std::string& name) {
        return find_name(line, name) != nowhere;
      });
    };
    const auto is_title = [&](const record& earlier) {
      const record& above = records[i - 1];
      const bool is_apart = above.line.data() + above.size != row.line.data();
      const bool fits_better = earlier.extent() != row.extent() && row.extent() == shape.min_width;
      return !has_usual_name(earlier) && (is_apart || fits_better || has_usual_name(row));
    };
    if (header == nowhere || is_title(records[header])) header = i;
  }
  for (std::size_t i = first; told == true && header == nowhere && i < records.size(); ++i) {
    if (records[i].extent() >= shape.needed()) header = i;
  }
  return {header, header == nowhere ? first : header + 1};
}

}  // namespace topn::detail::inline TOPN_TARGET::files
