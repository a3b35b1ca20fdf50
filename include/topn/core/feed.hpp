#pragma once

// Turns any input range into batches, or into single rows where batches would need copies.
//
// A range can offer its rows itself, in one of two ways:
//
//   batch()              all of them as one batch, as `zip` does
//   for_each_batch(f)    one batch after another, as `io::read` does
//
// and can refuse a state at compile time with `template <class State> static void check_state()`.

#include <topn/core/aggregation.hpp>

#include <ranges>

namespace topn::detail::inline TOPN_TARGET {

template <class Range>
using row_t = std::ranges::range_value_t<Range>;

/// A range whose rows all lie in memory already.
template <class Range>
concept resident_range =
    requires(Range& range) { range.batch(); } ||
    (std::ranges::random_access_range<Range> && std::ranges::sized_range<Range> &&
     std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>);

/// The same, with rows of type `Row` that need not be moved out.
template <class Range, class Row>
concept batch_range = resident_range<Range> && std::same_as<row_t<Range>, Row> &&
                      (deep_copyable<Row> || std::is_lvalue_reference_v<Range> ||
                       std::ranges::view<std::remove_cvref_t<Range>>);

template <resident_range Range>
TOPN_INLINE auto as_batch(Range& range) {
  if constexpr (requires { range.batch(); }) {
    return range.batch();
  } else if constexpr (std::ranges::contiguous_range<Range>) {
    return std::span<const row_t<Range>>(std::ranges::data(range), std::ranges::size(range));
  } else {
    return iterator_batch<std::ranges::iterator_t<Range>>{
        std::ranges::begin(range), static_cast<std::size_t>(std::ranges::size(range))};
  }
}

/// Copies of light rows outlive the step that made them, unless the range is single-pass or a row
/// is converted from a temporary: then a view inside the row may be left dangling.
template <class Range, class Row>
concept bufferable_range =
    light_row<Row> && (std::is_arithmetic_v<Row> || resident_range<Range> ||
                       (std::ranges::forward_range<Range> && std::same_as<row_t<Range>, Row>));

template <class Row, class Agg, class State, class Range>
void feed_in_blocks(const Agg& agg, State& state, Range& range) {
  row_block<Row> block;
  auto next = std::ranges::begin(range);
  const auto last = std::ranges::end(range);
  while (next != last) {
    std::size_t count = 0;
    for (; count < block_rows && next != last; ++next) block.put(count++, static_cast<Row>(*next));
    add_batch(agg, state, block.first(count));
  }
}

/// Numbers that are not in one array, as in a std::deque, are worth a copy onto the vector paths.
template <class Range, class Row>
concept scattered_numbers = std::is_arithmetic_v<Row> && std::ranges::random_access_range<Range> &&
                            !std::ranges::contiguous_range<Range>;

/// Many numbers go in each batch, since a selection does best where it can look far ahead.
template <class Row, class Agg, class State, class Iterator>
void feed_numbers(const Agg& agg, State& state, const iterator_batch<Iterator>& rows) {
  constexpr std::size_t step = 4096;
  Row numbers[step];
  const auto add = [&](const iterator_batch<Iterator>& part, std::size_t /*offset*/) {
    std::copy(part.first, part.subspan(part.size(), 0).first, numbers);
    add_batch(agg, state, std::span<const Row>(numbers, part.size()));
  };
  for_each_block(rows, add, step);
}

/// Adds every row of `range` to `state`, in order.
template <class Row, class Agg, class State, class Range>
TOPN_INLINE void feed(const Agg& agg, State& state, Range&& range) {
  using Source = std::remove_cvref_t<Range>;
  constexpr bool same_rows = std::same_as<row_t<Range>, Row>;
  if constexpr (requires { Source::template check_state<State>(); }) {
    Source::template check_state<State>();
  }
  if constexpr (batch_range<Range, Row> && scattered_numbers<Range, Row>) {
    feed_numbers<Row>(agg, state, as_batch(range));
  } else if constexpr (batch_range<Range, Row>) {
    add_batch(agg, state, as_batch(range));
  } else if constexpr (same_rows && requires { range.for_each_batch([](const auto&) {}); }) {
    range.for_each_batch([&](const auto& rows) { add_batch(agg, state, rows); });
  } else if constexpr (bufferable_range<Range, Row>) {
    feed_in_blocks<Row>(agg, state, range);
  } else {
    constexpr bool expiring = !std::is_lvalue_reference_v<Range> && !std::ranges::view<Source>;
    for (auto&& row : range) {
      if constexpr (!std::same_as<std::remove_cvref_t<decltype(row)>, Row>) {
        agg.add(state, static_cast<Row>(std::forward<decltype(row)>(row)));
      } else if constexpr (std::is_rvalue_reference_v<decltype(row)> ||
                           (expiring && !deep_copyable<Row>)) {
        agg.add(state, std::move(row));  // NOLINT(bugprone-move-forwarding-reference)
      } else {
        agg.add(state, std::as_const(row));
      }
    }
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
