#pragma once

#include <topn/io/file.hpp>
#include <topn/io/text.hpp>

#include <cstring>

namespace topn::detail::inline TOPN_TARGET::files {

/// Kernels may load this many bytes past the end of a buffer's text.
inline constexpr std::size_t buffer_slack = 64;

/// The bytes of a source that have been read and not yet consumed.
class text_buffer {
 public:
  text_buffer(const source& file, std::size_t max_line_bytes) : file_(file), open_(file) {
    const std::uint64_t useful = (std::min)(usual_bytes, max_line_bytes + 1);
    resize(static_cast<std::size_t>(file.is_stream() ? useful : (std::min)(useful, file.size)));
  }

  [[nodiscard]] std::string_view text() const noexcept {
    return {bytes_.data() + begin_, end_ - begin_};
  }
  /// Whether the source ends where `text()` does.
  [[nodiscard]] bool is_last() const noexcept { return is_last_; }
  /// Where in the source `text()` begins.
  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }

  void consume(std::size_t count) noexcept {
    begin_ += count;
    offset_ += count;
  }

  /// Makes `text()` begin at `offset`. A stream can only skip what has been read.
  void seek(std::uint64_t offset) noexcept {
    if (offset >= offset_ && offset - offset_ <= end_ - begin_) {
      return consume(static_cast<std::size_t>(offset - offset_));
    }
    begin_ = end_ = 0;
    offset_ = offset;
    is_last_ = offset >= file_.size;
  }

  /// Lengthens `text()`, or finds that it is the last. Earlier views of it become invalid.
  void extend() {
    const std::size_t kept = end_ - begin_;
    std::memmove(bytes_.data(), bytes_.data() + begin_, kept);
    begin_ = 0;
    end_ = kept;
    if (2 * kept > capacity()) resize(2 * kept);
    // Callers scan a long line afresh after each call, so it has to double for linear time.
    const std::size_t wanted = kept < usual_bytes / 2 ? kept + 1 : 2 * kept;
    while (end_ < wanted && !is_last_) read_more();
  }

 private:
  /// Large enough to hide the cost of a system call, small enough for the second-level cache.
  static constexpr std::size_t usual_bytes = std::size_t{128} << 10;

  [[nodiscard]] std::size_t capacity() const noexcept { return bytes_.size() - buffer_slack; }
  void resize(std::size_t count) { bytes_.resize(count + buffer_slack); }

  void read_more() {
    const std::uint64_t from = offset_ + end_;
    const std::uint64_t left = file_.is_stream() ? UINT64_MAX : file_.size - from;
    const auto room = static_cast<std::size_t>((std::min<std::uint64_t>)(capacity() - end_, left));
    const std::size_t got = open_.read_some(bytes_.data() + end_, room, from);
    end_ += got;
    is_last_ = got == 0 || got == left;
  }

  const source& file_;
  open_file open_;
  std::vector<char> bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
  bool is_last_ = false;
};

/// Calls `f(text)` on consecutive pieces of the bytes from `begin` to `end` while it returns true.
/// Returns whether it always did.
template <class F>
bool for_each_piece(text_buffer& buffer, std::uint64_t begin, std::uint64_t end, F f) {
  buffer.seek(begin);
  while (buffer.offset() < end && !(buffer.is_last() && buffer.text().empty())) {
    if (buffer.text().empty()) buffer.extend();
    const auto count = (std::min<std::uint64_t>)(buffer.text().size(), end - buffer.offset());
    const std::string_view piece = buffer.text().substr(0, static_cast<std::size_t>(count));
    if (!f(piece)) return false;
    buffer.consume(piece.size());
  }
  return true;
}

/// The line ends before `offset`, counted by reading the file again.
inline std::uint64_t lines_before(text_buffer& buffer, std::uint64_t offset) {
  std::uint64_t lines = 0;
  bool after_cr = false;
  for_each_piece(buffer, 0, offset, [&](std::string_view piece) {
    lines += count_line_ends(piece) - (after_cr && piece.starts_with('\n') ? 1 : 0);
    after_cr = piece.ends_with('\r');
    return true;
  });
  return lines;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
