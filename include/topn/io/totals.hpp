#pragma once

// A spreadsheet's row of totals has the types of a record, and would pass for the greatest one. It
// is known by its label, in a first column that otherwise holds numbers and that no member reads.
// Among other text the label may be a record's own, so there the row must also add up.

#include <topn/io/layout.hpp>

#include <cstdlib>

namespace topn::detail::inline TOPN_TARGET::files {

/// The first character of the record at the front of `text`, after any opening quote.
constexpr char first_character(std::string_view text) noexcept {
  const std::size_t at = text.starts_with('"') ? 1 : 0;
  return at < text.size() ? text[at] : '\0';
}

/// Whether totals can be told from the records, the first of which begins `data`.
inline bool shows_totals(const layout& shape, std::string_view data) {
  return is_digit(first_character(data)) && std::ranges::count(shape.columns, 0U) == 0;
}

/// A quick test that passes every row of totals.
constexpr bool may_be_totals(std::string_view text) noexcept {
  const int letter = first_character(text) | 0x20;
  return letter == 't' || letter == 'g' || letter == 's';
}

inline bool is_totals(const record& row) {
  if (!may_be_totals(row.line) || row.fields.empty()) return false;
  std::string label = folded(trimmed(row.fields.front().content()));
  if (label.ends_with(':')) label.pop_back();
  return label == "total" || label == "totals" || label == "grand total" || label == "subtotal" ||
         label == "sum";
}

/// A total stands within this many bytes of the end of its file, empty rows and all.
inline constexpr std::uint64_t max_footer_bytes = 256;

/// Adds up the column of the first member that is a number.
class column_total {
 public:
  column_total(const request& asked, const layout& shape) : shape_(shape), end_(shape.data_offset) {
    for (std::size_t member = asked.members.size(); member-- > 0;) {
      if (asked.members[member].kind == member_kind::number) column_ = shape.columns[member];
    }
  }

  /// Where in the file the next record to add begins.
  [[nodiscard]] std::uint64_t end() const noexcept { return end_; }

  /// False, with nothing added, once there are more rows than a spreadsheet has.
  bool add(record& row) {
    if (rows_ + 1 == max_rows) return false;
    ++rows_;
    end_ += row.size;
    if (const std::optional<double> number = number_in(row)) {
      sum_ += *number;
      ++numbers_;
    }
    return true;
  }

  [[nodiscard]] bool is_stated_by(record row) const {
    const std::optional<double> stated = number_in(row);
    return stated && numbers_ >= 2 && std::abs(*stated - sum_) < tolerance * std::abs(sum_);
  }

 private:
  static constexpr std::size_t max_rows = std::size_t{1} << 20;
  /// More than that many additions can lose by rounding.
  static constexpr double tolerance = 1e-9;

  std::optional<double> number_in(record& row) const {
    if (!shape_.arrange(row) || column_ >= row.fields.size()) return std::nullopt;
    const std::string_view text = trimmed(row.fields[column_].content());
    double number = 0;
    return parse_number(text, shape_.style, number) == reading::ok ? std::optional(number)
                                                                   : std::nullopt;
  }

  const layout& shape_;
  std::uint64_t end_;
  std::size_t column_ = nowhere;
  std::size_t rows_ = 0;
  std::size_t numbers_ = 0;
  double sum_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
