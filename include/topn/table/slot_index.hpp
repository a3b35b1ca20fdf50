#pragma once

// Finds group ids by a 64-bit word of each key, and adapts to the keys and to how busy it is.
//
// A hash is the word times a secret odd multiplier. That is a single instruction, and it spreads
// any set of words well for most multipliers; when searches run long, another one is drawn.

#include <topn/table/hash.hpp>
#include <topn/table/slots.hpp>

namespace topn::detail::inline TOPN_TARGET {

enum class index_mode : std::uint8_t {
  none,    // No keys yet.
  direct,  // Words in a narrow range, each its own slot.
  sparse,  // Hashed, and so empty that nearly every key is in its home.
  packed,  // Hashed, and up to half full.
};

/// A value that a move resets, as it does the vectors that the value describes.
template <class T>
class emptied_by_move {
 public:
  emptied_by_move(T value = {}) noexcept : value_(value) {}
  emptied_by_move(const emptied_by_move&) = default;
  emptied_by_move(emptied_by_move&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  emptied_by_move& operator=(emptied_by_move other) noexcept {
    value_ = other.value_;
    return *this;
  }
  ~emptied_by_move() = default;
  operator T() const noexcept { return value_; }

 private:
  T value_;
};

class slot_index {
 public:
  static constexpr group_id absent = ~group_id{0};

  explicit slot_index(std::uint64_t seed) noexcept : multiplier_(seed | 1) {}

  [[nodiscard]] index_mode mode() const noexcept { return mode_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return std::size_t{1} << (64 - shift_); }
  [[nodiscard]] std::uint64_t multiplier() const noexcept { return multiplier_; }

  [[nodiscard]] slots_view hashed() const noexcept {
    return {const_cast<std::uint32_t*>(slots_.data()), mask_, shift_};
  }

  struct direct_view {
    const std::uint32_t* slots;
    std::uint64_t base;
    std::uint64_t last;  // Stays empty, and stands for every word out of range.

    [[nodiscard]] const std::uint32_t* slot(std::uint64_t word) const noexcept {
      const std::uint64_t offset = word - base;
      return slots + (offset < last ? offset : last);
    }
    [[nodiscard]] group_id id(std::uint64_t word) const noexcept { return *slot(word) - 1; }
  };

  [[nodiscard]] direct_view direct() const noexcept { return {slots_.data(), base_, mask_}; }

  /// The id for which `is_key` holds, or `absent`. Adds the slots that it tried to `steps`.
  template <class IsKey>
  TOPN_INLINE group_id find(std::uint64_t word, const IsKey& is_key, std::size_t& steps) const {
    if (mode_ == index_mode::none) return absent;
    if (mode_ == index_mode::direct) return direct().id(word);
    const std::uint32_t slot = hashed().search(word * multiplier_, is_key, steps);
    return slot != 0 ? slot & mask_ : absent;
  }

  /// Enters the newest key, or returns false if that needs a `rebuild`.
  TOPN_INLINE bool try_place(std::uint64_t word, group_id id) noexcept {
    if (mode_ == index_mode::direct) {
      if (word - base_ >= mask_) return false;
      slots_[word - base_] = id + 1;
      return true;
    }
    if (mode_ == index_mode::none || id > mask_ / 2) return false;
    hashed().place(word * multiplier_, id);
    if (id > mask_ / sparse_ratio) mode_ = index_mode::packed;
    return true;
  }

  /// Counts work that a better layout would have saved. True once it would have paid for `improve`.
  TOPN_INLINE bool charge(std::size_t packed_lookups, std::size_t search_steps) noexcept {
    credit_ -= static_cast<std::int64_t>(packed_lookups + step_cost * search_steps);
    return credit_ < 0;
  }

  /// Indexes `keys` keys afresh, given `word_of(id)`. `MayBeDirect` says that a word is its key.
  template <bool MayBeDirect, class WordOf>
  void rebuild(std::size_t keys, std::size_t min_capacity, const WordOf& word_of) {
    const std::size_t needed = std::bit_ceil(2 * keys);
    const std::size_t spare = needed > capacity() && needed < few_slots ? 2 : 1;
    set_capacity((std::max)({min_capacity, capacity(), needed * spare}));
    if (!MayBeDirect || !rebuild_direct(keys, word_of)) rebuild_hashed(keys, word_of);
  }

