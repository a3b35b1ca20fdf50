#pragma once

// Where a row's members stand in the records of one file.

#include <topn/io/member.hpp>
#include <topn/io/record.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET::files {

/// Positions that stand for `io::whole_line` and `io::path_label`.
inline constexpr std::size_t line_column = nowhere - 1;
inline constexpr std::size_t label_column = nowhere - 2;

constexpr bool is_real_column(std::size_t column) noexcept { return column < label_column; }

/// What the caller asked for.
struct request {
  std::span<const member_type> members;
  const io::options& options;
};

struct layout {
  char separator = ',';
  std::vector<std::size_t> columns;  ///< From 0, for each member.
  std::size_t width = 1;             ///< Fields in a record. Empty ones may follow them.
  std::size_t min_width = 1;         ///< Less than `width` where the last columns are never filled.
  std::size_t spaced_column = nowhere;  ///< The aligned column whose values may hold spaces.
  notation style;
  std::vector<std::string> names;  ///< Of each member's column, if there is a header.
  bool columns_moved = false;
  std::size_t data_offset = 0;  ///< Where the first row may begin.

  /// The fewest fields that hold every member.
  [[nodiscard]] std::size_t needed() const noexcept {
    std::size_t count = 1;
    for (const std::size_t column : columns) {
      if (is_real_column(column)) count = (std::max)(count, column + 1);
    }
    return count;
  }

  /// Gives a record the file's number of fields. False if it has too few or too many.
  bool arrange(record& row) const {
    const bool is_tab_file = separator == '\t';
    if (is_tab_file && row.fields.size() == 1 && width > 1 && row.line.find("  ") != nowhere) {
      // An editor has turned this line's tabs into spaces.
      record respaced;
      if (record_splitter(row.line, true, aligned).split(respaced) == record_status::complete) {
        row.fields = std::move(respaced.fields);
        join_words(row);
      }
    } else if (separator == aligned) {
      join_words(row);
    }
    return row.fields.size() >= min_width && (row.fields.size() <= width || row.extent() <= width);
  }

 private:
  /// Takes surplus fields for the words of `spaced_column`, as in `new york 15`.
  void join_words(record& row) const {
    const std::size_t extent = row.extent();
    if (extent <= width || spaced_column == nowhere) return;
    const auto first = row.fields.begin() + static_cast<std::ptrdiff_t>(spaced_column);
    const auto last = first + static_cast<std::ptrdiff_t>(extent - width);
    const std::string_view words(first->written.data(),
                                 last->written.data() + last->written.size());
    if (words.find('\t') != nowhere) return;
    *first = {words, false};
    row.fields.erase(first + 1, last + 1);
  }
};

/// Why `layout::arrange` refused a record.
inline std::string width_fault(const layout& shape, const record& row) {
  const bool too_few = row.fields.size() < shape.min_width;
  return std::string(too_few ? "too few" : "too many") + " fields: expected " +
         std::to_string(too_few ? shape.min_width : shape.width) + ", found " +
         std::to_string(row.fields.size()) + " in " + excerpt(row.line);
}

/// Why a member could not be read from `text`.
inline std::string member_fault(const layout& shape, std::size_t member, const member_type& type,
                                reading got, std::string_view text) {
  const std::size_t column = shape.columns[member];
  std::string cause;
  if (is_real_column(column)) {
    cause = "column " + std::to_string(column + 1);
    if (!shape.names.empty()) cause.append(" (").append(excerpt(shape.names[member])).append(")");
    cause += ": ";
  }
  const bool is_number = type.kind == member_kind::number;
  if (got == reading::missing) {
    return cause + (is_number ? "the number" : "the date") + " is missing";
  }
  cause += excerpt(text);
  if (got == reading::out_of_range) return cause + " is out of range";
  if (got != reading::ambiguous) return cause + " is not " + std::string(type.expected);
  return cause + " is ambiguous: it has two readings; set the option " +
         (is_number ? "`decimal` to the file's decimal mark"
                    : "`dates` to day first or month first");
}

}  // namespace topn::detail::inline TOPN_TARGET::files
