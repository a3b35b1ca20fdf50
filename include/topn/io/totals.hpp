#pragma once

// A spreadsheet's row of totals has the types of a record, and would pass for the greatest one. It
// is known by its label, in a first column that otherwise holds numbers and that no member reads.

#include <topn/io/layout.hpp>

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

}  // namespace topn::detail::inline TOPN_TARGET::files
