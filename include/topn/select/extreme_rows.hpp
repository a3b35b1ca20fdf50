#pragma once

// The extremes of a batch whose keys are numbers.

#include <topn/select/extremes.hpp>
#include <topn/select/lead.hpp>
#include <topn/select/shortlist.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Keys are gathered this many at a time: enough for the streams to lie pages apart.
inline constexpr std::size_t gathered_rows = 2048;

/// Calls `f(numbers, first, count)` on consecutive arrays that make up the keys of one or more
/// rows: the one in which they lie, or blocks into which they are gathered.
template <class Row, class Ranking, class Rows, class F>
  requires ranks_by_number<Ranking, Row>
TOPN_INLINE void for_each_array(const Ranking& ranking, const Rows& rows, const F& f) {
  using T = typename lead_t<Ranking, Row>::number;
  if constexpr (ranks_by_array<Ranking, Row, Rows>) {
    f(number_array<T>{key_array(rows, unreversed(ranking.key))}, 0, rows.size());
  } else {
    const auto gather = [&](const Rows block, std::size_t first) {
      T keys[gathered_rows];
      const held_t<Ranking> held = ranking;
      for_each_in_streams(block.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
        keys[i] = lead_of<Ranking>(held.template key_of<Row>(block[i])).value;
      });
      f(number_array<T>{keys}, first, block.size());
    };
    for_each_block(rows, gather, gathered_rows);
  }
}

/// The best of a few numbers that come one at a time, with no branch on their order.
template <direction Best, class T>
class running_best {
  using Code = std::conditional_t<ieee_float<T>, signed_t<T>, T>;

 public:
  TOPN_INLINE void add(T number, std::size_t position) noexcept {
    const Code code = flipped(std::bit_cast<Code>(number));
    position_ = (Best == direction::greatest ? code > best_ : code < best_) ? position : position_;
    best_ = Best == direction::greatest ? (std::max)(best_, code) : (std::min)(best_, code);
  }

  /// The codes are cheap because they misplace NaN, and tell the two zeros apart.
  [[nodiscard]] TOPN_INLINE bool is_sure() const noexcept {
    return !ieee_float<T> || (!is_nan(number()) && best_ != 0 && best_ != Code(-1));
  }
  [[nodiscard]] TOPN_INLINE T number() const noexcept { return std::bit_cast<T>(flipped(best_)); }
  [[nodiscard]] TOPN_INLINE std::size_t position() const noexcept { return position_; }

 private:
  TOPN_INLINE static Code flipped(Code bits) noexcept {
    if constexpr (ieee_float<T>) return flip_negative(bits);
    return bits;
  }

  Code best_ = worst_number<Best, Code>;
  std::size_t position_ = 0;
};

/// Whether a batch is done sooner by a plain loop than in vectors. Wide rows come from memory no
/// faster than that loop takes them.
template <class Rows>
TOPN_INLINE bool is_few(const Rows& rows) {
  constexpr std::size_t few_rows = 32, wide_bytes = 32;
  return rows.size() <= (sizeof(batch_row_t<Rows>) >= wide_bytes ? gathered_rows : few_rows);
}

/// Gives the key of each row to each of `best`, and returns whether they are all sure.
template <class Row, class Ranking, class Rows>
TOPN_INLINE bool run_through(const Ranking& ranking, const Rows& rows, auto&... best) {
  for (std::size_t i = 0, size = rows.size(); i < size; ++i) {
    const auto number = lead_of<Ranking>(ranking.template key_of<Row>(rows[i])).value;
    (best.add(number, i), ...);
  }
  return (best.is_sure() && ...);
}

/// The best of one or more rows; the earliest, if several tie.
template <class Row, class Ranking, class Rows>
candidate best_candidate(const Ranking& ranking, const Rows& rows) {
  constexpr direction end = lead_t<Ranking, Row>::best;
  candidate best{0, 0};
  for_each_array<Row>(ranking, rows,
                      [&]<class T>(number_array<T> numbers, std::size_t first, std::size_t count) {
                        const extreme<T> found = find_extremes<T, end>(numbers, count)[0];
                        if (found.rank <= best.rank) return;
                        const std::size_t position = position_of<end>(found, numbers, count);
                        // Where all are NaN, the extreme is not among them.
                        if (ordinal<end>(numbers[position]) == found.rank) {
                          best = {found.rank, first + position};
                        }
                      });
  return best;
}

/// The position of the same.
template <class Row, class Ranking, class Rows>
TOPN_INLINE std::size_t best_position(const Ranking& ranking, const Rows& rows) {
  using Lead = lead_t<Ranking, Row>;
  running_best<Lead::best, typename Lead::number> best;
  if (is_few(rows) && run_through<Row>(ranking, rows, best)) return best.position();
  return best_candidate<Row>(ranking, rows).position;
}

/// Calls `f` on a few of a batch's keys, among which are the extremes of all in each direction.
template <class Row, direction... Bests, class Ranking, class Rows, class F>
TOPN_INLINE void for_each_extreme(const Ranking& ranking, const Rows& rows, const F& f) {
  if (rows.size() == 0) return;
  const auto is_done = [&](auto... best) TOPN_INLINE_LAMBDA {
    if (!is_few(rows) || !run_through<Row>(ranking, rows, best...)) return false;
    (f(best.number()), ...);
    return true;
  };
  if (is_done(running_best<Bests, typename lead_t<Ranking, Row>::number>()...)) return;
  for_each_array<Row>(
      ranking, rows,
      [&]<class T>(number_array<T> numbers, std::size_t /*first*/, std::size_t count) {
        const auto found = find_extremes<T, Bests...>(numbers, count);
        std::size_t side = 0;
        (f(value_of<Bests>(found[side++], numbers, count)), ...);
      });
}

}  // namespace topn::detail::inline TOPN_TARGET
