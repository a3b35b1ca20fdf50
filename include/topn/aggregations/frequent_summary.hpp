#pragma once

// The state of `frequent`: Misra-Gries counters that are evicted in batches, behind a filter.
//
// A key with no counter weighs at most `floor`. One with a counter weighs at most `floor` plus its
// excess, and at least what was counted since it got the counter. A purge raises the floor, and
// takes as much from the excess of more than `capacity` counters. With W the total weight, it
// therefore always holds that
//
//   (capacity + 1) * floor + the sum of all excesses <= W
//
// So the floor, which limits the gap between bounds, is below W / capacity, and at most `capacity`
// upper bounds are above that. Merging adds two such inequalities.

#include <topn/aggregations/frequent_counters.hpp>
#include <topn/aggregations/frequent_filter.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// `Weight` is std::uint64_t or double, and `Room` is the cell of its `tail_filter`.
template <class Key, class Weight, class Room>
class frequent_summary {
 public:
  using key_type = plain_t<Key>;
  using weight_type = Weight;
  using holds = Key;

  explicit frequent_summary(std::size_t capacity)
      : capacity_((std::min)(capacity, max_capacity)),
        limit_(capacity_ + (std::max)(capacity_, min_spare_counters)),
        excess_(limit_) {}

  [[nodiscard]] group_id size() const noexcept { return excess_.size(); }
  [[nodiscard]] key_type key(group_id id) const { return excess_.key(id); }
  /// Each key's excess, by id.
  [[nodiscard]] std::vector<Weight> excesses() const { return excess_.counts(); }
  [[nodiscard]] Weight lower(group_id id, Weight excess) const noexcept {
    return excess + deducted(id);
  }
  [[nodiscard]] Weight upper(Weight excess) const noexcept { return excess + floor_; }

  /// Must be told of every weight before it is added. Throws `sum_overflow`, changing nothing.
  TOPN_INLINE void add_to_total(Weight weight) { total_ = checked_sum(total_, weight); }

  TOPN_INLINE static Weight checked_sum(Weight a, Weight b) {
    const Weight sum = a + b;
    if (is_whole ? sum < a : !is_valid(sum)) {
      fail<sum_overflow>("frequent's total weight overflows");
    }
    return sum;
  }

  /// False for a negative, infinite or NaN weight.
  static bool is_valid([[maybe_unused]] Weight weight) noexcept {
    if constexpr (!is_whole) {
      const auto bits = std::bit_cast<std::uint64_t>(weight);
      return bits < infinity_bits<Weight> || bits == sign_bit<Weight>;
    }
    return true;
  }

  TOPN_INLINE void add(const auto& key, Weight weight) {
    if (!excess_.count_at_home(key, weight) && !absorbs(key, weight)) admit(key, weight, 0);
  }

  /// Adds at most `block_rows` rows, whose keys stay valid. The front, the filter and the index
  /// each take what they can, and what is left needs new counters. `fetch_next(row)` asks for the
  /// row at that place in the next block, which arrives meanwhile.
  void add_block(std::size_t count, auto given_key_at, auto fetch_next, auto weight_at) {
    std::uint32_t rest[block_rows];
    const auto all_rows = rows_by_kind<is_whole>(count, rest, given_key_at);
    const auto key_at = [=](std::size_t row) TOPN_INLINE_LAMBDA -> decltype(auto) {
      fetch_next(row);
      return given_key_at(row);
    };
    row_list rows = excess_.count_in_front(all_rows, rest, key_at, weight_at);
    const auto cell_at = [this, key_at](std::size_t row)
                             TOPN_INLINE_LAMBDA { return cell_of(key_at(row)); };
    if (filter_.is_active()) rows = filter_.absorb_rows(rows, rest, cell_at, weight_at);
    rows = excess_.count_by_index(rows, rest, key_at, weight_at);

    // Which of the counted keys are among these rows depends on the table's seed. A purge waits
    // until all have had their turn, so that the result does not.
    std::uint32_t waiting[block_rows];
    std::size_t waiting_count = 0;
    for_each_in_order(rows, [&](std::uint32_t row) {
      if (add_excess(key_at(row), weight_at(row)) == excess_.no_room) {
        waiting[waiting_count++] = row;
      }
    });
    if (excess_.is_full()) purge();
    for (const std::uint32_t row : row_list(waiting, waiting_count)) {
      if (!absorbs(key_at(row), weight_at(row))) admit(key_at(row), weight_at(row), 0);
    }
  }

