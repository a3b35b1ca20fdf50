#pragma once

// Where a sorted sequence of rows is cut.

#include <topn/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace topn::detail {

/// What becomes of rows whose keys tie.
enum class ties : std::uint8_t {
  earliest,  ///< k rows
  all,       ///< k rows, and all that tie with the last
  dense,     ///< every row of k distinct keys
  distinct,  ///< the first row of k distinct keys
};

inline namespace TOPN_TARGET {

/// How many rows a selection keeps.
struct limit {
  std::size_t k;
  ties mode = ties::earliest;

  /// Whether a later row that ties with the worst kept one is kept as well.
  [[nodiscard]] constexpr bool keeps_ties() const noexcept {
    return mode == ties::all || mode == ties::dense;
  }

  /// Whether k counts distinct keys, not rows.
  [[nodiscard]] constexpr bool counts_keys() const noexcept {
    return mode == ties::dense || mode == ties::distinct;
  }

  /// How many of `size` rows must be sorted to find the kept ones, not counting ties with the last.
  [[nodiscard]] constexpr std::size_t reach(std::size_t size) const noexcept {
    return counts_keys() ? size : k;
  }
};

enum class verdict : std::uint8_t { keep, skip, stop };

/// Judges rows one by one, best first.
class cutter {
 public:
  constexpr explicit cutter(limit keep) noexcept : keep_(keep) {}

  /// `tied()` tells whether this row ties with the last one kept. It is called only if that
  /// matters.
  template <class Tied>
  TOPN_INLINE verdict next(const Tied& tied) {
    if (keep_.mode != ties::earliest && counted_ != 0 && (keep_.counts_keys() || full()) &&
        tied()) {
      return keep_.mode == ties::distinct ? verdict::skip : verdict::keep;
    }
    if (full()) return verdict::stop;
    ++counted_;
    return verdict::keep;
  }

  /// Whether k is reached, so that no row worse than the last kept one can ever be kept.
  [[nodiscard]] constexpr bool full() const noexcept { return counted_ == keep_.k; }

 private:
  limit keep_;
  std::size_t counted_ = 0;
};

struct cut {
  std::size_t size;
  bool full;
};

/// Moves the kept ones among `size` sorted items to the front. `tied(i, j)` compares two of them.
template <class Items, class Tied>
TOPN_INLINE cut cut_sorted(Items& items, std::size_t size, limit keep, const Tied& tied) {
  if (keep.mode == ties::earliest) return {size < keep.k ? size : keep.k, size >= keep.k};
  cutter judge(keep);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const verdict fate = judge.next([&] { return tied(kept - 1, i); });
    if (fate == verdict::stop) break;
    if (fate == verdict::skip) continue;
    if (kept != i) items[kept] = std::move(items[i]);
    ++kept;
  }
  return {kept, judge.full()};
}

}  // namespace TOPN_TARGET
}  // namespace topn::detail
