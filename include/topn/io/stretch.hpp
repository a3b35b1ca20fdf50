#pragma once

// The records of one file that begin within a range of its bytes.

#include <topn/io/boundary.hpp>
#include <topn/io/converter.hpp>
#include <topn/io/detect.hpp>
#include <topn/io/totals.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Where the rows of a batch go, so that the code that walks a file need not know their type.
struct row_sink {
  /// Converts the first rows from a block. Those in `job.doubtful` must be converted again.
  virtual void convert_block(conversion& job, text_block& block) = 0;
  virtual verdict convert(conversion& job, record& from, std::size_t row) = 0;
  /// Moves the rows from `first` to `last` down to `to`.
  virtual void move_down(std::size_t first, std::size_t last, std::size_t to) = 0;

 protected:
  row_sink() = default;
  ~row_sink() = default;
};

class stretch {
 public:
  /// Both cuts move on to where a record begins. A stream is read whole.
  stretch(const source& file, const request& asked, std::uint64_t first_cut, std::uint64_t last_cut)
      : file_(file),
        max_line_bytes_(asked.options.max_line_bytes),
        buffer_(file, max_line_bytes_),
        shape_(detect_layout(buffer_, file, asked)),
        job_{asked, shape_, file.label} {
    if (first_cut == 0) lines_ = count_line_ends(buffer_.text().substr(0, shape_.data_offset));
    watches_totals_ = shows_totals(shape_, buffer_.text().substr(shape_.data_offset));
    if (file.is_stream() && buffer_.is_last()) whole_stream_ = buffer_.text();
    stop_ = file.is_stream() ? UINT64_MAX : boundary(last_cut);
    begin_ = boundary(first_cut);
    lines_from_ = first_cut == 0 ? 0 : begin_;
    buffer_.seek(begin_);
  }

  [[nodiscard]] const layout& shape() const noexcept { return shape_; }
  /// Where the first record begins.
  [[nodiscard]] std::uint64_t begin() const noexcept { return begin_; }
  /// Where the next record begins.
  [[nodiscard]] std::uint64_t offset() const noexcept { return buffer_.offset(); }

  [[nodiscard]] bool is_done() const noexcept {
    return offset() >= stop_ || (buffer_.is_last() && buffer_.text().empty());
  }

  /// Reads some more records, and returns how many rows they gave. Views in the rows of the last
  /// call become invalid.
  std::size_t read(row_sink& rows, io::summary& tally) {
    job_.unescaped_fields.clear();
    const auto size = (std::min<std::uint64_t>)({block_bytes, max_line_bytes_, stop_ - offset()});
    const std::string_view text = buffer_.text().substr(0, static_cast<std::size_t>(size));
    return block_.index(text, shape_) ? read_block(rows, tally)
                                      : read_carefully(offset() + text.size(), rows, tally);
  }

 private:
  std::uint64_t boundary(std::uint64_t cut) {
    if (cut <= shape_.data_offset) return shape_.data_offset;
    if (cut >= file_.size) return file_.size;
    return find_boundary(buffer_, cut, file_.size, shape_.separator, max_line_bytes_);
  }

  std::size_t read_block(row_sink& rows, io::summary& tally) {
    std::vector<std::uint32_t>& doubtful = job_.doubtful;
    doubtful.clear();
    rows.convert_block(job_, block_);
    if (watches_totals_ || is_in_footer(block_.offset_of(block_.rows()))) {
      const std::string_view text = buffer_.text();
      for (std::uint32_t row = 0; row < block_.rows(); ++row) {
        if (may_be_totals({text.data() + block_.offset_of(row), 2})) doubtful.push_back(row);
      }
    }
    std::ranges::sort(doubtful);
    std::size_t kept = 0;
    std::size_t next = 0;
    const auto keep_until = [&](std::size_t row) {
      if (kept != next) rows.move_down(next, row, kept);
      kept += row - next;
    };
    for (const std::size_t row : doubtful) {
      if (row < next) continue;
      keep_until(row);
      next = row + 1;
      const std::size_t at = block_.offset_of(row);
      record_splitter(buffer_.text().substr(at), true, shape_.separator).split(record_);
      if (is_row(convert(rows, kept, at), at, tally)) ++kept;
    }
    keep_until(block_.rows());
    lines_ += block_.lines();
    buffer_.consume(block_.offset_of(block_.rows()));
    return kept;
  }

