#pragma once

// The states of consecutive parts of one input, and how they become one result.

#include <topn/core/aggregation.hpp>
#include <topn/core/threads.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The result of merging `parts` in order, on up to `threads` threads. There is at least one part,
/// and all are used up.
template <class Agg, class State>
auto result_of_parts(const Agg& agg, std::vector<State>& parts, std::size_t threads) {
  if constexpr (requires { agg.result_of_parts(parts, threads); }) {
    return agg.result_of_parts(parts, threads);
  } else {
    // Neighbours merge first, so that each kept row moves O(log parts) times.
    for (std::size_t step = 1; step < parts.size(); step *= 2) {
      for (std::size_t i = 0; i + step < parts.size(); i += 2 * step) {
        State earlier = std::move(parts[i]);
        agg.merge(earlier, State(std::move(parts[i + step])));
        parts[i] = std::move(earlier);
      }
    }
    return agg.result(State(std::move(parts.front())));
  }
}

/// The result over `count` rows, cut into one part for each thread. `add(state, first, rows)` adds
/// the rows of one part.
template <class Row, class Agg, class Add>
auto result_of_shares(const Agg& agg, std::size_t count, std::size_t threads, const Add& add) {
  using State = state_t<Agg, Row>;
  std::vector<std::optional<State>> done(threads);
  run_tasks(threads, [&](std::size_t part) {
    State state = start<Row>(agg);  // On this thread's stack, so that no cache line is shared.
    const std::size_t first = share_begin(count, threads, part);
    add(state, first, share_begin(count, threads, part + 1) - first);
    done[part].emplace(std::move(state));
  });
  std::vector<State> parts;
  parts.reserve(threads);
  for (std::optional<State>& state : done) parts.push_back(std::move(*state));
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
