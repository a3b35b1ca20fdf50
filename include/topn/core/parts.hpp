#pragma once

// The states of consecutive parts of one input, and how they become one result.

#include <topn/core/aggregation.hpp>
#include <topn/core/threads.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Merges one or more parts in order, and uses them up. Neighbours merge first, so that each kept
/// row moves O(log parts) times.
template <class Agg, class State>
State merge_parts(const Agg& agg, std::vector<State>& parts) {
  for (std::size_t step = 1; step < parts.size(); step *= 2) {
    for (std::size_t i = 0; i + step < parts.size(); i += 2 * step) {
      State earlier = std::move(parts[i]);  // A local, since std::vector<bool> has no references.
      agg.merge(earlier, State(std::move(parts[i + step])));
      parts[i] = std::move(earlier);
    }
  }
  return std::move(parts.front());
}

/// The result of `merge_parts`, on up to `threads` threads.
template <class Agg, class State>
auto result_of_parts(const Agg& agg, std::vector<State>& parts, std::size_t threads) {
  if constexpr (requires { agg.result_of_parts(parts, threads); }) {
    return agg.result_of_parts(parts, threads);
  } else {
    return agg.result(merge_parts(agg, parts));
  }
}

/// The result over `count` rows, cut into one part for each thread. `add(state, first, rows)` adds
/// the rows of one part.
template <class Row, class Agg, class Add>
auto result_of_shares(const Agg& agg, std::size_t count, std::size_t threads, const Add& add) {
  auto parts = results_of_tasks(threads, [&](std::size_t part) {
    auto state = start<Row>(agg);
    const std::size_t first = share_begin(count, threads, part);
    add(state, first, share_begin(count, threads, part + 1) - first);
    return state;
  });
  return result_of_parts(agg, parts, threads);
}

/// The result over a batch, cut into one part for each thread.
template <class Row, class Agg, class Rows>
auto result_of_slices(const Agg& agg, const Rows& rows, std::size_t threads) {
  return result_of_shares<Row>(agg, rows.size(), threads,
                               [&](auto& state, std::size_t first, std::size_t count) {
                                 add_batch(agg, state, rows.subspan(first, count));
                               });
}

/// The result over a batch on `threads` threads, shared out as the aggregation prefers.
template <class Row, class Agg, class Rows>
auto result_of_rows(const Agg& agg, const Rows& rows, std::size_t threads) {
  if constexpr (requires { agg.template result_of_rows<Row>(rows, threads); }) {
    return agg.template result_of_rows<Row>(rows, threads);
  } else {
    return result_of_slices<Row>(agg, rows, threads);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
