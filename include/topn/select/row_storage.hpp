#pragma once

// Where kept rows lie: in a std::vector, or in place.

#include <topn/core/memory.hpp>
#include <topn/core/traits.hpp>
#include <topn/select/fixed_vector.hpp>

#include <ranges>
#include <span>
#include <vector>

namespace topn::detail::inline TOPN_TARGET {

/// A std::vector, or room for `Capacity` in place.
template <class T, std::size_t Capacity>
using row_storage =
    std::conditional_t<Capacity == std::dynamic_extent, std::vector<T>, fixed_vector<T, Capacity>>;

/// Makes room for `count` rows, unless the storage is fixed.
template <class Storage>
void reserve_rows(Storage& rows, std::size_t count) {
  if constexpr (instance_of<Storage, std::vector>) reserve_large(rows, count);
}

/// Appends `row_at(0)` to `row_at(count - 1)`, asking for them in that order.
template <class Storage, class RowAt>
TOPN_INLINE void append_rows(Storage& rows, std::size_t count, const RowAt& row_at) {
  using Row = typename Storage::value_type;
  if constexpr (instance_of<Storage, std::vector> && std::is_arithmetic_v<Row>) {
    // Clearing the room first costs less than a test for room at each row.
    resize(rows, rows.size() + count);
    auto next = rows.end() - static_cast<std::ptrdiff_t>(count);
    for (std::size_t i = 0; i < count; ++i) *next++ = row_at(i);
  } else {
    for (std::size_t i = 0; i < count; ++i) rows.push_back(row_at(i));
  }
}

/// A std::vector<bool> as a batch, as it is no array.
struct bit_batch {
  std::vector<bool>::const_iterator first;
  std::size_t count;

  [[nodiscard]] std::size_t size() const noexcept { return count; }
  bool operator[](std::size_t i) const { return first[static_cast<std::ptrdiff_t>(i)]; }
  [[nodiscard]] bit_batch subspan(std::size_t offset, std::size_t rows) const {
    return {first + static_cast<std::ptrdiff_t>(offset), rows};
  }
};

template <class Storage>
auto batch_of(const Storage& rows) {
  if constexpr (std::ranges::contiguous_range<Storage>) {
    return std::span<const typename Storage::value_type>(rows.data(), rows.size());
  } else {
    return bit_batch{rows.begin(), rows.size()};
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
