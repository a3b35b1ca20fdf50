#pragma once

// One pass over some files, laid end to end and shared out by byte ranges.

#include <topn/core/threads.hpp>
#include <topn/io/stretch.hpp>
#include <topn/wire/checksum.hpp>

#include <atomic>
#include <mutex>

namespace topn::detail::inline TOPN_TARGET::files {

/// A stream can't be cut, so it counts as one byte and falls to whoever has that byte.
inline std::uint64_t length_of(const source& file) noexcept {
  return file.is_stream() ? 1 : file.size;
}

/// Throws unless the options make sense for a row of these members.
inline void check_request(const request& asked) {
  const io::options& options = asked.options;
  for (const auto* names : {&options.columns, &options.usual_names}) {
    if (names->empty() || names->size() == asked.members.size()) continue;
    fail("a row has " + std::to_string(asked.members.size()) + " members, but " +
         std::to_string(names->size()) + " columns are listed");
  }
  if (options.header == false && std::ranges::count(asked_positions(asked), nowhere) != 0) {
    fail("columns can't be found by name without a header; give their numbers");
  }
  if (options.separator == '"' || is_line_end(options.separator)) {
    fail("a quote or a line end can't be the separator");
  }
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',') {
    fail("the decimal mark must be '.' or ','");
  }
  if (options.part.index >= options.part.count) fail("a part's index must be below the count");
  if (options.max_line_bytes == 0 || options.max_line_bytes > std::size_t{1} << 29) {
    fail("max_line_bytes must be from 1 to 512 MiB");
  }
  if (options.sample_lines == 0) fail("sample_lines must be at least 1");
}

/// What the threads of one pass share.
class input_pass {
 public:
  input_pass(std::span<const std::filesystem::path> paths, const request& asked) : asked_(asked) {
    check_request(asked);
    const io::options& options = asked.options;
    if (!options.labels.empty() && options.labels.size() != paths.size()) {
      fail("each path needs one label");
    }
    for (std::size_t i = 0; i < paths.size(); ++i) {
      list_sources(paths[i], options.labels.empty() ? nullptr : &options.labels[i], files_);
    }
    for (const source& file : files_) size_ += length_of(file);
    begin_ = share(0, size_, options.part.count, options.part.index);
    end_ = share(0, size_, options.part.count, options.part.index + 1);
  }

  [[nodiscard]] const request& asked() const noexcept { return asked_; }
  [[nodiscard]] std::span<const source> files() const noexcept { return files_; }

  /// How many of `threads` have enough to do to repay their start.
  [[nodiscard]] std::size_t useful_threads(std::size_t threads) const noexcept {
    constexpr std::uint64_t min_bytes = std::uint64_t{256} << 10;
    return static_cast<std::size_t>(
        std::clamp<std::uint64_t>((end_ - begin_) / min_bytes, 1, threads));
  }

  /// Where share number `index` of `count` begins.
  [[nodiscard]] std::uint64_t cut(std::size_t count, std::size_t index) const noexcept {
    return share(begin_, end_, count, index);
  }

  void report_progress(std::uint64_t more_bytes) {
    if (!asked_.options.progress) return;
    const bool has_stream = std::ranges::any_of(files_, &source::is_stream);
    const std::scoped_lock lock(progress_mutex_);
    asked_.options.progress(bytes_read_ += more_bytes, has_stream ? 0 : end_ - begin_);
  }

  /// One account from those of consecutive shares.
  [[nodiscard]] io::summary total(std::span<const io::summary> shares) const {
    io::summary all{.begin = shares.front().begin, .end = shares.front().begin, .size = size_};
    for (const io::summary& next : shares) {
      if (next.begin != all.end) fail("the input changed while it was being read");
      all.end = next.end;
      all.rows += next.rows;
      all.missing += next.missing;
      all.malformed += next.malformed;
      all.columns_moved = all.columns_moved || next.columns_moved;
      if (all.column_names.empty()) all.column_names = next.column_names;
    }
    // Without the folder, which each machine may mount elsewhere.
    std::string listing;
    for (const source& file : files_) {
      listing += file.path.filename().string() + '/' + std::to_string(file.size) + '/';
    }
    all.input_id = xxh64(std::as_bytes(std::span(listing)));
    return all;
  }

