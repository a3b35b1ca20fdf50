#pragma once

// The layout that a sample would have under one separator, and how well its records bear that out.

#include <topn/io/evidence.hpp>
#include <topn/io/header.hpp>
#include <topn/io/sample.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// The position that an entry of `options::columns` stands for, or `nowhere` for a name.
inline std::size_t column_position(std::string_view column) {
  if (column == io::whole_line) return line_column;
  if (column == io::path_label) return label_column;
  std::uint64_t number = 0;
  const std::size_t digits = take_digits(column, number).size();
  if (digits == 0 || digits > 9 || !column.empty()) return nowhere;
  if (number == 0) fail("columns are numbered from 1");
  return static_cast<std::size_t>(number - 1);
}

inline std::vector<std::size_t> asked_positions(const request& asked) {
  std::vector<std::size_t> positions;
  positions.reserve(asked.members.size());
  for (std::size_t i = 0; i < asked.members.size(); ++i) {
    positions.push_back(asked.options.columns.empty() ? i
                                                      : column_position(asked.options.columns[i]));
  }
  return positions;
}

/// The sample as one separator splits it.
class trial {
 public:
  trial(const request& asked, std::string_view sample, char separator)
      : asked_(&asked), sample_(sample), records_(split_sample(sample, separator)) {
    shape_.separator = separator;
    shape_.columns = asked_positions(asked);
    // A file with no records needs no header.
    if (records_.empty()) std::ranges::replace(shape_.columns, nowhere, std::size_t{0});
    if (lacks_columns()) {
      use_names(asked_names(), records_.size());
    } else {
      choose_width();
      if (!use_usual_names()) top_ = find_preamble(asked, shape_, records_);
    }
    if (top_.header != nowhere) adopt_header();
  }

  [[nodiscard]] bool lacks_columns() const {
    return std::ranges::count(shape_.columns, nowhere) != 0;
  }

  /// Greater is likelier.
  using likelihood = std::tuple<bool, std::size_t, std::size_t>;

  [[nodiscard]] likelihood score() const {
    if (records_.empty()) return {};
    // Spaces split any prose, and any text is one column, so those need more records on their side.
    const auto weight = [&](std::size_t width) -> std::size_t {
      return width == 1 ? 1 : shape_.separator == aligned ? 2 : 4;
    };
    if (lacks_columns()) {
      const record header = asked_names().likely_header();
      return {false, asked_names().count_in(header),
              header.extent() == 1 ? 0 : weight(header.extent())};
    }
    const auto wide_enough = std::ranges::count_if(records_, [&](const record& row) {
      return row.fields.size() >= (std::max<std::size_t>)(shape_.needed(), 2);
    });
    return {true, count_fits() * weight(shape_.width),
            static_cast<std::size_t>(wide_enough) * weight(2)};
  }

  /// Why `lacks_columns()`.
  [[nodiscard]] std::pair<std::string, std::uint64_t> column_fault() const {
    const record header = asked_names().likely_header();
    std::string cause;
    for (const std::string& name : asked_->options.columns) {
      if (!cause.empty() || column_position(name) != nowhere) continue;
      if (find_name(header, name) == nowhere) cause = "no column is named " + excerpt(name);
    }
    for (std::size_t i = 0; i < header.extent(); ++i) {
      cause += (i == 0 ? "; the columns are " : ", ") + excerpt(unescaped(header.fields[i]));
    }
    return {cause, 1 + count_line_ends(sample_.substr(0, offset_of(header)))};
  }

  [[nodiscard]] layout finish() && {
    if (top_.first_row != 0) {
      const record& above = records_[top_.first_row - 1];
      shape_.data_offset = offset_of(above) + above.size;
    }
    notation_evidence evidence;
    for (record& row : std::span(records_).subspan(top_.first_row)) {
      if (!shape_.arrange(row)) continue;
      for (std::size_t i = 0; i < shape_.columns.size(); ++i) {
        if (!is_real_column(shape_.columns[i])) continue;
        evidence.add(asked_->members[i], trimmed(row.fields[shape_.columns[i]].content()));
      }
    }
    shape_.style = evidence.conclude(asked_->options, shape_.separator);
    return std::move(shape_);
  }

 private:
  /// Titles and damaged lines add few different widths to that of the records.
  static constexpr std::size_t max_widths_tried = 12;

