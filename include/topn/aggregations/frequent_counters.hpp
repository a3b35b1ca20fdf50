#pragma once

// The counters of `frequent`, by key and in order of arrival. Unlike a `key_table` it stays
// compact, can drop keys, and can count the keys that it knows without entering the others.

#include <topn/aggregations/frequent_front.hpp>
#include <topn/table/buckets.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Key, class Weight>
class counter_table {
  using form = key_form<Key>;
  using probe = typename form::probe;
  using counter = key_counter<Key, Weight>;

 public:
  static constexpr group_id no_room = ~group_id{0};

  /// It will never hold more than `limit` keys.
  explicit counter_table(std::size_t limit) noexcept : limit_(limit) {}

  [[nodiscard]] group_id size() const noexcept { return static_cast<group_id>(counters_.size()); }
  [[nodiscard]] bool is_full() const noexcept { return counters_.size() == limit_; }
  [[nodiscard]] plain_t<Key> key(group_id id) const {
    return form::load(counters_[id].key, arena_);
  }

  /// Every key's count, by id.
  [[nodiscard]] std::vector<Weight> counts() const {
    std::vector<Weight> all(size());
    for (group_id id = 0; id < size(); ++id) all[id] = counters_[id].count;
    front_.for_each_count([&](group_id id, Weight weight) { all[id] += weight; });
    return all;
  }

  /// Counts a key and returns its id. A new key gets the next one, or `no_room` if it is full.
  TOPN_INLINE group_id add(const auto& given, Weight weight) {
    if (slots_.empty()) [[unlikely]] {
      grow();
    }
    const probe key = form::prepare(given, seed_);
    const buckets_view slots = view();
    const std::uint64_t code = slots.code(hash(key, seed_));
    std::size_t detours = 0;
    const group_id known = slots.search(
        code, [&](group_id id) { return form::equal(counters_[id].key, key, arena_); }, detours);
    if (known != slots.absent) {
      counters_[known].count += weight;
      return known;
    }
    if (is_full()) return no_room;
    const counter added{form::store(key, arena_), weight};
    counters_.push_back(added);
    slots.insert(code, size() - 1);
    if (size() == slots_.size() / 2 && slots_.size() < max_slots()) [[unlikely]] {
      grow();
    }
    return size() - 1;
  }

  /// Counts a key if it lies in its own bucket, as the heaviest nearly all do, for they came first.
  TOPN_INLINE bool count_at_home(const auto& given, Weight weight) {
    if (counters_.empty()) return false;
    const probe key = form::prepare(given, seed_);
    counter& found = counters_[view().guess(view().code(hash(key, seed_)))];
    if (!form::equal(found.key, key, arena_)) return false;
    found.count += weight;
    return true;
  }

  /// Counts the listed rows of a block that the front takes, while it takes enough to pay. Returns
  /// the others, listed in `rest`.
  template <class Rows, class KeyAt, class WeightAt>
  row_list count_in_front(const Rows& rows, std::uint32_t* rest, KeyAt key_at, WeightAt weight_at) {
    if constexpr (has_front) {
      if (rows_to_skip_ > rows.size()) {
        rows_to_skip_ -= rows.size();
        return rows;
      }
      if (indexed_rows_ > (front_.is_active() ? rows_per_refill * size() : size() / 4)) refill();
      if (!front_.is_active()) return rows;
      const auto probe_at = [key_at, seed = seed_](std::size_t row)
                                TOPN_INLINE_LAMBDA { return form::prepare(key_at(row), seed); };
      const row_list left = front_.count_rows(rows, rest, probe_at, weight_at, arena_);
      const bool has_paid = rows.size() - left.size() >= rows.size() / rows_per_useful_hit;
      rows_to_skip_ = has_paid ? 0 : rows_between_trials;
      return left;
    } else {
      return rows;
    }
  }

