#pragma once

// The state of `top` and `bottom`.

#include <topn/core/ownership.hpp>
#include <topn/select/gate.hpp>
#include <topn/select/row_storage.hpp>

namespace topn::detail {

/// Up to this k, each row is put in its place as it comes. Beyond it, moving rows aside costs more
/// than sorting many at once.
inline constexpr std::size_t insertion_limit = 16;

/// With a fixed k, at most this many rows are sorted at once, which takes 68 KiB of stack.
inline constexpr std::size_t max_fixed_pending = 1024;

/// The best rows so far, sorted, followed by the rows that came since and may beat them, in their
/// order of arrival. `K` is k, if that is fixed.
template <class Row, std::size_t K = std::dynamic_extent>
struct top_state {
  static_assert(keepable_row<Row>());
  using row_type = Row;
  using holds = owned_t<Row>;
  static constexpr bool is_fixed = K != std::dynamic_extent;
  /// Small enough for a window to keep one for each row.
  static constexpr bool is_bounded = K <= insertion_limit;
  static constexpr std::size_t max_pending = is_fixed ? (std::min)(K, max_fixed_pending) : SIZE_MAX;
  /// The sorted rows, the pending ones, and room to merge the two.
  static constexpr std::size_t capacity = is_fixed && K > insertion_limit ? 2 * K + max_pending : K;

  /// Passes the lead of every key that may still be kept.
  gate entry;
  std::size_t sorted = 0;
  /// Whether the sorted rows reach k, so that a new row has to beat the last of them.
  bool full = false;
  row_storage<holds, capacity> rows;

  top_state() noexcept {}  // NOLINT(modernize-use-equals-default): fixed rows are not zeroed.
  top_state(const top_state&) = default;
  top_state& operator=(const top_state&) = default;
  ~top_state() = default;

  /// A state that was moved from is empty, and can be used again.
  top_state(top_state&& other) noexcept(std::is_nothrow_move_constructible_v<decltype(rows)>)
      : entry(other.entry), sorted(other.sorted), full(other.full), rows(std::move(other.rows)) {
    other.clear();
  }

  top_state& operator=(top_state&& other) noexcept(
      std::is_nothrow_move_assignable_v<decltype(rows)>) {
    rows = std::move(other.rows);
    entry = other.entry;
    sorted = other.sorted;
    full = other.full;
    other.clear();
    return *this;
  }

  void clear() noexcept {
    entry = {};
    sorted = 0;
    full = false;
    rows.clear();
  }

  [[nodiscard]] std::size_t pending() const noexcept { return rows.size() - sorted; }
};

}  // namespace topn::detail