  [[nodiscard]] std::size_t offset_of(const record& row) const noexcept {
    return static_cast<std::size_t>(row.line.data() - sample_.data());
  }

  [[nodiscard]] std::size_t width_of(const record& row) const noexcept {
    return shape_.separator == aligned ? row.extent() : row.fields.size();
  }

  [[nodiscard]] std::size_t count_fits() const {
    const record_judge judge(*asked_, shape_);
    const auto rows = std::span(records_).subspan(top_.first_row);
    return static_cast<std::size_t>(
        std::ranges::count_if(rows, [&](const record& row) { return judge.fits(row); }));
  }

  void set_width(std::size_t width) {
    shape_.width = (std::max)(width, shape_.needed());
    shape_.min_width = shape_.needed();
    for (const record& row : records_) {
      if (width_of(row) == width) shape_.min_width = (std::max)(shape_.min_width, row.extent());
    }
    // Only the other members' types can show that surplus words belong to one field.
    const bool may_join = record_judge(*asked_, shape_).has_types() || shape_.width == 1;
    shape_.spaced_column = nowhere;
    for (std::size_t i = shape_.columns.size(); may_join && i-- > 0;) {
      const member_kind kind = asked_->members[i].kind;
      if (is_real_column(shape_.columns[i]) &&
          (kind == member_kind::text || kind == member_kind::date)) {
        shape_.spaced_column = shape_.columns[i];
      }
    }
  }

  /// The width that most records fit, or of those the first.
  void choose_width() {
    std::vector<std::size_t> widths;
    // `iphone 15 300` is a term and a count, unless the caller picked two columns out of three.
    const io::options& options = asked_->options;
    if (shape_.separator == aligned && (options.columns.empty() || !options.usual_names.empty())) {
      widths.push_back(shape_.needed());
    }
    for (const record& row : records_) {
      if (width_of(row) >= shape_.needed() && widths.size() < max_widths_tried &&
          std::ranges::count(widths, width_of(row)) == 0) {
        widths.push_back(width_of(row));
      }
    }
    std::size_t best = widths.empty() ? shape_.needed() : widths.front();
    std::size_t most = 0;
    for (const std::size_t width : widths) {
      set_width(width);
      if (const std::size_t fits = count_fits(); fits > most) {
        best = width;
        most = fits;
      }
    }
    set_width(best);
  }

  /// Takes the columns from a header with the names, if one stands among the first `limit` records.
  bool use_names(const name_search& search, std::size_t limit) {
    const std::size_t line = search.find_header(limit);
    if (line == nowhere) return false;
    top_ = {line, line + 1};
    records_[line] = search.as_header(line);
    shape_.columns = search.columns_in(records_[line]);
    set_width(width_of(records_[line]));
    return true;
  }

  /// Looks only above the first record, so that no row is taken for a title.
  bool use_usual_names() {
    const io::options& options = asked_->options;
    const record_judge judge(*asked_, shape_);
    if (options.usual_names.empty() || !options.header.value_or(judge.has_types())) return false;
    const auto first_row = std::ranges::find_if(records_, [&](const record& row) {
      return !judge.is_comment(row) && judge.is_record(row);
    });
    const std::vector<std::size_t> numbered = shape_.columns;
    std::vector<std::size_t> unknown = numbered;
    std::ranges::replace_if(unknown, is_real_column, nowhere);
    if (unknown == numbered ||
        !use_names(name_search(options.usual_names, unknown, records_, shape_.separator),
                   static_cast<std::size_t>(first_row - records_.begin()))) {
      return false;
    }
    shape_.columns_moved = shape_.columns != numbered;
    return true;
  }

  [[nodiscard]] name_search asked_names() const {
    return {asked_->options.columns, shape_.columns, records_, shape_.separator};
  }

  void adopt_header() {
    record header = records_[top_.header];
    // Names may hold spaces, so an aligned header says little about the width.
    if (shape_.separator != aligned) set_width(header.fields.size());
    shape_.arrange(header);
    for (const std::size_t column : shape_.columns) {
      shape_.names.push_back(column < header.fields.size() ? unescaped(header.fields[column]) : "");
    }
  }

  const request* asked_;
  std::string_view sample_;
  std::vector<record> records_;
  layout shape_;
  preamble top_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
