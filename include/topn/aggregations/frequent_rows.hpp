#pragma once

// Lists of the rows of a block that `frequent` has yet to deal with. Each of its steps reads such a
// list and writes a shorter one, which may take the same place.

#include <topn/core/column.hpp>
#include <topn/table/text_form.hpp>

#include <array>

namespace topn::detail::inline TOPN_TARGET {

/// The positions of some rows of a block.
using row_list = std::span<const std::uint32_t>;

/// The first rows of a block. It converts to a list, but need not read one.
struct first_rows {
  std::size_t count;

  [[nodiscard]] std::size_t size() const noexcept { return count; }
  std::size_t operator[](std::size_t i) const noexcept { return i; }

  operator row_list() const noexcept {
    static constexpr auto positions = [] {
      std::array<std::uint32_t, block_rows> all{};
      for (std::uint32_t i = 0; i < block_rows; ++i) all[i] = i;
      return all;
    }();
    return {positions.data(), count};
  }
};

/// Lists in `rest` the rows for which `take(i, rows[i])` is false, with no branch on that.
template <class Rows, class Take>
TOPN_INLINE row_list sift(Rows rows, std::uint32_t* rest, Take take) {
  std::size_t taken = 0;
  unrolled(rows.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
    const std::size_t row = rows[i];
    rest[i - taken] = static_cast<std::uint32_t>(row);
    taken += take(i, row);
  });
  return {rest, rows.size() - taken};
}

/// Rows whose work about covers the wait for a cache line.
inline constexpr std::size_t rows_per_fetch = 16;

/// Keeps `fetch` that many `steps` ahead of a loop over `rows`: it is called at once for the first
/// few, and for the others as the loop calls the returned function with each `i`.
template <class Fetch>
TOPN_INLINE auto ahead(std::size_t steps, row_list rows, Fetch fetch) {
  const std::size_t lead = steps * rows_per_fetch, count = rows.size();
  for (std::size_t i = 0; i < (std::min)(lead, count); ++i) fetch(i);
  return [lead, count, fetch](std::size_t i) TOPN_INLINE_LAMBDA {
    if (i + lead < count) fetch(i + lead);
  };
}

/// Lists the first `count` rows, in `room` if need be. Short and long texts take different branches
/// at every step, so they are kept apart: the short ones in order, then the long ones backwards.
template <bool MayReorder, class KeyAt>
auto rows_by_kind(std::size_t count, [[maybe_unused]] std::uint32_t* room,
                  [[maybe_unused]] KeyAt key_at) {
  if constexpr (MayReorder && text_like<decltype(key_at(0))>) {
    std::size_t shorts = 0;
    for (std::uint32_t row = 0; row < count; ++row) {
      const std::string_view text = as_text(key_at(row));
      prefetch(text.data());
      room[shorts] = room[count - 1 - (row - shorts)] = row;
      shorts += text.size() <= text_form::max_short;
    }
    return row_list(room, count);
  } else {
    return first_rows{count};
  }
}

/// Calls `f(row)` for what is left of such a list, in the order of the block.
template <class F>
TOPN_INLINE void for_each_in_order(row_list rows, F f) {
  for (std::size_t first = 0, end = rows.size(); first != end;) {
    f(rows[first] < rows[end - 1] ? rows[first++] : rows[--end]);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
