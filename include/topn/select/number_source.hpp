#pragma once

// The numeric keys of any batch, as arrays that vector kernels can read.

#include <topn/core/batch.hpp>
#include <topn/select/lanes.hpp>
#include <topn/select/lead.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Keys that lie in an array, or that a function gathers from their rows. The row type is erased,
/// so that a program compiles the kernels once for each type of number.
template <class T>
struct number_source {
  std::size_t size;
  /// The array, or else what `gather` is called with.
  const void* data;
  void (*gather)(const void* data, std::size_t first, std::size_t count, T* out) = nullptr;

  /// `count` keys from the `first` on: in place, or copied to `room`.
  TOPN_INLINE number_array<T> fetch(std::size_t first, std::size_t count, T* room) const {
    if (gather == nullptr) return {number_array<T>{data}.at(first)};
    gather(data, first, count, room);
    return {room};
  }
};

/// Up to this many keys are gathered once, into 16 KiB of stack at most, and then read as an array.
inline constexpr std::size_t gathered_keys = 2048;

/// Returns `use(source)` for the keys of a batch of `Row`.
template <class Row, class Ranking, class Rows, class Use>
  requires ranks_by_number<Ranking, Row>
TOPN_INLINE auto with_numbers(const Ranking& ranking, const Rows& rows, const Use& use) {
  using T = typename lead_t<Ranking, Row>::number;
  if constexpr (has_key_array<Rows, decltype(Ranking::key)>) {
    return use(number_source<T>{rows.size(), key_array(rows, ranking.key)});
  } else {
    struct context {
      const Ranking& ranking;
      const Rows& rows;
    };
    const auto gather = [](const void* data, std::size_t first, std::size_t count, T* out) {
      const auto& [order, all] = *static_cast<const context*>(data);
      const Rows some = all.subspan(first, count);
      TOPN_UNROLL_BY_4
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = lead_of<Ranking>(order.template key_of<Row>(some[i])).value;
      }
    };
    const context where{ranking, rows};
    number_source<T> source{rows.size(), &where, gather};
    T keys[gathered_keys];
    if (source.size <= gathered_keys)
      source = {source.size, source.fetch(0, source.size, keys).data};
    return use(source);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
