#pragma once

// Finding columns by their names.

#include <topn/io/record.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET::files {

/// The position of the field called `name`, preferring an exact match to one in other letter case.
inline std::size_t find_name(const record& header, std::string_view name) {
  const std::string wanted = folded(trimmed(name));
  std::size_t found = nowhere;
  for (std::size_t i = 0; i < header.fields.size(); ++i) {
    const std::string text = unescaped(header.fields[i]);
    if (text == name) return i;
    std::string_view bare = trimmed(text);
    // Some tools write their header as a comment.
    if (i == 0 && !wanted.starts_with('#') && take(bare, '#')) bare = trimmed(bare);
    if (found == nowhere && folded(bare) == wanted) found = i;
  }
  return found;
}

/// Looks through a sample for the header that has some names.
class name_search {
 public:
  /// `names[i]` is wanted wherever `columns[i]` is `nowhere`.
  name_search(std::span<const std::string> names, std::vector<std::size_t> columns,
              std::span<const record> records, char separator)
      : names_(names), columns_(std::move(columns)), records_(records), separator_(separator) {}

  /// The columns, with those that `header` names filled in.
  [[nodiscard]] std::vector<std::size_t> columns_in(const record& header) const {
    std::vector<std::size_t> found = columns_;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] == nowhere) found[i] = find_name(header, names_[i]);
    }
    return found;
  }

  [[nodiscard]] std::size_t count_in(const record& header) const {
    return unknown(columns_) - unknown(columns_in(header));
  }

  /// The first of `limit` records that has every name, or `nowhere`. A title such as `Fee,,,` may
  /// only happen to have them, so a line as wide as the data comes before it.
  [[nodiscard]] std::size_t find_header(std::size_t limit) const {
    std::size_t first = nowhere;
    for (std::size_t line = 0; line < limit; ++line) {
      const record header = as_header(line);
      if (count_in(header) != unknown(columns_)) continue;
      if (header.extent() == extent_below(line)) return line;
      first = (std::min)(first, line);
    }
    return first;
  }

  /// The first record with most of the names, or else with as many fields as the data.
  [[nodiscard]] record likely_header() const {
    return *std::ranges::max_element(records_, {}, [&](const record& row) {
      return std::pair(count_in(row), row.extent() >= extent_below(0));
    });
  }

  /// A record's fields as names. An aligned one may begin with `#`, and its names may have several
  /// words if wider gaps set them apart.
  [[nodiscard]] record as_header(std::size_t line) const {
    record header = records_[line];
    if (separator_ != aligned || header.extent() <= extent_below(line)) return header;
    if (header.line.starts_with("# ")) header.fields.erase(header.fields.begin());
    record joined{{}, header.line, header.size};
    for (const field_text& word : header.fields) {
      const std::string_view last = joined.fields.empty() ? "" : joined.fields.back().written;
      if (!last.empty() && word.written.data() - last.data() == std::ssize(last) + 1) {
        joined.fields.back() = {{last.data(), last.size() + 1 + word.written.size()}, false};
      } else {
        joined.fields.push_back(word);
      }
    }
    return joined.extent() == extent_below(line) ? joined : header;
  }

 private:
  static std::size_t unknown(const std::vector<std::size_t>& columns) {
    return static_cast<std::size_t>(std::ranges::count(columns, nowhere));
  }

  /// The extent of a record well below `line`, which is most likely data.
  [[nodiscard]] std::size_t extent_below(std::size_t line) const {
    return records_[(line + records_.size()) / 2].extent();
  }

  std::span<const std::string> names_;
  std::vector<std::size_t> columns_;
  std::span<const record> records_;
  char separator_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
