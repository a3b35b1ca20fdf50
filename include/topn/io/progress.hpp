#pragma once

#include <topn/io/file.hpp>

#include <chrono>

namespace topn::io {

/// Shows how far a long read has come, on one line of standard error, if that is a terminal. Pass
/// `std::ref` of it as `options::progress`. The line is wiped when it is destroyed.
class progress_line {
 public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() {
    if (width_ > 0) std::fprintf(stderr, "\r%*s\r", width_, "");
  }

  TOPN_ENTRY void operator()(std::uint64_t bytes, std::uint64_t total) {
    const clock::time_point now = clock::now();
    if (now < due_) return;
    due_ = now + interval;
    if (!detail::files::is_terminal(stderr)) return;
    std::string text = "read " + std::to_string(bytes / 1'000'000) + " MB";
    if (total != 0) {
      text.append(" (").append(std::to_string((std::min)(bytes, total) * 100 / total)).append("%)");
    }
    width_ = static_cast<int>(text.size());
    std::fprintf(stderr, "\r%s", text.c_str());
  }

 private:
  using clock = std::chrono::steady_clock;

  /// A run that is over sooner shows nothing.
  static constexpr std::chrono::milliseconds interval{500};

  clock::time_point due_ = clock::now() + interval;
  int width_ = 0;
};

}  // namespace topn::io
