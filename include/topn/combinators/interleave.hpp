#pragma once

// Puts the groups of several shards back in order of first appearance.

#include <topn/combinators/shards.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// For each shard, how many of its groups have an origin below `origin`.
template <class State>
large_vector<group_id> groups_before(const std::vector<shard<State>>& shards, std::size_t origin) {
  large_vector<group_id> counts;
  counts.reserve(shards.size());
  for (const shard<State>& piece : shards) {
    const auto& origins = piece.origins;
    const auto found = std::lower_bound(origins.begin(), origins.end(), origin);
    counts.push_back(static_cast<group_id>(found - origins.begin()));
  }
  return counts;
}

/// Calls `visit(position, state, id)` for the `slice`-th of `slices` similar shares of all groups,
/// in order. Marking origins in a window and reading the marks back takes no comparisons.
template <class State, class Visit>
void interleave(std::vector<shard<State>>& shards, std::size_t slice, std::size_t slices,
                const Visit& visit) {
  const auto boundary = [&](std::size_t index) -> std::size_t {
    const auto& typical = shards.front().origins;  // Hashing makes every shard a fair sample.
    const std::size_t at = share_begin(typical.size(), slices, index);
    return index == 0 ? 0 : at < typical.size() ? typical[at] : SIZE_MAX;
  };
  large_vector<group_id> next = groups_before(shards, boundary(slice));
  const large_vector<group_id> end = groups_before(shards, boundary(slice + 1));
  std::size_t position = 0;
  for (const group_id before : next) position += before;

  constexpr std::size_t window = 4096;
  for (;;) {
    std::size_t base = SIZE_MAX;
    for (std::size_t s = 0; s < shards.size(); ++s) {
      if (next[s] < end[s]) base = (std::min)(base, shards[s].origins[next[s]]);
    }
    if (base == SIZE_MAX) return;
    std::uint64_t marks[window / 64] = {};
    std::uint16_t owners[window];
    for (std::size_t s = 0; s < shards.size(); ++s) {
      const std::size_t* const origins = shards[s].origins.data();
      for (std::size_t id = next[s]; id < end[s] && origins[id] - base < window; ++id) {
        const std::size_t at = origins[id] - base;
        marks[at / 64] |= std::uint64_t{1} << at % 64;
        owners[at] = static_cast<std::uint16_t>(s);
      }
    }
    for (std::size_t word = 0; word < window / 64; ++word) {
      for (std::uint64_t rest = marks[word]; rest != 0; rest &= rest - 1) {
        const std::size_t s = owners[word * 64 + static_cast<std::size_t>(std::countr_zero(rest))];
        if (next[s] + prefetch_rows < end[s]) {
          shards[s].state.column.expect(next[s] + prefetch_rows);
        }
        visit(position++, shards[s].state, next[s]++);
      }
    }
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
