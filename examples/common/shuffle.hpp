#pragma once

// Puts the parts that reach a reducer in order, and proves that they make up the whole input.

#include "part.hpp"

#include <map>
#include <optional>

namespace jobs {

/// One share of the groups, from every mapper.
struct piece {
  std::vector<part> parts;  ///< In the order of the input; or the one that combines them.
  part_label combined;      ///< The label for their merged state.
};

class shuffle {
 public:
  /// `reading` is empty if this reducer was not told how the input is read.
  shuffle(std::string query, std::string reading, bool repeats_may_differ);

  /// Takes parts in any order, and ignores repeats. Throws for a part of another run.
  void add(const part& next);

  [[nodiscard]] bool empty() const noexcept { return pieces_.empty(); }

  /// The pieces that arrived. Throws if one lacks a part or, with `need_all`, if one is absent.
  [[nodiscard]] std::vector<piece> finish(bool need_all) &&;

 private:
  /// A combined part comes first, and then the others in the order of the input.
  using position = std::tuple<bool, std::string, std::uint64_t>;

  void check_run(const run_identity& run);

  std::string query_;
  std::string reading_;
  bool repeats_may_differ_;
  std::optional<run_identity> run_;
  std::map<std::uint64_t, std::map<position, part>> pieces_;
};

/// How messages refer to a part.
[[nodiscard]] std::string name_of(const part_label& label);

}  // namespace jobs
