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
      find_named_header();
    } else {
      choose_width();
      top_ = find_preamble(asked, shape_, records_);
      if (top_.header != nowhere) use_usual_names();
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
      const record& header = likely_header();
      return {false, names_in(header), header.extent() == 1 ? 0 : weight(header.extent())};
    }
    const auto wide_enough = std::ranges::count_if(records_, [&](const record& row) {
      return row.fields.size() >= (std::max<std::size_t>)(shape_.needed(), 2);
    });
    return {true, count_fits() * weight(shape_.width),
            static_cast<std::size_t>(wide_enough) * weight(2)};
  }

  /// Why `lacks_columns()`.
  [[nodiscard]] std::pair<std::string, std::uint64_t> column_fault() const {
    const record& header = likely_header();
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

  [[nodiscard]] std::size_t names_in(const record& row) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(asked_->options.columns, [&](const std::string& name) {
          return column_position(name) == nowhere && find_name(row, name) != nowhere;
        }));
  }

  /// The first record with most of the names, or else with as many fields as the middle one.
  [[nodiscard]] const record& likely_header() const {
    const std::size_t usual_extent = records_[records_.size() / 2].extent();
    return *std::ranges::max_element(records_, {}, [&](const record& row) {
      return std::pair(names_in(row), row.extent() >= usual_extent);
    });
  }

  void find_named_header() {
    const auto wanted = static_cast<std::size_t>(std::ranges::count(shape_.columns, nowhere));
    for (std::size_t i = 0; i < records_.size() && top_.header == nowhere; ++i) {
      // A comment that speaks of a column is no header, but `# time temp` is.
      record& row = records_[i];
      if (shape_.separator == aligned && row.line.starts_with("# ") && i + 1 < records_.size() &&
          row.extent() > records_[i + 1].extent()) {
        row.fields.erase(row.fields.begin());
      }
      if (names_in(row) == wanted && !is_title_above_header(i, wanted)) top_ = {i, i + 1};
    }
    if (top_.header == nowhere) return;
    for (std::size_t i = 0; i < shape_.columns.size(); ++i) {
      if (shape_.columns[i] != nowhere) continue;
      shape_.columns[i] = find_name(records_[top_.header], asked_->options.columns[i]);
    }
    set_width(width_of(records_[top_.header]));
  }

  /// Whether a line such as `Fee,,,` only happens to hold the names, as a later, fuller one shows.
  [[nodiscard]] bool is_title_above_header(std::size_t line, std::size_t wanted) const {
    const std::size_t usual_extent = records_[(line + records_.size()) / 2].extent();
    if (records_[line].extent() == usual_extent) return false;
    return std::ranges::any_of(std::span(records_).subspan(line + 1), [&](const record& row) {
      return row.extent() == usual_extent && names_in(row) == wanted;
    });
  }

  void use_usual_names() {
    const std::vector<std::string>& names = asked_->options.usual_names;
    std::vector<std::size_t> columns = shape_.columns;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (is_real_column(columns[i])) columns[i] = find_name(records_[top_.header], names[i]);
    }
    if (columns == shape_.columns || std::ranges::count(columns, nowhere) != 0) return;
    shape_.columns = std::move(columns);
    shape_.columns_moved = true;
    set_width(width_of(records_[top_.header]));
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
