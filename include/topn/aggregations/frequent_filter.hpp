#pragma once

// Keeps the long tail of a stream away from the counters of `frequent`.
//
// A key with no counter is known to weigh at most the summary's floor. Keys share cells, and a cell
// holds room: how far below the floor all its keys are known to be. A row that fits in its cell's
// room only uses some of it up, and costs no insertion and no eviction. A key with a counter
// keeps its cell at no room, so that its rows always get through.

#include <topn/aggregations/frequent_rows.hpp>
#include <topn/core/memory.hpp>

#include <bit>
#include <limits>

namespace topn::detail::inline TOPN_TARGET {

/// `Room` is an unsigned type; one byte means that every row weighs 1. Less room than there really
/// is does no harm, so it saturates, and weights round up to whole units of it while gains round
/// down.
template <class Weight, class Room>
class tail_filter {
 public:
  /// Until it has cells, every row gets through.
  [[nodiscard]] bool is_active() const noexcept { return !rooms_.empty(); }

  /// Makes about `bytes` of cells, with no room, in units that suit a floor which rises by `rise`.
  void activate(std::size_t bytes, Weight rise) {
    if constexpr (std::floating_point<Weight>) {
      scale_ = (1 << rise_bits) / (std::max)(rise, least_rise);
    } else {
      scale_ = static_cast<Weight>(std::bit_width(rise >> rise_bits));
    }
    const std::size_t cells = (std::min)(bytes / sizeof(Room), max_cells);
    rooms_.assign((cells / stride + 1) * stride, 0);
  }

  void clear() noexcept { rooms_.clear(); }

  [[nodiscard]] TOPN_INLINE std::uint32_t cell_of(std::uint64_t hash) const noexcept {
    return static_cast<std::uint32_t>((hash >> 32) * rooms_.size() >> 32);
  }

  /// Takes a row's weight if it fits. If not, its key must get a counter.
  TOPN_INLINE bool absorb(std::uint32_t cell, Weight weight) noexcept {
    return use_room(rooms_[cell], units_above(weight, scale_));
  }

  /// `absorb` for the listed rows of a block, with no branch. Returns those that got through,
  /// listed in `rest`.
  template <class CellAt, class WeightAt>
  TOPN_NOINLINE row_list absorb_rows(row_list rows, std::uint32_t* rest, CellAt cell_at,
                                     WeightAt weight_at) {
    Room* const rooms = rooms_.data();
    const Weight scale = scale_;
    std::uint32_t cells[block_rows];
    const auto fetch = ahead(2, rows, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      cells[i] = cell_at(rows[i]);
      prefetch(rooms + cells[i]);
    });
    return sift(rows, rest, [&](std::size_t i, std::size_t row) TOPN_INLINE_LAMBDA {
      fetch(i);
      return use_room(rooms[cells[i]], units_above(weight_at(row), scale));
    });
  }

  /// The floor has risen, so every cell gains that much room.
  void raise(Weight rise) noexcept {
    const Room gain = static_cast<Room>(units_below(rise, scale_));
    const auto fullest = static_cast<Room>(most - gain);
    for (Room *next = rooms_.data(), *end = next + rooms_.size(); next != end; next += stride) {
      for (std::size_t i = 0; i < stride; ++i) {
        next[i] = static_cast<Room>((next[i] < fullest ? next[i] : fullest) + gain);
      }
    }
  }

  /// One of the cell's keys may be within `room` of the floor.
  TOPN_INLINE void limit(std::uint32_t cell, Weight room) noexcept {
    rooms_[cell] = (std::min)(rooms_[cell], static_cast<Room>(units_below(room, scale_)));
  }

 private:
  static constexpr Room most = (std::numeric_limits<Room>::max)();
  static constexpr std::size_t max_cells = std::size_t{1} << 31;
  /// Cells come in runs of a fixed length, which compilers turn into vector code even at -O2.
  static constexpr std::size_t stride = 16 / sizeof(Room);

  /// The first rise is about this many bits of units. Rounding then wastes little, and a cell can
  /// still hold many rises.
  static constexpr int rise_bits = 10;
  /// Keeps a floating scale finite.
  static constexpr double least_rise = 1e-300;

  /// The whole units in a weight, or `most`.
  TOPN_INLINE static std::uint64_t units_below(Weight weight,
                                               [[maybe_unused]] Weight scale) noexcept {
    if constexpr (std::floating_point<Weight>) {
      return static_cast<std::uint32_t>((std::min<Weight>)(weight * scale, most));
    } else {
      return (std::min<std::uint64_t>)(sizeof(Room) == 1 ? weight : weight >> scale, most);
    }
  }

  /// Units that cover a weight, or more than any cell holds.
  TOPN_INLINE static std::uint64_t units_above(Weight weight, Weight scale) noexcept {
    if constexpr (std::floating_point<Weight>) {
      return units_below(weight, scale) + 1;
    } else {
      return weight == 0 ? 0 : units_below(weight - 1, scale) + 1;
    }
  }

  TOPN_INLINE static bool use_room(Room& room, std::uint64_t weight) noexcept {
    const std::uint64_t had = room;
    const bool fits = had >= weight;
    room = static_cast<Room>((had - weight) & (0 - std::uint64_t{fits}));
    return fits;
  }

  large_vector<Room> rooms_;
  Weight scale_ = 0;  // From a weight to units: a factor if it is floating, or else a shift.
};

}  // namespace topn::detail::inline TOPN_TARGET