  void merge(frequent_summary&& later) {
    if (size() == 0 && total_ == 0) {
      *this = std::move(later);
      return;
    }
    add_to_total(later.total_);
    floor_ += later.floor_;
    const std::vector<Weight> excess = later.excesses();
    for (group_id id = 0; id < later.size(); ++id) {
      const key_type key = later.key(id);
      if (!absorbs(key, excess[id])) admit(key, excess[id], later.deducted(id));
    }
  }

  void clear() noexcept {
    excess_.clear();
    deducted_.clear();
    cells_.clear();
    filter_.clear();
    floor_ = total_ = 0;
  }

  /// The filter is left out. It only spares later work, and comes back with the next purge.
  void save(auto& out) const {
    write_weight(out, total_);
    write_weight(out, floor_);
    out.write_varint(size());
    const std::vector<Weight> excess = excesses();
    for (group_id id = 0; id < size(); ++id) {
      out.write(key(id));
      write_weight(out, excess[id]);
      write_weight(out, deducted(id));
    }
  }

  /// Fills an empty summary.
  void load(auto& in) {
    total_ = read_weight(in);
    floor_ = read_weight(in);
    Weight unclaimed = is_whole ? total_ : 2 * total_;  // Floating sums differ by their rounding.
    const auto claim = [&](Weight weight, std::size_t times) {
      in.require(weight <= unclaimed / static_cast<Weight>(times),
                 "frequent's counters exceed its total weight");
      unclaimed -= weight * static_cast<Weight>(times);
    };
    claim(floor_, capacity_ + 1);
    const std::size_t count = in.read_count();
    in.require(count < limit_, "frequent has more counters than its capacity allows");
    for (group_id id = 0; id < count; ++id) {
      const auto key = in.template read<key_type>();
      const Weight excess = read_weight(in);
      claim(excess, 1);
      in.require(excess_.add(key, excess) == id, "a frequent key is repeated");
      deducted_.push_back(read_weight(in));
      in.require(deducted_[id] <= floor_, "a lower bound exceeds its upper bound");
    }
  }

 private:
  /// Floating weights must keep their order, or the table's seed would show in their rounding.
  static constexpr bool is_whole = std::integral<Weight>;
  /// A purge has fixed costs, which this many new counters repay.
  static constexpr std::size_t min_spare_counters = 64;
  /// Keeping more spare counters through a purge would make purges too frequent.
  static constexpr std::size_t spares_per_survivor = 4;
  /// A purge that would raise the floor this many times as far as need be frees fewer counters.
  static constexpr Weight deep_cut = 4;
  static constexpr std::size_t spares_per_victim = 8;
  /// About one in twenty rows of a long tail then reaches the table.
  static constexpr std::size_t filter_bytes_per_counter = 16;
  /// Ids and slots have 31 bits.
  static constexpr std::size_t max_capacity = std::size_t{1} << 29;
  /// Excesses below this are ranked by counting them.
  static constexpr std::size_t counted_excesses = 32;

  [[nodiscard]] Weight deducted(group_id id) const noexcept {
    return id < deducted_.size() ? deducted_[id] : 0;
  }

  /// The filter shapes the result, so it can't use the table's secret seed. Keys that were chosen
  /// to collide only get through it.
  [[nodiscard]] TOPN_INLINE std::uint32_t cell_of(const auto& key) const {
    constexpr std::uint64_t seed = root3_multiplier;
    return filter_.cell_of(cheap_hash<Key>(key_form<Key>::prepare(key, seed)));
  }

  TOPN_INLINE bool absorbs(const auto& key, Weight weight) {
    return filter_.is_active() && filter_.absorb(cell_of(key), weight);
  }

