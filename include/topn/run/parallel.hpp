#pragma once

// A range that is not in memory can share itself among threads, as `io::read` does, by offering
//
//   template <class Agg> std::vector<state_t<Agg, Row>> fold_parts(const Agg&, std::size_t threads)
//
// which gives the states of one or more consecutive parts, in order.

#include <topn/core/parts.hpp>
#include <topn/core/shape.hpp>
#include <topn/run/aggregate.hpp>

namespace topn {

/// How many threads `aggregate` may use.
class parallel {
 public:
  /// More threads than this are never started.
  static constexpr std::size_t max_threads = 1024;

  /// As many as the cores that the process may run on.
  constexpr parallel() noexcept = default;

  /// At most `threads`; 0 is the same as `parallel{}`. Throws if it is negative.
  template <std::integral Count>
  constexpr explicit parallel(Count threads)
      : threads_(detail::checked_count(threads, "the number of threads")) {}

  [[nodiscard]] std::size_t threads() const noexcept {
    return (std::min)(threads_ != 0 ? threads_ : detail::available_cores(), max_threads);
  }

 private:
  std::size_t threads_ = 0;
};

namespace detail::inline TOPN_TARGET {

/// Starting and joining a thread costs about as much as reading this many numbers from memory.
inline constexpr std::size_t min_bytes_per_thread = std::size_t{1} << 19;

template <class Row>
std::size_t useful_threads(const parallel& policy, std::size_t rows) {
  const std::size_t affordable =
      rows / (min_bytes_per_thread / (std::min<std::size_t>)(sizeof(Row), 32));
  return affordable < 2 ? 1 : (std::min)(affordable, policy.threads());
}

/// `aggregate` on exactly `threads` threads, for a range that can be cut at any row.
template <class Range, class Agg>
auto aggregate_on(std::size_t threads, Range&& rows, const Agg& agg) {
  using Row = row_t<Range>;
  if constexpr (batch_range<Range, Row>) {
    return result_of_rows<Row>(agg, as_batch(rows), threads);
  } else {
    const auto begin = [&] {
      if constexpr (resident_range<Range>) {
        return std::make_move_iterator(std::ranges::begin(rows));
      } else {
        return std::ranges::begin(rows);
      }
    }();
    const auto add = [&](auto& state, std::size_t first, std::size_t count) {
      using Distance = std::ranges::range_difference_t<Range>;
      const auto from = begin + static_cast<Distance>(first);
      feed<Row>(agg, state, std::ranges::subrange(from, from + static_cast<Distance>(count)));
    };
    return result_of_shares<Row>(agg, std::ranges::size(rows), threads, add);
  }
}

}  // namespace detail::inline TOPN_TARGET

/// The same result as `aggregate(rows, agg)`, bit for bit, computed on threads. Small inputs, and
/// ranges without random access, run on the calling thread. If callbacks throw, the exception from
/// the earliest part reaches the caller once every thread has ended.
template <std::ranges::input_range Range, aggregation<detail::row_t<Range>> Agg>
TOPN_ENTRY [[nodiscard]] result_t<Agg, detail::row_t<Range>> aggregate(const parallel& policy,
                                                                       Range&& rows,
                                                                       const Agg& agg) {
  using Row = detail::row_t<Range>;
  if constexpr (requires { rows.fold_parts(agg, policy.threads()); }) {
    const std::size_t threads = policy.threads();
    auto parts = rows.fold_parts(agg, threads);
    return detail::result_of_parts(agg, parts, threads);
  } else {
    if constexpr (detail::batch_range<Range, Row> ||
                  (std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>)) {
      const auto count = static_cast<std::size_t>(std::ranges::size(rows));
      if (const std::size_t threads = detail::useful_threads<Row>(policy, count); threads > 1) {
        return detail::aggregate_on(threads, std::forward<Range>(rows), agg);
      }
    }
    return aggregate(std::forward<Range>(rows), agg);
  }
}

}  // namespace topn
