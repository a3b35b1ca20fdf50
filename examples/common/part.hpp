#pragma once

// What one stage hands to the next: a partial state under a label, as a `key<TAB>base64` line.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace jobs {

/// What every part of one run has in common.
struct run_identity {
  std::string query;    ///< The job, its mode and its own options.
  std::string reading;  ///< The options for reading the input.
  std::uint64_t input_id = 0;
  std::uint64_t input_size = 0;  ///< 0 if the mappers were fed on standard input.
  std::uint64_t parts = 1;       ///< 0 if Hadoop did not say.
  std::uint64_t pieces = 1;

  friend bool operator==(const run_identity&, const run_identity&) = default;
};

/// Which rows a mapper had. Parts sort into the order of the input.
struct extent {
  std::string file;         ///< For a Hadoop split only.
  std::uint64_t index = 0;  ///< The part's number, or where a Hadoop split begins.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  friend bool operator==(const extent&, const extent&) = default;
};

/// What the final stage tells the user.
struct tally {
  std::uint64_t rows = 0;
  std::uint64_t missing = 0;
  std::uint64_t malformed = 0;
  std::vector<std::string> column_names{};
  bool columns_moved = false;

  friend bool operator==(const tally&, const tally&) = default;
};

struct part_label {
  run_identity run;
  extent place{};
  tally counts{};
  std::uint64_t piece = 0;   ///< Which share of the groups.
  bool is_combined = false;  ///< Whether it stands for all parts of its piece.

  friend bool operator==(const part_label&, const part_label&) = default;

  /// The tag under which the state is encoded, so that its checksum guards the label too.
  [[nodiscard]] std::string tag() const;
};

struct part {
  part_label label;
  std::vector<std::byte> state;
};

/// Writes a part's line to standard output. Throws if it can't.
void write_part(const part& whole);

/// Calls `take` on each line of the files. Throws at one that is not a part.
void read_parts(const std::vector<std::string>& paths,
                const std::function<void(const part&)>& take);

}  // namespace jobs
