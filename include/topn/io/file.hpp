#pragma once

// Files, folders and standard input. All that depends on the operating system is here.

#include <topn/io/options.hpp>

#include <fcntl.h>
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

namespace topn::detail::inline TOPN_TARGET::files {

/// One file to read.
struct source {
  std::filesystem::path path;  ///< Empty for standard input.
  std::string name;            ///< For messages.
  std::string label;
  std::uint64_t size = 0;  ///< 0 for a stream: a pipe, a device, or a file that states no size.

  [[nodiscard]] bool is_stream() const noexcept { return size == 0; }
  [[noreturn]] void fail(const std::string& cause, std::uint64_t line = 0) const {
    detail::fail<io::read_error>(name, line, cause);
  }
};

inline std::string last_system_error() { return std::generic_category().message(errno); }

inline bool is_terminal(std::FILE* stream) noexcept {
#if defined(_WIN32)
  return _isatty(_fileno(stream)) != 0;
#else
  return isatty(fileno(stream)) != 0;
#endif
}

/// The bytes of standard input, if it is a whole file that threads can share, or else 0.
inline std::uint64_t standard_input_size() noexcept {
#if !defined(_WIN32)
  if (lseek(0, 0, SEEK_CUR) == 0) {
    std::error_code not_a_file;
    const std::uint64_t size = std::filesystem::file_size("/dev/stdin", not_a_file);
    if (!not_a_file) return size;
  }
#endif
  return 0;
}

/// Appends the file at `path`, or the files under it in name order.
inline void list_sources(const std::filesystem::path& path, const std::string* label,
                         std::vector<source>& sources) {
  namespace fs = std::filesystem;
  source file{path, path.string(), label ? *label : path.string()};
  if (path == "-") return sources.push_back({{}, "<stdin>", file.label, standard_input_size()});
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  std::vector<fs::path> entries;
  if (fs::is_directory(status)) {
    for (fs::directory_iterator entry(path, failure); !failure && entry != fs::end(entry);
         entry.increment(failure)) {
      const auto initial = entry->path().filename().native().front();
      if (initial != '_' && initial != '.') entries.push_back(entry->path());
    }
  } else {
    if (fs::is_regular_file(status)) file.size = fs::file_size(path, failure);
    sources.push_back(file);
  }
  if (failure) file.fail("can't read: " + failure.message());
  std::sort(entries.begin(), entries.end());
  for (const fs::path& entry : entries) list_sources(entry, label, sources);
}

/// An open source. Files are read rather than mapped, because a mapped file that shrinks kills the
/// process.
class open_file {
 public:
  explicit open_file(const source& file) : file_(file) {
#if defined(_WIN32)
    if (file.path.empty()) _setmode(0, _O_BINARY);
    handle_ = file.path.empty() ? _dup(0) : _wopen(file.path.c_str(), _O_RDONLY | _O_BINARY);
#else
    handle_ = file.path.empty() ? dup(0) : open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
#endif
    if (handle_ < 0) file.fail("can't read: " + last_system_error());
#if defined(F_SETPIPE_SZ)
    // A larger pipe lets its writer run while we parse. A refusal only costs speed.
    if (file.is_stream()) fcntl(handle_, F_SETPIPE_SZ, 1 << 20);
#endif
  }
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() { close(handle_); }

  /// Reads up to `count` bytes, which is not 0, from `offset` or from where a stream stands.
  /// Returns 0 only at the end of a stream.
  std::size_t read_some(char* bytes, std::size_t count, std::uint64_t offset) const {
    for (;;) {
#if defined(_WIN32)
      if (!file_.is_stream()) _lseeki64(handle_, static_cast<long long>(offset), SEEK_SET);
      const int got = _read(handle_, bytes, static_cast<unsigned>(count));
#else
      const ssize_t got = file_.is_stream()
                              ? read(handle_, bytes, count)
                              : pread(handle_, bytes, count, static_cast<off_t>(offset));
#endif
      if (got == 0 && !file_.is_stream()) file_.fail("the file shrank while it was being read");
      if (got >= 0) return static_cast<std::size_t>(got);
      if (errno != EINTR) file_.fail("can't read: " + last_system_error());
    }
  }

 private:
  const source& file_;
  int handle_;
};

}  // namespace topn::detail::inline TOPN_TARGET::files
