#pragma once

// The counters of `frequent`, by key and in order of arrival. Unlike a `key_table` it stays
// compact, can drop keys, and can count the keys that it knows without entering the others.

#include <topn/core/feed.hpp>
#include <topn/table/key_form.hpp>
#include <topn/table/slots.hpp>

#include <array>

namespace topn::detail::inline TOPN_TARGET {

/// The positions of some rows of a block.
using row_list = std::span<const std::uint32_t>;

inline row_list first_rows(std::size_t count) noexcept {
  static constexpr auto positions = [] {
    std::array<std::uint32_t, block_rows> all{};
    for (std::uint32_t i = 0; i < block_rows; ++i) all[i] = i;
    return all;
  }();
  return {positions.data(), count};
}

template <class Key, class Weight>
class counter_table {
  using form = key_form<Key>;
  using probe = typename form::probe;

 public:
  /// It will never hold more than `limit` keys.
  explicit counter_table(std::size_t limit) noexcept : max_slots_(std::bit_ceil(2 * limit)) {}

  [[nodiscard]] group_id size() const noexcept { return static_cast<group_id>(counters_.size()); }
  [[nodiscard]] plain_t<Key> key(group_id id) const {
    return form::load(counters_[id].key, arena_);
  }
  [[nodiscard]] Weight count(group_id id) const noexcept { return counters_[id].count; }
  [[nodiscard]] Weight& count(group_id id) noexcept { return counters_[id].count; }

  TOPN_INLINE static std::uint64_t hash(const probe& key, std::uint64_t seed) {
    hasher state(seed);
    form::absorb(state, key);
    return state.finish();
  }

  /// The key's id. A new key gets the next one, and a count of 0.
  group_id open(const auto& given) {
    if (size() >= slots_.size() / 4 && slots_.size() < max_slots_) [[unlikely]] {
      index((std::max)(2 * slots_.size(), min_slots));
    }
    const probe key = form::prepare(given, seed_);
    const std::uint64_t code = hash(key, seed_);
    const slots_view slots = view();
    std::uint32_t& slot = slots.search(
        code, [&](group_id id) { return form::equal(counters_[id].key, key, arena_); });
    if (slot == 0) {
      counters_.push_back({form::store(key, arena_), 0});
      slot = slots.tag(code) | (size() - 1);
    }
    return slot & slots.mask;
  }

  /// Counts a key if it lies in its home slot, as the heaviest nearly all do, for they came first.
  TOPN_INLINE bool count_at_home(const auto& given, Weight weight) {
    if (counters_.empty()) return false;
    const probe key = form::prepare(given, seed_);
    counter& found = counters_[view().guess_at_home(hash(key, seed_))];
    if (!form::equal(found.key, key, arena_)) return false;
    found.count += weight;
    return true;
  }

  /// `count_at_home` for the listed rows of a block, with no branch. Returns those that it did not
  /// count, listed in `rest`.
  template <class KeyAt, class WeightAt>
  TOPN_NOINLINE row_list count_rows(row_list rows, std::uint32_t* rest, KeyAt key_at,
                                    WeightAt weight_at) {
    if (counters_.empty()) return rows;
    const slots_view slots = view();
    counter* const counters = counters_.data();
    const std::uint64_t seed = seed_;
    std::uint32_t* next = rest;
    const auto count = [&](std::uint32_t row, const probe& key, group_id id) {
      const bool is_match = form::equal(counters[id].key, key, arena_);
      counters[id].count += weight_at(row) * is_match;
      *next = row;
      next += !is_match;
    };
    if (slots_.size() * sizeof(std::uint32_t) <= cached_bytes) {
      for (const std::uint32_t row : rows) {
        const probe key = form::prepare(key_at(row), seed);
        count(row, key, slots.guess_at_home(hash(key, seed)));
      }
      return {rest, next};
    }
    row_block<probe> probes;
    std::uint32_t places[block_rows];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const probe key = form::prepare(key_at(rows[i]), seed);
      probes.put(i, key);
      places[i] = static_cast<std::uint32_t>(slots.home(hash(key, seed)));
      prefetch(slots.slots + places[i]);
    }
    for (std::uint32_t& place : std::span(places, rows.size())) {
      place = slots.slots[place] & slots.mask;
      prefetch(counters + place);
    }
    const std::span<const probe> keys = probes.first(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) count(rows[i], keys[i], places[i]);
    return {rest, next};
  }

  /// Keeps only the keys with these ascending ids, and numbers them from 0 again.
  void retain(std::span<const group_id> ids) {
    text_arena texts;
    texts.reserve(arena_.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      counters_[i] = {form::store(recall(ids[i]), texts), count(ids[i])};
    }
    counters_.erase(counters_.begin() + std::ssize(ids), counters_.end());
    arena_.swap(texts);
    index(slots_.size());
  }

  void clear() noexcept {
    counters_.clear();
    slots_.clear();
    arena_.clear();
  }

 private:
  struct counter {
    typename form::stored key;
    Weight count;
  };

  static constexpr std::size_t min_slots = 16;

  [[nodiscard]] probe recall(group_id id) const { return form::recall(counters_[id].key, arena_); }

  [[nodiscard]] slots_view view() noexcept { return {slots_.data(), mask_, shift_}; }

  TOPN_NOINLINE void index(std::size_t slot_count) {
    slots_.assign(slot_count, 0);
    mask_ = static_cast<std::uint32_t>(slot_count - 1);
    shift_ = static_cast<unsigned>(std::countl_zero(std::uint64_t{mask_}));
    const slots_view slots = view();
    for (group_id id = 0; id < size(); ++id) slots.place(hash(recall(id), seed_), id);
  }

  large_vector<counter> counters_;
  large_vector<std::uint32_t> slots_;
  text_arena arena_;
  std::uint64_t seed_ = hash_seed();
  std::size_t max_slots_;
  std::uint32_t mask_ = 0;
  unsigned shift_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
