#pragma once

// What a caller can say about a file, and what reading it reports back.

#include <topn/core/error.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace topn::io {

/// Input can't be read, or is malformed. `what()` is `FILE:LINE: cause`, or `FILE: cause` where no
/// line is to blame.
struct read_error : error {
  read_error(const std::string& path, std::uint64_t line_number, const std::string& cause)
      : error((line_number != 0 ? path + ":" + std::to_string(line_number) : path) + ": " + cause),
        file(path),
        line(line_number) {}

  std::string file;
  std::uint64_t line;  ///< From 1, or 0.
};

/// Stands in `options::columns` for the line as written, without its line end.
inline constexpr const char* whole_line = "<line>";

/// Stands in `options::columns` for the path of the row's file, or for that path's label.
inline constexpr const char* path_label = "<label>";

/// How to read a date such as 01/02/2024.
enum class date_order : std::uint8_t { unknown, day_first, month_first };

/// One of `count` even byte ranges of the input. Together they hold each row once, in order.
struct byte_part {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Whatever is left unset is worked out from the first lines of each file.
struct options {
  /// For each member of a row: a header name in any letter case, a number from 1, `whole_line` or
  /// `path_label`. By default the first columns, in order.
  std::vector<std::string> columns{};
  /// A space stands for any run of spaces and tabs.
  char separator = 0;
  std::optional<bool> header{};
  /// '.' or ','. The other one then groups thousands.
  char decimal = 0;
  date_order dates = date_order::unknown;
  /// Leave out a row that lacks a number, unless that member is optional, instead of failing.
  bool skip_missing = false;
  /// Leave out a malformed line instead of failing.
  bool skip_bad = false;
  /// A name for each member. If a header has them all, they take the place of numbered `columns`.
  std::vector<std::string> usual_names{};
  /// What `path_label` gives for each path.
  std::vector<std::string> labels{};
  byte_part part{};
  /// A longer record is an error. Each thread's buffer grows to at most twice this.
  std::size_t max_line_bytes = std::size_t{8} << 20;
  /// How many lines are looked at before the first row is given. Use 1 for a live feed.
  std::size_t sample_lines = 500;
  /// Called every few megabytes with the bytes read and their total (0 for a pipe), on any of the
  /// reading threads but never on two at once.
  std::function<void(std::uint64_t, std::uint64_t)> progress{};
};

/// An account of one pass over the input.
struct summary {
  std::uint64_t rows = 0;
  std::uint64_t missing = 0;    ///< Rows left out by `skip_missing`.
  std::uint64_t malformed = 0;  ///< Lines left out by `skip_bad`.
  /// Where the rows began and ended among the `size` bytes of all files. A pipe counts as one byte.
  std::uint64_t begin = 0, end = 0, size = 0;
  /// The name and size of each file, hashed.
  std::uint64_t input_id = 0;
  /// For each member, the name of its column in the first header that was met. Empty if none was.
  std::vector<std::string> column_names{};
  /// Whether `usual_names` chose other columns than `columns` would have.
  bool columns_moved = false;
};

}  // namespace topn::io
