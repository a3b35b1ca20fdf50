#pragma once

// The fast path: a block of text whose records all have the file's number of fields, seen a column
// at a time.

#include <topn/io/layout.hpp>
#include <topn/io/scan.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Text for a few hundred rows, which stays in the first-level cache while each column is read.
inline constexpr std::size_t block_bytes = std::size_t{8} << 10;

/// One field of each record of a block. Row `i` lies between `before[i * stride]` (-1 at the start
/// of the text) and `after[i * stride]`, both exclusive.
struct column_view {
  const char* text;
  const std::uint32_t* before;
  const std::uint32_t* after;
  std::size_t stride;
  std::size_t rows;

  TOPN_INLINE std::string_view operator[](std::size_t row) const noexcept {
    const std::uint32_t begin = before[row * stride] + 1;
    return {text + begin, after[row * stride] - begin};
  }
};

class text_block {
 public:
  /// Indexes the whole records at the front of `text`. False if there are none, or if any is
  /// unusual in its quotes, line end or number of fields.
  bool index(std::string_view text, const layout& shape) {
    text_ = text;
    width_ = shape.width;
    if (ends_.size() <= text.size() + scan_slack) ends_.resize(1 + text.size() + scan_slack);
    ends_[0] = UINT32_MAX;
    std::uint32_t* const ends = ends_.data() + 1;
    report_ =
        dispatch([=, separator = shape.separator, expected = expected_]<class Isa>(Isa)
                     TOPN_KERNEL { return scan_fields<Isa>(text, separator, expected, ends); });
    expected_ =
        static_cast<int>((std::min<std::size_t>)(report_.fields * 72 / (text.size() + 1), 64));
    if (report_.is_irregular || rows() == 0 || rows() * width_ > report_.fields) return false;
    // There are as many line feeds as records, so if each record ends in one, none holds another.
    unsigned misfits = 0;
    for (std::size_t i = width_, n = rows() * width_; i <= n; i += width_) {
      misfits |= static_cast<unsigned>(text[ends[i - 1]] ^ '\n');
    }
    return misfits == 0;
  }

  [[nodiscard]] std::size_t rows() const noexcept { return report_.records; }

  /// Where a record begins. `offset_of(rows())` is where the last one ends.
  [[nodiscard]] std::size_t offset_of(std::size_t row) const noexcept {
    return static_cast<std::uint32_t>(ends_[row * width_] + 1);
  }

  /// The line ends within the indexed records.
  [[nodiscard]] std::uint64_t lines() const noexcept {
    return rows() + report_.quoted_lines - feeds_after_records();
  }

  /// A real column or `line_column`, valid until the next call. Fields lose their quotes, but may
  /// keep padding. Rows whose field holds an escaped quote are appended to `doubtful`.
  column_view column(std::size_t position, std::vector<std::uint32_t>& doubtful) {
    const bool is_line = position == line_column;
    const std::size_t after = is_line ? width_ : position + 1;
    const column_view written{text_.data(), &ends_[is_line ? 0 : position], &ends_[after], width_,
                              rows()};
    const bool has_returns = report_.has_returns && after == width_;
    // The first row stands for the rest. A field that is left padded is only read more slowly.
    if (!is_line && (report_.has_quotes || trimmed(written[0]).size() != written[0].size())) {
      return narrowed(written, [&](std::string_view field, std::size_t row) {
        if (field.ends_with('\r')) field.remove_suffix(1);
        field = trimmed(field);
        if (!field.starts_with('"')) return field;
        field = {field.data() + 1, field.size() - 2};
        if (report_.has_escapes && field.find('"') != nowhere) {
          doubtful.push_back(static_cast<std::uint32_t>(row));
        }
        return field;
      });
    }
    if (!has_returns) return written;
    return narrowed(written, [](std::string_view field, std::size_t /*row*/) {
      return std::string_view(field.data(), field.size() - (field.ends_with('\r') ? 1 : 0));
    });
  }

 private:
  [[nodiscard]] std::size_t feeds_after_records() const noexcept {
    if (report_.quoted_lines == 0) return 0;
    return static_cast<std::size_t>(std::ranges::count(text_.substr(offset_of(rows())), '\n'));
  }

  template <class Narrow>
  TOPN_INLINE column_view narrowed(const column_view written, Narrow narrow) {
    if (bounds_.size() < 2 * written.rows) bounds_.resize(2 * written.rows);
    std::uint32_t* const bounds = bounds_.data();
    for (std::size_t row = 0; row < written.rows; ++row) {
      const std::string_view field = narrow(written[row], row);
      const auto begin = static_cast<std::uint32_t>(field.data() - written.text);
      bounds[2 * row] = begin - 1;
      bounds[2 * row + 1] = begin + static_cast<std::uint32_t>(field.size());
    }
    return {written.text, bounds, bounds + 1, 2, written.rows};
  }

  std::string_view text_;
  std::size_t width_ = 1;
  scan_report report_;
  int expected_ = 0;  // An eighth above the last block's fields for each 64 bytes.
  std::vector<std::uint32_t> ends_;
  std::vector<std::uint32_t> bounds_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
