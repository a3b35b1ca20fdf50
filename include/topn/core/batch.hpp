#pragma once

// A batch is a cheap view of some rows in order: `size()`, `subspan(offset, count)`, and `[i]` for
// a const reference to a row or for a proxy. Its rows, and the keys projected from them, stay valid
// until the call that received it returns.

#include <topn/core/keys.hpp>

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>

namespace topn {

/// Rows that an aggregation can take at once, in its optional `add_batch`.
template <class Rows>
concept batch = std::copy_constructible<Rows> && requires(const Rows& rows, std::size_t i) {
  { rows.size() } -> std::convertible_to<std::size_t>;
  rows[i];
  { rows.subspan(i, i) } -> std::same_as<Rows>;
};

namespace detail::inline TOPN_TARGET {

/// Rows per step wherever a batch needs scratch space: enough to hide the cost of a call and of a
/// cache miss, few enough that rows and scratch stay in the first-level cache.
inline constexpr std::size_t block_rows = 512;

template <class Rows>
using batch_row_t = std::remove_cvref_t<decltype(std::declval<const Rows&>()[0])>;

template <class Rows>
inline constexpr bool is_contiguous_batch = false;
template <class Row>
inline constexpr bool is_contiguous_batch<std::span<const Row>> = true;

/// Rows that a random-access iterator refers to.
template <class Iterator>
struct iterator_batch {
  Iterator first;
  std::size_t count;

  [[nodiscard]] std::size_t size() const noexcept { return count; }
  const auto& operator[](std::size_t i) const { return first[distance(i)]; }
  [[nodiscard]] iterator_batch subspan(std::size_t offset, std::size_t rows) const {
    return {first + distance(offset), rows};
  }

 private:
  static auto distance(std::size_t i) { return static_cast<std::iter_difference_t<Iterator>>(i); }
};

/// The rows of another batch at the given positions.
template <class Rows>
struct picked_batch {
  Rows rows;
  std::span<const std::uint32_t> positions;

  [[nodiscard]] std::size_t size() const noexcept { return positions.size(); }
  decltype(auto) operator[](std::size_t i) const { return rows[positions[i]]; }
  [[nodiscard]] picked_batch subspan(std::size_t offset, std::size_t count) const {
    return {rows, positions.subspan(offset, count)};
  }
};

/// A row that is cheap to copy into scratch space.
template <class Row>
concept light_row = std::is_trivially_copy_constructible_v<Row> &&
                    std::is_trivially_destructible_v<Row> && sizeof(Row) <= 64;

/// Uninitialised room for one block of rows.
template <class Row, std::size_t Rows = block_rows>
  requires std::is_trivially_destructible_v<Row>
class row_block {
 public:
  row_block() noexcept {}  // NOLINT(modernize-use-equals-default): the rows stay unset.

  void put(std::size_t i, const Row& row) noexcept {
    ::new (static_cast<void*>(bytes_ + i * sizeof(Row))) Row(row);
  }
  /// `put(i, f())`, built in place. A copy of a value that was just written in pieces stalls.
  TOPN_INLINE const Row& make(std::size_t i, const auto& f) {
    return *::new (static_cast<void*>(bytes_ + i * sizeof(Row))) Row(f());
  }
  [[nodiscard]] Row* data() noexcept { return reinterpret_cast<Row*>(bytes_); }
  [[nodiscard]] std::span<const Row> first(std::size_t count) const noexcept {
    return {reinterpret_cast<const Row*>(bytes_), count};
  }

 private:
  alignas(Row) std::byte bytes_[Rows * sizeof(Row)];
};

/// A copy of a small value, which no store can alias and so stays in registers; else a reference.
template <class T>
using held_t = std::conditional_t<light_row<T>, T, const T&>;

/// Calls `f(value)`, on a copy if that is cheap. Nothing can alias the copy, so it stays in
/// registers.
template <class T, class F>
TOPN_INLINE void with_local_copy(T& value, const F& f) {
  if constexpr (light_row<T> && std::is_copy_assignable_v<T>) {
    T local = value;
    f(local);
    value = local;
  } else {
    f(value);
  }
}

inline constexpr std::size_t read_ahead_bytes = 4096;

/// `rows[i]`, while asking for the memory that lies some way past it. A loop that does more than
/// read its rows outruns the processor's own prefetching.
template <class Rows>
TOPN_INLINE decltype(auto) read_ahead(const Rows& rows, std::size_t i) {
  if constexpr (std::is_reference_v<decltype(rows[i])>) {
    prefetch_ahead(std::addressof(rows[i]), read_ahead_bytes);
  }
  return rows[i];
}

/// What `read_ahead` asks for on four rows from `i` on, but once for each cache line.
template <class Rows>
TOPN_INLINE void read_four_ahead([[maybe_unused]] const Rows& rows,
                                 [[maybe_unused]] std::size_t i) {
  if constexpr (std::is_reference_v<decltype(rows[i])>) {
    constexpr std::size_t in_line = is_contiguous_batch<Rows> ? 64 / sizeof(batch_row_t<Rows>) : 1;
    TOPN_UNROLL
    for (std::size_t j = 0; j < 4; j += (std::max<std::size_t>)(in_line, 1)) {
      prefetch_ahead(std::addressof(rows[i + j]), read_ahead_bytes);
    }
  }
}

/// Calls `f(i)` for each `i` below `count`, four to a turn of the loop.
template <class F>
TOPN_INLINE void unrolled(std::size_t count, const F& f) {
  TOPN_UNROLL_BY_4
  for (std::size_t i = 0; i < count; ++i) f(i);
}

/// The same, with `turn(i)` before each turn. It is unrolled so early that the four share their
/// addresses, which pays for the longer build in the hottest loops.
template <class F, class Turn>
TOPN_INLINE void in_fours(std::size_t count, const F& f, const Turn& turn) {
  std::size_t i = 0;
  for (; i < count / 4 * 4; i += 4) {
    turn(i);
    f(i), f(i + 1), f(i + 2), f(i + 3);
  }
  for (; i < count; ++i) f(i);
}

template <class F>
TOPN_INLINE void in_fours(std::size_t count, const F& f) {
  in_fours(count, f, [](std::size_t /*i*/) {});
}

/// Lets a source of rows or keys prefetch what follows its four from `i` on, if it can.
TOPN_INLINE void ask_ahead(const auto& source, [[maybe_unused]] std::size_t i) {
  if constexpr (requires { source.ask_ahead(i); }) source.ask_ahead(i);
}

/// Calls `f(piece, offset)` on consecutive pieces of at most `limit` rows.
template <class Rows, class F>
TOPN_INLINE void for_each_block(const Rows& rows, F&& f, std::size_t limit = block_rows) {
  for (std::size_t offset = 0, total = rows.size(); offset < total; offset += limit) {
    f(rows.subspan(offset, (std::min)(limit, total - offset)), offset);
  }
}

/// The keys of a batch as a plain array, where they already lie in one: the rows themselves, or a
/// column that the batch offers through `column(key)`.
template <class Rows, class Key>
  requires(is_contiguous_batch<Rows> && std::same_as<Key, std::identity>) ||
          requires(const Rows& rows, const Key& key) { rows.column(key); }
TOPN_INLINE const auto* key_array(const Rows& rows, const Key& key) {
  if constexpr (is_contiguous_batch<Rows>) {
    return rows.data();
  } else {
    return rows.column(key);
  }
}

template <class Rows, class Key>
concept has_key_array = requires(const Rows& rows, const Key& key) { key_array(rows, key); };

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
