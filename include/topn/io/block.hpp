#pragma once

// The fast path: a block of text whose records all have the file's number of fields, seen a column
// at a time.

#include <topn/io/layout.hpp>
#include <topn/io/scan.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Text for a few hundred rows, enough to hide the cost of starting on each column.
inline constexpr std::size_t block_bytes = std::size_t{16} << 10;

/// One field of each record of a block. `bounds[i * stride]` is where row `i` begins, and the entry
/// after it lies one byte past its end, as the start of a next field would.
struct column_view {
  const char* text;
  const block_offset* bounds;
  std::size_t stride;
  std::size_t rows;

  TOPN_INLINE std::string_view operator[](std::size_t row) const noexcept {
    const block_offset* const pair = bounds + row * stride;
    return {text + pair[0], std::size_t{pair[1]} - pair[0] - 1};
  }
};

class text_block {
 public:
  /// Indexes the whole records at the front of `text`, which has at most `block_bytes`. False if
  /// there are none, or if any is unusual in its quotes, line end or number of fields.
  bool index(std::string_view text, const layout& shape) {
    text_ = text;
    width_ = shape.width;
    std::array<std::uint64_t, block_bytes / 64> masks;
    const auto scan = [&, separator = shape.separator]<bool Plain>(std::bool_constant<Plain>) {
      return dispatch([text, separator, out = masks.data()]<class Isa>(Isa)
                          TOPN_KERNEL { return scan_fields<Isa, Plain>(text, separator, out); });
    };
    // A block is most likely as plain as the one before it.
    if (report_.is_plain) report_ = scan(std::true_type{});
    if (!report_.is_plain) report_ = scan(std::false_type{});
    if (report_.is_irregular || rows() == 0) return false;

    if (starts_.size() <= text.size() + scan_slack) starts_.resize(1 + text.size() + scan_slack);
    block_offset* const starts = starts_.data();
    const std::span<const std::uint64_t> used(masks.data(), (text.size() + 63) / 64);
    const std::size_t fields = dispatch(
        [=]<class Isa>(Isa) TOPN_KERNEL { return write_positions<Isa>(used, starts + 1); });
    if (rows() * width_ > fields) return false;
    return is_rectangular() || join_words(shape);
  }

  [[nodiscard]] std::size_t rows() const noexcept { return report_.records; }

  /// Where a record begins. `offset_of(rows())` is where the last one ends.
  [[nodiscard]] std::size_t offset_of(std::size_t row) const noexcept {
    return starts_[row * width_];
  }

  /// The line ends within the indexed records.
  [[nodiscard]] std::uint64_t lines() const noexcept {
    return rows() + report_.quoted_lines - feeds_after_records();
  }

  /// A real column or `line_column`, valid until the next call. Fields lose their quotes, but may
  /// keep padding. Rows whose field holds an escaped quote are appended to `doubtful`.
  column_view column(std::size_t position, std::vector<std::uint32_t>& doubtful) {
    const auto without_return = [](std::string_view field) TOPN_KERNEL {
      return std::string_view(field.data(), field.size() - (field.ends_with('\r') ? 1 : 0));
    };
    if (position == line_column) {
      return narrowed([&](std::size_t row) {
        return without_return({&text_[offset_of(row)], offset_of(row + 1) - offset_of(row) - 1});
      });
    }
    const column_view written{text_.data(), &starts_[position], width_, rows()};
    // The first row stands for the rest. A field that is left padded is only read more slowly.
    if (report_.has_quotes || trimmed(written[0]).size() != written[0].size()) {
      return narrowed([&, written](std::size_t row) {
        std::string_view field = trimmed(without_return(written[row]));
        if (!field.starts_with('"')) return field;
        field = {field.data() + 1, field.size() - 2};
        if (report_.has_escapes && field.find('"') != nowhere) {
          doubtful.push_back(static_cast<std::uint32_t>(row));
        }
        return field;
      });
    }
    if (!report_.has_returns || position + 1 != width_) return written;
    return narrowed([&, written](std::size_t row) { return without_return(written[row]); });
  }

 private:
  [[nodiscard]] char byte_before(std::size_t field) const noexcept {
    return text_[std::size_t{starts_[field]} - 1];
  }

  /// There are as many line feeds as records, so if each record ends in one, none holds another.
  [[nodiscard]] bool is_rectangular() const noexcept {
    unsigned char misfits = 0;
    const std::size_t count = rows();
    TOPN_UNROLL
    for (std::size_t row = 1; row <= count; ++row) {
      misfits |= static_cast<unsigned char>(byte_before(row * width_) ^ '\n');
    }
    return misfits == 0;
  }

  /// What `layout::arrange` does for values of several words, where it is that simple.
  bool join_words(const layout& shape) noexcept {
    if (shape.separator != aligned || shape.spaced_column == nowhere || report_.has_quotes ||
        text_.find('\t') != nowhere) {
      return false;
    }
    for (std::size_t row = 0, first = 0; row < rows(); ++row) {
      std::size_t last = first + 1;
      while (byte_before(last) != '\n') ++last;
      if (last - first < width_) return false;
      std::size_t end = starts_[last] - 1U;
      if (end != 0 && text_[end - 1] == '\r') --end;
      if (end == 0 || text_[end - 1] == ' ') return false;  // Then the last field is empty.
      const std::size_t surplus = last - first - width_;
      for (std::size_t i = 1; i <= width_; ++i) {
        starts_[row * width_ + i] = starts_[first + i + (i > shape.spaced_column ? surplus : 0)];
      }
      first = last;
    }
    return true;
  }

  [[nodiscard]] std::size_t feeds_after_records() const noexcept {
    if (report_.quoted_lines == 0) return 0;
    return static_cast<std::size_t>(std::ranges::count(text_.substr(offset_of(rows())), '\n'));
  }

  /// The column of `field_at(row)`.
  template <class F>
  TOPN_INLINE column_view narrowed(F field_at) {
    if (bounds_.size() < 2 * rows() + scan_slack) bounds_.resize(2 * rows() + scan_slack);
    const column_view fields{text_.data(), bounds_.data(), 2, rows()};
    block_offset* const bounds = bounds_.data();
    for (std::size_t row = 0; row < fields.rows; ++row) {
      const std::string_view field = field_at(row);
      const auto begin = static_cast<std::size_t>(field.data() - fields.text);
      bounds[2 * row] = static_cast<block_offset>(begin);
      bounds[2 * row + 1] = static_cast<block_offset>(begin + field.size() + 1);
    }
    return fields;
  }

  std::string_view text_;
  std::size_t width_ = 1;
  scan_report report_;
  std::vector<block_offset> starts_;  // Of each field, from 0.
  std::vector<block_offset> bounds_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