 private:
  static std::uint64_t share(std::uint64_t begin, std::uint64_t end, std::uint64_t count,
                             std::uint64_t index) noexcept {
    return begin + share_begin(end - begin, count, index);
  }

  request asked_;
  std::vector<source> files_;
  std::uint64_t size_ = 0;
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::mutex progress_mutex_;
  std::uint64_t bytes_read_ = 0;
};

/// Walks one share of a pass, file by file.
class share_walker {
 public:
  share_walker(input_pass& pass, std::size_t count, std::size_t index)
      : pass_(pass), first_cut_(pass.cut(count, index)), last_cut_(pass.cut(count, index + 1)) {
    tally_.begin = tally_.end = first_cut_;
  }

  /// Puts the next rows in `rows` and returns their number, which is 0 only at the end.
  std::size_t read(row_sink& rows) {
    while (current_ || open_next()) {
      if (current_->is_done()) {
        close_current();
        continue;
      }
      const std::uint64_t before = current_->offset();
      const std::size_t count = current_->read(rows, tally_);
      unreported_ += current_->offset() - before;
      if (unreported_ >= progress_bytes) pass_.report_progress(std::exchange(unreported_, 0));
      tally_.rows += count;
      if (count != 0) return count;
    }
    return 0;
  }

  [[nodiscard]] const io::summary& tally() const noexcept { return tally_; }

 private:
  /// A few milliseconds of reading, which makes the lock's cost vanish.
  static constexpr std::uint64_t progress_bytes = std::uint64_t{4} << 20;

  bool open_next() {
    for (; file_ < pass_.files().size() && base_ < last_cut_; base_ += length(), ++file_) {
      if (base_ + length() <= first_cut_) continue;
      const std::uint64_t from = first_cut_ - (std::min)(first_cut_, base_);
      current_.emplace(pass_.files()[file_], pass_.asked(), from, last_cut_ - base_);
      if (from != 0) tally_.begin = base_ + current_->begin();
      if (tally_.column_names.empty()) tally_.column_names = current_->shape().names;
      tally_.columns_moved = tally_.columns_moved || current_->shape().columns_moved;
      return true;
    }
    return false;
  }

  void close_current() {
    tally_.end = base_ + (pass_.files()[file_].is_stream() ? 1 : current_->offset());
    current_.reset();
    base_ += length();
    ++file_;
  }

  [[nodiscard]] std::uint64_t length() const noexcept { return length_of(pass_.files()[file_]); }

  input_pass& pass_;
  std::uint64_t first_cut_;
  std::uint64_t last_cut_;
  std::size_t file_ = 0;
  std::uint64_t base_ = 0;  // Where that file begins.
  std::optional<stretch> current_;
  std::uint64_t unreported_ = 0;
  io::summary tally_;
};

/// The rows of one share, a batch at a time.
template <class Row>
class cursor final : row_sink {
 public:
  cursor(input_pass& pass, std::size_t count, std::size_t index) : walker_(pass, count, index) {}

  /// Valid until the next call. Empty only at the end.
  std::span<const Row> next() {
    const std::size_t count = walker_.read(*this);
    return {rows_.data(), count};
  }

  [[nodiscard]] const io::summary& tally() const noexcept { return walker_.tally(); }

 private:
  void convert_block(conversion& job, text_block& block) override {
    if (rows_.size() < block.rows()) rows_.resize(block.rows());
    with_indices<std::tuple_size_v<members_t<Row>>>(
        [&](auto... i) { (convert_column<i>(job, block, rows_.data()), ...); });
  }

  verdict convert(conversion& job, record& from, std::size_t row) override {
    if (row == rows_.size()) rows_.emplace_back();
    return convert_record(job, from, rows_[row]);
  }

  void move_down(std::size_t first, std::size_t last, std::size_t to) override {
    std::move(rows_.data() + first, rows_.data() + last, rows_.data() + to);
  }

  share_walker walker_;
  std::vector<Row> rows_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
