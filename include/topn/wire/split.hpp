#pragma once

// A grouped aggregation can be split if it offers
//
//   std::vector<State> split(const State&, std::size_t n, piece_of)
//
// which puts each group, in order, into state number `piece_of(key)`.

#include <topn/core/accumulator.hpp>
#include <topn/core/codec.hpp>
#include <topn/wire/checksum.hpp>

namespace topn {

/// `split` makes at most this many pieces.
inline constexpr std::size_t max_pieces = std::size_t{1} << 24;

/// The groups of `acc` in `n` accumulators with disjoint keys: the map side of a shuffle. A key's
/// piece follows from its encoded bytes, so it is the same on every machine. Each key's result is
/// unchanged. Throws unless `n` is from 1 to `max_pieces`.
template <class Row, class Agg, std::integral Count>
TOPN_ENTRY [[nodiscard]] std::vector<accumulator<Row, Agg>> split(const accumulator<Row, Agg>& acc,
                                                                  Count n) {
  const std::size_t count = detail::checked_count(n, "the number of pieces");
  if (count == 0 || count > max_pieces) {
    detail::fail("the number of pieces must be from 1 to " + std::to_string(max_pieces) + ": " +
                 std::to_string(count));
  }
  byte_writer scratch(byte_writer::purpose::key);
  const auto piece_of = [&scratch, count](const auto& key) {
    scratch.clear();
    scratch.write(key);
    return static_cast<std::size_t>((detail::xxh64(scratch.bytes()) >> 32) * count >> 32);
  };

  std::vector<accumulator<Row, Agg>> pieces;
  if constexpr (requires { acc.aggregation().split(acc.state(), count, piece_of); }) {
    pieces.reserve(count);
    for (auto& state : acc.aggregation().split(acc.state(), count, piece_of)) {
      pieces.emplace_back(acc.aggregation(), std::move(state));
    }
  } else {
    static_assert(detail::always_false<Agg>,
                  "topn: only group_by, top_groups and bottom_groups have keys to split by");
  }
  return pieces;
}

}  // namespace topn