  /// Adds to a key's counter, which it gets if it has none and there is room. Returns its id.
  TOPN_INLINE group_id add_excess(const auto& key, Weight excess) {
    const group_id id = excess_.add(key, excess);
    if (filter_.is_active() && id == cells_.size()) cells_.push_back(cell_of(key));
    return id;
  }

  /// The same for a table that is not full, and is not left so.
  TOPN_NOINLINE void admit(const auto& key, Weight excess, Weight deduction) {
    const group_id id = add_excess(key, excess);
    if (deduction != 0) {
      deducted_.resize(size());
      deducted_[id] += deduction;
    }
    if (excess_.is_full()) purge();
  }

  /// The greatest excess that more than `kept` counters reach.
  [[nodiscard]] static Weight excess_at_rank(std::span<const Weight> excesses, std::size_t kept) {
    if constexpr (is_whole) {
      std::size_t counts[counted_excesses + 1] = {};
      for (const Weight excess : excesses) ++counts[(std::min<Weight>)(excess, counted_excesses)];
      std::size_t reached = excesses.size();
      for (std::size_t excess = 0; excess < counted_excesses; ++excess) {
        reached -= counts[excess];
        if (reached <= kept) return excess;
      }
    }
    std::vector<Weight> ranked(excesses.begin(), excesses.end());
    const auto at = ranked.begin() + static_cast<std::ptrdiff_t>(kept);
    std::nth_element(ranked.begin(), at, ranked.end(), std::greater<>());
    return *at;
  }

  /// A few more than `capacity` counters stay, so that the listed keys are not those that come and
  /// go. Where that would cut deep, as among keys that were once heavy, many more stay.
  [[nodiscard]] Weight rise_for(std::span<const Weight> excesses) const {
    const std::size_t spares = limit_ - capacity_;
    const Weight usual = excess_at_rank(excesses, capacity_ + spares / spares_per_survivor);
    if (is_whole && usual < deep_cut) return usual;
    const Weight least = excess_at_rank(excesses, limit_ - spares / spares_per_victim);
    return least < usual / deep_cut ? least : usual;
  }

  /// Raises the floor, and drops the counters that are no longer above it.
  TOPN_NOINLINE void purge() {
    const std::vector<Weight> excess = excesses();
    const Weight rise = rise_for(excess);
    floor_ += rise;
    raise_filter(rise, excess);
    std::vector<group_id> kept(size());
    std::size_t count = 0;
    for (group_id id = 0; id < size(); ++id) {
      kept[count] = id;
      count += excess[id] > rise;
    }
    excess_.retain({kept.data(), count}, [&](group_id id) { return excess[id] - rise; });
    deducted_.resize((std::max)(deducted_.size(), count));
    for (group_id id = 0; id < count; ++id) {
      deducted_[id] = deducted(kept[id]) + rise;
      cells_[id] = cells_[kept[id]];
    }
    deducted_.resize(count);
    cells_.resize(count);
  }

  void raise_filter(Weight rise, std::span<const Weight> excess) {
    if (!filter_.is_active()) {
      filter_.activate(limit_ * filter_bytes_per_counter, rise);
      cells_.resize(size());
      for (group_id id = 0; id < size(); ++id) cells_[id] = cell_of(key(id));
    }
    filter_.raise(rise);
    for (group_id id = 0; id < size(); ++id) {
      filter_.limit(cells_[id], rise - (std::min)(rise, excess[id]));
    }
  }

  static void write_weight(auto& out, Weight weight) {
    if constexpr (is_whole) return out.write_varint(weight);
    out.write(weight);
  }

  static Weight read_weight(auto& in) {
    if constexpr (is_whole) {
      return in.read_varint();
    } else {
      const auto weight = in.template read<Weight>();
      in.require(is_valid(weight), "a weight is negative or not finite");
      return weight;
    }
  }

  std::size_t capacity_;
  std::size_t limit_;  // The number of counters that sets off a purge.
  counter_table<Key, Weight> excess_;
  large_vector<Weight> deducted_;      // What purges have taken from each excess; 0 past the end.
  large_vector<std::uint32_t> cells_;  // Each key's cell in the filter, while that is active.
  tail_filter<Weight, Room> filter_;
  Weight floor_ = 0;
  Weight total_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