  /// The capacity that a busy table of `keys` keys should move to.
  [[nodiscard]] std::size_t roomier(std::size_t keys) const noexcept {
    const std::size_t wanted =
        (std::min)({4 * capacity(), std::bit_floor(keys * max_slots_per_key), max_sparse_slots});
    return keys * sparse_ratio <= wanted ? (std::max)(wanted, capacity()) : capacity();
  }

  void set_capacity(std::size_t slots) noexcept {
    shift_ = static_cast<std::uint8_t>(std::countl_zero(std::uint64_t{slots - 1}));
  }

  /// Slots come back as keys do, so that one large use does not tax each later small one.
  void clear() noexcept {
    mode_ = index_mode::none;
    set_capacity(min_slots);
  }

 private:
  static constexpr std::size_t min_slots = 16;
  /// Below this a table grows fourfold: its memory matters less than the cost of each rebuild.
  static constexpr std::size_t few_slots = 4096;
  static constexpr std::uint32_t sparse_ratio = 8;
  static constexpr std::size_t max_slots_per_key = 128;
  /// Past this a sparse table's cache misses cost more than a packed table's longer look-up.
  static constexpr std::size_t max_sparse_slots = std::size_t{1} << 20;
  /// Costs are in units of what a packed look-up loses to a sparse one, about a nanosecond.
  static constexpr std::size_t step_cost = 4;
  static constexpr int max_draws = 4;  // Keys with equal words collide under every multiplier.

  template <class WordOf>
  void rebuild_hashed(std::size_t keys, const WordOf& word_of) {
    const std::size_t fair_steps = 2 * keys + min_slots;
    std::size_t steps = 0;
    for (int draw = 1; draw == 1 || (steps > fair_steps && draw <= max_draws); ++draw) {
      multiplier_ = fold_multiply(multiplier_ + root3_multiplier, golden_multiplier) | 1;
      steps = place_all(keys, word_of, draw < max_draws ? fair_steps : SIZE_MAX);
    }
    mode_ = keys * sparse_ratio <= capacity() ? index_mode::sparse : index_mode::packed;
    // A packed table that can't spread gains from a rebuild only if its multiplier was unlucky.
    const bool settled = mode_ == index_mode::packed && roomier(keys) == capacity();
    const std::size_t cost = capacity() + 2 * step_cost * (steps + min_slots);
    credit_ = static_cast<std::int64_t>(settled ? 16 * cost : cost);
  }

  /// Returns the slots tried, and gives up once those pass `max_steps`.
  template <class WordOf>
  std::size_t place_all(std::size_t keys, const WordOf& word_of, std::size_t max_steps) {
    reset_slots(capacity());
    const slots_view view = hashed();
    const std::uint64_t multiplier = multiplier_;
    std::size_t steps = 0;
    for (std::size_t first = 0; first < keys && steps <= max_steps; first += block_rows) {
      std::uint64_t hashes[block_rows];
      const auto fetch = [&](std::size_t i) {
        hashes[i] = word_of(first + i) * multiplier;
        prefetch(view.slots + view.home(hashes[i]));
      };
      pipeline((std::min)(block_rows, keys - first), fetch, [&](std::size_t i) {
        steps += view.place(hashes[i], static_cast<group_id>(first + i));
      });
    }
    return steps;
  }

  /// Indexes by value if the words span no more slots than hashing would use. A margin on each side
  /// makes the rebuilds for steadily rising or falling keys cost O(1) a key.
  template <class WordOf>
  bool rebuild_direct(std::size_t keys, const WordOf& word_of) {
    std::int64_t least = 0;  // Both relative to the first word, so that wrapping does no harm.
    std::int64_t greatest = 0;
    const std::uint64_t origin = word_of(0);
    const auto limit = static_cast<std::int64_t>(capacity());
    for (std::size_t id = 1; id < keys; ++id) {
      const auto offset = static_cast<std::int64_t>(word_of(id) - origin);
      if (offset < greatest - limit || offset > least + limit) return false;
      least = (std::min)(least, offset);
      greatest = (std::max)(greatest, offset);
    }
    const std::int64_t margin = (greatest - least) / 3 + std::int64_t{min_slots};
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
  std::int64_t credit_ = 0;
  std::uint32_t mask_ = 0;
  std::uint8_t shift_ = std::countl_zero(std::uint64_t{min_slots - 1});
  emptied_by_move<index_mode> mode_;
};

}  // namespace topn::detail::inline TOPN_TARGET
