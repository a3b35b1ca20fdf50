#pragma once

// For a small table that is read far more often than it grows: a hash chosen for its keys, under
// which nearly every one has a place of its own. A look-up then needs no search and no branch.
//
// Dense integers need only their low bits, and for a few keys it is enough to try some multipliers.
// With more, each bin of about two keys also gets an offset that moves all of them to free places.

#include <topn/core/column.hpp>
#include <topn/table/hash.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

class shortcut {
  using short_id = std::uint16_t;

 public:
  static constexpr std::size_t max_keys = std::size_t{1} << 15;
  /// A busy table needs no offsets for this many.
  static constexpr std::size_t max_busy_plain_keys = 1024;

  /// The few scalars that a loop keeps in registers.
  struct view {
    short_id* ids;
    std::uint32_t* offsets;
    std::uint64_t multiplier;
    unsigned shift;

    /// Holds some valid id, which is nearly always the key's own.
    template <bool HasOffsets>
    [[nodiscard]] TOPN_INLINE short_id& place(std::uint64_t word) const noexcept {
      const std::uint64_t hash = word * multiplier >> shift;
      return ids[HasOffsets ? static_cast<std::uint32_t>(hash) ^ offsets[hash >> bits_in_bin]
                            : hash];
    }
  };

  [[nodiscard]] bool empty() const noexcept { return layout_ == layout::none; }
  [[nodiscard]] bool has_offsets() const noexcept { return layout_ == layout::with_offsets; }

  [[nodiscard]] TOPN_INLINE view get() const noexcept {
    return {const_cast<short_id*>(ids_.data()), const_cast<std::uint32_t*>(offsets_.data()),
            multiplier_, shift_};
  }

  [[nodiscard]] TOPN_INLINE group_id guess(std::uint64_t word) const noexcept {
    return place(word);
  }

  /// Gives a key its place, and returns whether another had it.
  TOPN_INLINE bool claim(std::uint64_t word, group_id id) noexcept {
    return id < max_keys && std::exchange(place(word), static_cast<short_id>(id)) != id;
  }

  /// `words` are those of all the keys, by id. A table that `is_busy` can afford more places.
  TOPN_NOINLINE void build(std::span<const std::uint64_t> words, std::uint64_t seed, bool is_busy) {
    const std::size_t keys = words.size();
    const std::size_t places = std::bit_ceil(2 * keys);
    const std::uint64_t low_bits = std::uint64_t{1} << (64 - std::countr_zero(places));
    if (lay_out(words, places, 0, low_bits) <= keys / keys_per_loss) return;
    const bool plain = keys <= (is_busy ? max_busy_plain_keys : max_plain_keys);
    const std::size_t room = plain
                                 ? (std::min)(std::bit_ceil(keys * keys / 2 + 16), max_plain_places)
                                 : (std::max)(places, places_in_bin);
    const std::size_t fair_loss = keys / (plain ? keys_per_plain_loss : keys_per_loss);
    for (int draw = 0; draw < max_draws; ++draw) {
      last_draw_ = next_multiplier(last_draw_ ^ seed);
      if (lay_out(words, room, plain ? 0 : room / 4, last_draw_) <= fair_loss) return;
    }
  }

  void clear() noexcept { layout_ = layout::none; }

 private:
  enum class layout : std::uint8_t { none, plain, with_offsets };

  /// Without offsets, the places grow as the square of the keys: to 16 KiB for this many.
  static constexpr std::size_t max_plain_keys = 127;
  /// At 128 KiB they stop growing, and a few keys go without.
  static constexpr std::size_t max_plain_places = std::size_t{1} << 16;
  static constexpr unsigned bits_in_bin = 12;
  static constexpr std::size_t places_in_bin = std::size_t{1} << bits_in_bin;
  /// A layout is good enough if one key in this many has no place, and takes the general path.
  static constexpr std::size_t keys_per_loss = 1024, keys_per_plain_loss = 128;
  /// These bound the work on keys that no layout parts.
  static constexpr int max_draws = 6;
  static constexpr std::size_t max_offsets_tried = 256;

  [[nodiscard]] TOPN_INLINE short_id& place(std::uint64_t word) const noexcept {
    return has_offsets() ? get().place<true>(word) : get().place<false>(word);
  }

  /// Returns how many keys have no place.
  std::size_t lay_out(std::span<const std::uint64_t> words, std::size_t places, std::size_t bins,
                      std::uint64_t multiplier) {
    clear();
    ids_.clear();
    multiplier_ = multiplier;
    shift_ =
        static_cast<std::uint8_t>(64 - std::countr_zero(bins == 0 ? places : bins * places_in_bin));
    ids_.resize(places);
    offsets_.resize(bins);
    if (bins != 0) choose_offsets(words, bins);
    layout_ = bins != 0 ? layout::with_offsets : layout::plain;
    // Earlier keys tend to be busier, so they are the last to claim a place.
    for (auto id = static_cast<group_id>(words.size()); id-- > 0;) claim(words[id], id);
    std::size_t lost = 0;
    for (group_id id = 0; id < words.size(); ++id) lost += guess(words[id]) != id;
    return lost;
  }

  /// Leaves a mark on each place that it gives away.
  void choose_offsets(std::span<const std::uint64_t> words, std::size_t bins) {
    const view table = get();
    constexpr short_id none = max_keys;
    large_vector<short_id> first(bins, none), next(words.size());
    for (std::size_t id = 0; id < words.size(); ++id) {
      next[id] = std::exchange(first[words[id] * multiplier_ >> shift_ >> bits_in_bin],
                               static_cast<short_id>(id));
    }
    for (std::size_t bin = 0; bin < bins; ++bin) {
      for (std::size_t tried = 0; tried < max_offsets_tried; ++tried) {
        const std::uint64_t offset = (bin * max_offsets_tried + tried) * golden_multiplier >> 48;
        // The bin's own bits cancel those in the hash.
        table.offsets[bin] =
            static_cast<std::uint32_t>((offset & (ids_.size() - 1)) ^ bin << bits_in_bin);
        short_id id = first[bin];
        while (id != none && table.place<true>(words[id]) == 0) id = next[id];
        if (id == none) break;
      }
      for (short_id id = first[bin]; id != none; id = next[id]) table.place<true>(words[id]) = 1;
    }
  }

  large_vector<short_id> ids_;
  large_vector<std::uint32_t> offsets_;
  std::uint64_t multiplier_ = 0;
  std::uint64_t last_draw_ = 0;
  std::uint8_t shift_ = 0;
  emptied_by_move<layout> layout_;
};

}  // namespace topn::detail::inline TOPN_TARGET
