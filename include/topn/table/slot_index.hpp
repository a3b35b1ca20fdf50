#pragma once

// Finds group ids by a 64-bit word of each key, and adapts to the keys.
//
// A hash is the word times a secret odd multiplier. That is a single instruction, and it spreads
// any set of words well for most multipliers; when searches run long, another one is drawn.

#include <topn/table/buckets.hpp>
#include <topn/table/hash.hpp>

namespace topn::detail::inline TOPN_TARGET {

enum class index_mode : std::uint8_t {
  none,    // Not built yet.
  direct,  // Words in a narrow range. Each has its own slot, which holds the id plus one.
  hashed,  // Buckets, up to half full.
};

class slot_index {
 public:
  static constexpr group_id absent = buckets_view::absent;
  /// Below this a table grows fourfold: its memory matters less than the cost of each move.
  static constexpr std::size_t few_keys = 8192;

  explicit slot_index(std::uint64_t seed) noexcept : multiplier_(seed | 1) {}

  [[nodiscard]] index_mode mode() const noexcept { return mode_; }

  [[nodiscard]] TOPN_INLINE buckets_view hashed() const noexcept {
    return {const_cast<std::uint32_t*>(slots_.data()), multiplier_, mask_, shift_};
  }

  struct direct_view {
    const std::uint32_t* slots;
    std::uint64_t base;
    std::uint64_t last;  // Stays empty, and stands for every word out of range.

    [[nodiscard]] TOPN_INLINE std::uint32_t slot(std::uint64_t word) const noexcept {
      const std::uint64_t offset = word - base;
      return slots[offset < last ? offset : last];
    }
    /// Some valid id.
    [[nodiscard]] TOPN_INLINE group_id guess(std::uint64_t word) const noexcept {
      const std::uint32_t held = slot(word);
      return held - (held != 0);
    }
  };

  [[nodiscard]] TOPN_INLINE direct_view direct() const noexcept {
    return {slots_.data(), base_, mask_};
  }

  // These three need an index that was built.

  /// Some valid id, which is nearly always the key's own.
  [[nodiscard]] TOPN_INLINE group_id guess(std::uint64_t word) const noexcept {
    if (mode_ == index_mode::direct) return direct().guess(word);
    return hashed().guess(hashed().code(word));
  }

  /// The id for which `is_key` holds, or `absent`.
  template <class IsKey>
  TOPN_INLINE group_id find(std::uint64_t word, const IsKey& is_key) const {
    if (mode_ == index_mode::direct) return direct().slot(word) - 1;
    std::size_t detours = 0;
    return hashed().search(hashed().code(word), is_key, detours);
  }

  /// The same, but for a new key it calls `add()`, which gives the id. If the index then
  /// `needs_rebuild`, it must get one.
  template <bool MayBeDirect, class IsKey, class Add>
  TOPN_INLINE group_id find_or_add(std::uint64_t word, const IsKey& is_key, const Add& add) {
    if (mode_ == index_mode::hashed) {
      const buckets_view view = hashed();
      const std::uint64_t code = view.code(word);
      if (const group_id known = view.search(code, is_key, detours_); known != absent) return known;
      const group_id id = add();
      view.insert(code, id);
      if (id > view.mask / 2) detours_ = out_of_room;
      return id;
    }
    if (MayBeDirect && word - base_ < mask_) {
      std::uint32_t& slot = slots_[word - base_];
      if (slot == 0) slot = add() + 1;
      return slot - 1;
    }
    const group_id id = add();
    detours_ = out_of_room;
    return id;
  }

  /// True if it is out of room, or if detours have cost as much as another multiplier would.
  [[nodiscard]] bool needs_rebuild() const noexcept { return detours_ > max_detours_; }

  /// Indexes `keys` keys afresh, given `word_of(id)`. `MayBeDirect` says that a word is its key.
  template <bool MayBeDirect, class WordOf>
  void rebuild(std::size_t keys, const WordOf& word_of) {
    if (2 * keys > capacity_) reserve(keys < few_keys ? 2 * keys : keys);
    detours_ = 0;
    if (!MayBeDirect || !rebuild_direct(keys, word_of)) rebuild_hashed(keys, word_of);
    max_detours_ = capacity_ + patience * (std::min)(detours_, out_of_room / 2 / patience);
    detours_ = 0;
  }

