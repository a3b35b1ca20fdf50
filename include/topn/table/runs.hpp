#pragma once

// Runs of rows with one key. Their lengths can't be predicted, so no branch depends on short ones.

#include <topn/core/column.hpp>
#include <topn/simd/dispatch.hpp>
#include <topn/table/hash.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

/// Writes where each run of `count` keys begins, and then `count`, which must not be 0. Returns the
/// number of runs. `ProbeAt` has the `seed` that it prepares probes with.
template <class Form, class ProbeAt>
TOPN_NOINLINE std::size_t find_runs(std::size_t count, const ProbeAt& given, std::uint32_t* heads) {
  ProbeAt probe_at = given;
  probe_at.seed = no_seed;
  std::size_t runs = 1;
  heads[0] = 0;
  typename Form::probe last = probe_at(0);
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t size = (std::min<std::size_t>)(64, count - first);
    std::uint64_t changes = 0;  // The first row's bit ends up on top.
    const auto compare = [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const typename Form::probe key = probe_at(first + i);
      changes = 2 * changes + !Form::same(key, last);
      last = key;
    };
    in_fours(size, compare,
             [&](std::size_t i) TOPN_INLINE_LAMBDA { ask_ahead(probe_at, first + i); });
    // The first key is its own `last`, but may be unequal to itself, as one that holds NaN is.
    if (first == 0) changes &= ~(std::uint64_t{1} << (size - 1));
    const std::size_t found = static_cast<std::size_t>(std::popcount(changes));
    runs += found;
    for (std::uint32_t* head = heads + runs; changes != 0; changes &= changes - 1) {
      *--head = static_cast<std::uint32_t>(first + size - 1 -
                                           static_cast<std::size_t>(std::countr_zero(changes)));
    }
  }
  heads[runs] = static_cast<std::uint32_t>(count);
  return runs;
}

/// Calls `visit(cell, id, i)` for the rows from `first` to `end`, unless it takes them at once.
template <class Visit, class Cell>
TOPN_INLINE void visit_run(const Visit& visit, Cell& cell, group_id id, std::size_t first,
                           std::size_t end) {
  if constexpr (requires { visit.take_run(cell, id, first, end); }) {
    if (visit.take_run(cell, id, first, end)) return;
  }
  with_local_copy(cell, [&](Cell& local) TOPN_INLINE_LAMBDA {
    for (std::size_t i = first; i < end; ++i) visit(local, id, i);
  });
}

/// Sets `ids[first]` to `ids[end - 1]`, and perhaps some after them, but none from `count` on.
TOPN_INLINE void fill_run(group_id* ids, std::size_t first, std::size_t end, std::size_t count,
                          group_id id) noexcept {
  constexpr std::size_t step = 16;
  for (; first < end && first + step <= count; first += step) {
    TOPN_UNROLL
    for (std::size_t i = 0; i < step; ++i) ids[first + i] = id;
  }
  for (; first < end; ++first) ids[first] = id;
}

}  // namespace topn::detail::inline TOPN_TARGET