  /// The same for nearly all the keys that have a counter. Slots and counters are each prefetched a
  /// step before they are needed.
  template <class KeyAt, class WeightAt>
  TOPN_NOINLINE row_list count_by_index(row_list rows, std::uint32_t* rest, KeyAt key_at,
                                        WeightAt weight_at) {
    if (counters_.empty()) return rows;
    indexed_rows_ += rows.size();
    counter* const counters = counters_.data();
    const buckets_view slots = view();
    const std::uint64_t seed = seed_;
    row_block<probe> probes;
    std::uint64_t codes[block_rows];
    counter* guesses[block_rows];
    const auto fetch_slot = ahead(2, rows, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const probe& key =
          probes.make(i, [&]() TOPN_INLINE_LAMBDA { return form::prepare(key_at(rows[i]), seed); });
      codes[i] = slots.code(hash(key, seed));
      prefetch(slots.bucket(codes[i]));
    });
    const auto fetch_counter = ahead(1, rows, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      guesses[i] = counters + slots.guess(codes[i]);
      prefetch(guesses[i]);
    });
    const probe* const keys = probes.first(rows.size()).data();
    return sift(rows, rest, [&](std::size_t i, std::size_t row) TOPN_INLINE_LAMBDA {
      fetch_slot(i);
      fetch_counter(i);
      return guesses[i]->count_if(keys[i], weight_at(row), arena_);
    });
  }

  /// Keeps only the keys with these ascending ids, numbered from 0 again, and sets their counts.
  void retain(std::span<const group_id> ids, auto count_of) {
    front_.clear();
    indexed_rows_ = 0;
    text_arena texts;
    texts.reserve(arena_.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      counters_[i] = {form::store(recall(ids[i]), texts), count_of(ids[i])};
    }
    counters_.erase(counters_.begin() + std::ssize(ids), counters_.end());
    arena_.swap(texts);
    index(slots_.size());
  }

  void clear() noexcept {
    counters_.clear();
    slots_.clear();
    front_.clear();
    arena_.clear();
    indexed_rows_ = rows_to_skip_ = 0;
  }

 private:
  /// Which texts the front holds depends on the seed, and that must not show in a sum's rounding.
  static constexpr bool has_front = std::integral<Weight> || number_like<Key>;
  static constexpr std::size_t min_slots = 16;
  /// The table has a limit, and so can afford to get there in a few long steps.
  static constexpr std::size_t growth = 4;
  /// A larger front no longer stays in the caches.
  static constexpr std::size_t max_front = 8192;
  static constexpr std::size_t slots_per_front_place = 4;
  /// The front is chosen anew once the index has had this many rows for each counter.
  static constexpr std::size_t rows_per_refill = 8;
  /// A look at the front costs about a quarter of what a hit saves.
  static constexpr std::size_t rows_per_useful_hit = 4;
  static constexpr std::size_t rows_between_trials = 16 * block_rows;

  TOPN_INLINE static std::uint64_t hash(const probe& key, std::uint64_t seed) {
    hasher state(seed);
    form::absorb(state, key);
    return state.finish();
  }

  [[nodiscard]] probe recall(group_id id) const { return form::recall(counters_[id].key, arena_); }

  /// `hash` has done the multiplying.
  [[nodiscard]] TOPN_INLINE buckets_view view() noexcept {
    return {slots_.data(), 1, mask_, shift_};
  }

  /// At most two thirds of them are ever taken.
  [[nodiscard]] std::size_t max_slots() const noexcept {
    return std::bit_ceil(limit_ + limit_ / 2);
  }

  void empty_front() noexcept {
    front_.for_each_count([&](group_id id, Weight weight) { counters_[id].count += weight; });
    front_.clear();
    indexed_rows_ = 0;
  }

  TOPN_NOINLINE void refill() {
    empty_front();
    if (counters_.empty()) return;
    front_.fill((std::min)(slots_.size() / slots_per_front_place, max_front), counters_, arena_);
  }

  TOPN_NOINLINE void grow() {
    empty_front();
    const bool is_last = 2 * growth * slots_.size() >= max_slots();
    const std::size_t slot_count =
        is_last ? max_slots() : (std::max)(growth * slots_.size(), min_slots);
    reserve_large(counters_, is_last ? limit_ : slot_count / 2);
    index(slot_count);
  }

  TOPN_NOINLINE void index(std::size_t slot_count) {
    slots_.assign(slot_count, 0);
    mask_ = static_cast<std::uint32_t>(slot_count - 1);
    shift_ = buckets_view::shift_for(slot_count);
    const buckets_view slots = view();
    for (group_id id = 0; id < size(); ++id) slots.insert(slots.code(hash(recall(id), seed_)), id);
  }

  std::vector<counter> counters_;  // A `large_vector` would round its size up to huge pages.
  large_vector<std::uint32_t> slots_;
  counter_front<Key, Weight> front_;
  text_arena arena_;
  std::uint64_t seed_ = hash_seed();
  std::size_t limit_;
  std::size_t indexed_rows_ = 0;  // Since the front was last filled or emptied.
  std::size_t rows_to_skip_ = 0;  // Before the front gets another trial.
  std::uint32_t mask_ = 0;
  unsigned shift_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