  /// Sets the room that the next rebuild makes.
  void reserve(std::size_t keys) noexcept {
    capacity_ = (std::max)(capacity_, std::bit_ceil(2 * keys));
  }

  /// Slots come back as keys do, so that one large use does not tax each later small one.
  void clear() noexcept {
    mode_ = index_mode::none;
    capacity_ = min_slots;
  }

 private:
  static constexpr std::size_t min_slots = 32;
  /// Random keys take a fifth as many detours at the most.
  static constexpr std::size_t keys_per_fair_detour = 16;
  static constexpr int max_draws = 4;  // Keys with equal words collide under every multiplier.
  /// Detours that a rebuild left, as a user's weak hash does, will outlast the next one too. So
  /// searches must take this many times as many before it is tried.
  static constexpr std::size_t patience = 16;
  /// A count of detours that forces a rebuild.
  static constexpr std::size_t out_of_room = SIZE_MAX / 2;

  template <class WordOf>
  void rebuild_hashed(std::size_t keys, const WordOf& word_of) {
    for (int draw = 1;; ++draw) {
      multiplier_ = next_multiplier(multiplier_);
      const std::size_t fair = keys / keys_per_fair_detour + min_slots;
      if (place_all(keys, word_of, draw < max_draws ? fair : SIZE_MAX)) break;
    }
    mode_ = index_mode::hashed;
  }

  /// Gives up, and returns false, once the keys have taken more than `max_detours`.
  template <class WordOf>
  bool place_all(std::size_t keys, const WordOf& word_of, std::size_t max_detours) {
    reset_slots(capacity_);
    shift_ = static_cast<std::uint8_t>(buckets_view::shift_for(capacity_));
    const buckets_view view = hashed();
    std::size_t detours = 0;
    for (std::size_t first = 0; first < keys && detours <= max_detours; first += block_rows) {
      std::uint64_t codes[block_rows];
      const auto fetch = [&](std::size_t i) {
        codes[i] = view.code(word_of(first + i));
        prefetch(view.bucket(codes[i]));
      };
      pipeline((std::min)(block_rows, keys - first), fetch, [&](std::size_t i) {
        detours += view.insert(codes[i], static_cast<group_id>(first + i));
      });
    }
    detours_ = detours;
    return detours <= max_detours;
  }

  /// Indexes by value if the words span no more slots than hashing would use. A margin on each side
  /// makes the rebuilds for steadily rising or falling keys cost O(1) a key.
  template <class WordOf>
  bool rebuild_direct(std::size_t keys, const WordOf& word_of) {
    std::int64_t least = 0;  // Both relative to the first word, so that wrapping does no harm.
    std::int64_t greatest = 0;
    const std::uint64_t origin = word_of(0);
    const auto limit = static_cast<std::int64_t>(capacity_);
    for (std::size_t id = 1; id < keys; ++id) {
      const auto offset = static_cast<std::int64_t>(word_of(id) - origin);
      if (offset < greatest - limit || offset > least + limit) return false;
      least = (std::min)(least, offset);
      greatest = (std::max)(greatest, offset);
    }
    const std::int64_t margin = (greatest - least) / 3 + std::int64_t{min_slots / 2};
    base_ = origin + static_cast<std::uint64_t>(least - margin);
    reset_slots(static_cast<std::size_t>(greatest - least + 2 * margin));
    for (group_id id = 0; id < keys; ++id) slots_[word_of(id) - base_] = id + 1;
    mode_ = index_mode::direct;
    return true;
  }

  void reset_slots(std::size_t count) {
    mode_ = index_mode::none;  // In case the allocation throws.
    if (count > slots_.capacity()) slots_ = large_vector<std::uint32_t>();  // Lowers the peak.
    slots_.clear();
    slots_.resize(count);
    mask_ = static_cast<std::uint32_t>(count - 1);
  }

  large_vector<std::uint32_t> slots_;
  std::uint64_t multiplier_;
  std::uint64_t base_ = 0;
  std::size_t capacity_ = min_slots;
  std::size_t detours_ = 0;
  std::size_t max_detours_ = 0;
  std::uint32_t mask_ = 0;
  std::uint8_t shift_ = 0;
  emptied_by_move<index_mode> mode_;
};

}  // namespace topn::detail::inline TOPN_TARGET