  /// Reads at least one record, and goes on to `until`.
  std::size_t read_carefully(std::uint64_t until, row_sink& rows, io::summary& tally) {
    std::size_t kept = 0;
    // Only the first record may extend the buffer, because rows hold views into it.
    record_status status = read_record(buffer_, shape_.separator, max_line_bytes_, record_);
    while (status != record_status::needs_more) {
      if (status != record_status::complete) {
        pass_over(status, tally);
      } else if (is_row(convert(rows, kept, 0), 0, tally)) {
        ++kept;
      }
      const bool has_quotes = std::ranges::any_of(record_.fields, &field_text::is_quoted);
      lines_ += 1 + (has_quotes ? count_line_ends(record_.line) : 0);
      buffer_.consume(record_.size);
      if (offset() >= until) break;
      status = split_record(buffer_.text(), buffer_.is_last(), shape_.separator, max_line_bytes_,
                            record_);
    }
    return kept;
  }

  /// Whether `at` bytes into the buffer is near the end of a file that can be read again.
  [[nodiscard]] bool is_in_footer(std::size_t at) const noexcept {
    if (file_.is_stream() && whole_stream_.empty()) return false;
    return offset() + at + max_footer_bytes >=
           (file_.is_stream() ? whole_stream_.size() : file_.size);
  }

  /// Whether the record `at` bytes into the buffer states the total of all above it. Those are
  /// read again, but only once however many records ask.
  TOPN_COLD bool adds_up(std::size_t at) {
    if (!above_) above_.emplace(job_.asked, shape_);
    std::optional<text_buffer> again;
    if (!file_.is_stream()) again.emplace(file_, max_line_bytes_);
    record row;
    while (above_->end() < offset() + at) {
      const std::uint64_t next = above_->end();
      if (again) again->seek(next);
      const record_status status =
          again ? read_record(*again, shape_.separator, max_line_bytes_, row)
                : split_record(whole_stream_.substr(static_cast<std::size_t>(next)), true,
                               shape_.separator, max_line_bytes_, row);
      if (status != record_status::complete || !above_->add(row)) return false;
    }
    return above_->is_stated_by(record_);
  }

  /// Converts the record `at` bytes into the buffer.
  verdict convert(row_sink& rows, std::size_t row, std::size_t at) {
    const bool is_suspect =
        (watches_totals_ || is_in_footer(at + record_.size)) && is_totals(record_);
    if (!is_suspect || (!watches_totals_ && !adds_up(at))) return rows.convert(job_, record_, row);
    job_.fault = "this is a row of totals, not a record: " + excerpt(record_.line);
    return verdict::malformed;
  }

  /// Accounts for the record `at` bytes into the buffer.
  bool is_row(verdict outcome, std::size_t at, io::summary& tally) {
    if (outcome == verdict::missing) ++tally.missing;
    if (outcome == verdict::malformed) {
      if (!job_.asked.options.skip_bad) fail_at(at, job_.fault);
      ++tally.malformed;
    }
    return outcome == verdict::row;
  }

  void pass_over(record_status status, io::summary& tally) {
    if (status == record_status::too_long) {
      fail_at(0, "the line is too long: the limit is " + std::to_string(max_line_bytes_) +
                     " bytes and " + std::to_string(max_record_fields) + " fields");
    }
    if (status == record_status::runaway_quote || !job_.asked.options.skip_bad) {
      const std::string_view text = buffer_.text();
      fail_at(0, "unclosed quote in " + excerpt(text.substr(0, find_line_end(text))));
    }
    ++tally.malformed;
  }

  [[noreturn]] TOPN_COLD void fail_at(std::size_t at, const std::string& cause) {
    std::uint64_t line = 1 + lines_ + count_line_ends(buffer_.text().substr(0, at));
    if (lines_from_ != 0) line += lines_before(buffer_, lines_from_);
    file_.fail(cause, line);
  }

  const source& file_;
  std::size_t max_line_bytes_;
  text_buffer buffer_;
  layout shape_;
  conversion job_;
  text_block block_;
  record record_;
  std::string_view whole_stream_;  // If the sample took it all, so that the buffer no longer moves.
  std::optional<column_total> above_;
  bool watches_totals_ = false;
  std::uint64_t begin_ = 0;
  std::uint64_t stop_ = 0;
  // The line ends between `lines_from_` and the buffer. Earlier ones are counted only for an error.
  std::uint64_t lines_ = 0;
  std::uint64_t lines_from_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
