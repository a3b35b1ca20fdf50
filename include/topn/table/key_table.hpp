#pragma once

// Keys to dense group ids, in order of first appearance.

#include <topn/table/key_form.hpp>
#include <topn/table/slots.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Slots keep one bit for a tag, and are at most half full.
inline constexpr std::size_t max_groups = std::size_t{1} << 30;

/// `Key` is an owned type; keys may be given in any of its forms. An empty table allocates nothing.
template <class Key>
class key_table {
 public:
  using form = key_form<Key>;
  using probe = typename form::probe;
  static constexpr group_id absent = ~group_id{0};

  [[nodiscard]] std::size_t size() const noexcept { return keys_.size(); }
  [[nodiscard]] plain_t<Key> key(group_id id) const { return form::load(keys_[id], arena_); }

  [[nodiscard]] TOPN_INLINE probe prepare(const auto& key) const {
    return form::prepare(key, seed_);
  }
  [[nodiscard]] probe recall(group_id id) const { return form::recall(keys_[id], arena_); }
  [[nodiscard]] TOPN_INLINE std::uint64_t hash(const probe& key) const { return hash(key, seed_); }
  [[nodiscard]] TOPN_INLINE bool holds_at(group_id id, const probe& key) const {
    return form::equal(keys_[id], key, arena_);
  }

  /// The key's id, or `absent`.
  [[nodiscard]] group_id find(const probe& key) const {
    if (keys_.empty()) return absent;
    if (is_direct()) return direct_id(key);
    const std::uint32_t slot = search(key, hash(key));
    return slot != 0 ? slot & view().mask : absent;
  }

  /// The key's id, which is `size()` as it was if the key is new.
  TOPN_INLINE group_id intern(const probe& key) {
    if (is_direct()) {
      const group_id id = direct_id(key);
      return id != absent ? id : insert_direct(key);
    }
    const std::uint64_t code = hash(key);
    if (!keys_.empty()) [[likely]] {
      const group_id id = is_sparse() ? view().guess_at_home(code) : view().guess_in_bucket(code);
      if (holds_at(id, key)) [[likely]]
        return id;
    }
    return intern_by_search(key, code);
  }

  /// `ids[i] = intern(probe_at(i))` for at most `block_rows` keys, whose probes stay valid.
  ///
  /// First every id is guessed and checked with no branch, and the wrong guesses are listed. Only
  /// those then take the general path. In a table too large for the cache, each step runs over the
  /// whole block while it prefetches for the next.
  template <class ProbeAt>
  void intern_block(std::size_t count, group_id* ids, ProbeAt probe_at) {
    std::uint32_t wrong[block_rows];
    std::size_t wrongs = 0;
    if (keys_.empty()) {
      for (std::size_t i = 0; i < count; ++i) ids[i] = intern(probe_at(i));
      return;
    }
    if (is_direct()) {
      wrongs = guess_direct(count, ids, wrong, probe_at);
    } else if (is_sparse()) {
      wrongs = guess_sparse(count, ids, wrong, probe_at);
    } else {
      return intern_staged(count, ids, wrong, probe_at);
    }
    for (std::size_t w = 0; w < wrongs; ++w) ids[wrong[w]] = intern(probe_at(wrong[w]));
  }

  /// Makes room in an empty table, which saves the rebuilds on the way to `count` keys.
  void reserve(std::size_t count) {
    keys_.reserve(count);
    direct_ = false;
    rebuild_hashed(std::bit_ceil((std::max)(2 * count, min_slots)));
  }

  /// Forgets every key, keeping memory.
  void clear() noexcept {
    keys_.clear();
    arena_.clear();
    // Slots come back as keys do, so that one large use does not tax each later small one.
    slots_.clear();
    shift_ = no_slots;
    direct_ = false;
    detours_ = 0;
  }

 private:
  static constexpr bool may_be_direct = number_like<Key> && std::integral<bare_number_t<Key>>;
  static constexpr std::uint8_t no_slots = 64;
  static constexpr std::size_t min_slots = 16;
  /// A busy table spreads out until hardly any key is away from its home, while its slots fit the
  /// second-level cache beside the keys and states.
  static constexpr std::size_t max_slots_per_key = 64;
  static constexpr std::size_t max_sparse_slots = std::size_t{1} << 16;

  TOPN_INLINE static std::uint64_t hash(const probe& key, std::uint64_t seed) {
    hasher state(seed);
    form::absorb(state, key);
    return state.finish();
  }

  [[nodiscard]] bool is_direct() const noexcept { return may_be_direct && direct_; }
  [[nodiscard]] bool is_sparse() const noexcept { return sparse_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return std::size_t{1} << (64 - shift_); }
  [[nodiscard]] slots_view view() const noexcept {
    return {const_cast<std::uint32_t*>(slots_.data()), mask_, shift_};
  }

  TOPN_INLINE std::uint32_t& search(const probe& key, std::uint64_t code) const {
    return view().search(code, [&](group_id id) { return holds_at(id, key); });
  }

  static std::uint64_t offset([[maybe_unused]] const probe& key, std::uint64_t base) noexcept {
    if constexpr (may_be_direct) return form::identity(key) - base;
    return base;
  }

  [[nodiscard]] TOPN_INLINE group_id direct_id(const probe& key) const noexcept {
    const std::uint64_t at = offset(key, base_);
    return at < mask_ ? slots_[at] - 1 : absent;
  }

  template <class ProbeAt>
  std::size_t guess_direct(std::size_t count, group_id* ids, std::uint32_t* wrong,
                           ProbeAt probe_at) const {
    const std::uint32_t* const slots = slots_.data();
    const std::uint64_t base = base_;
    const std::uint64_t outside = mask_;  // The last slot, which stays empty.
    const auto slot_of = [&](std::size_t i) {
      const std::uint64_t at = offset(probe_at(i), base);
      return slots + (at < outside ? at : outside);
    };
    if (outside * sizeof *slots > cached_bytes) {
      for (std::size_t i = 0; i < count; ++i) prefetch(slot_of(i));
    }
    group_id any = 0;
    for (std::size_t i = 0; i < count; ++i) any |= ids[i] = *slot_of(i) - 1;
    std::size_t wrongs = 0;
    for (std::uint32_t i = 0; any == absent && i < count; ++i) {
      wrong[wrongs] = i;
      wrongs += ids[i] == absent;
    }
    return wrongs;
  }

  template <class ProbeAt>
  std::size_t guess_sparse(std::size_t count, group_id* ids, std::uint32_t* wrong,
                           ProbeAt probe_at) const {
    const slots_view slots = view();
    const auto* const keys = keys_.data();
    const std::uint64_t seed = seed_;
    std::size_t wrongs = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const probe key = probe_at(i);
      const group_id id = slots.guess_at_home(hash(key, seed));
      ids[i] = id;
      wrong[wrongs] = static_cast<std::uint32_t>(i);
      wrongs += !form::equal(keys[id], key, arena_);
    }
    return wrongs;
  }

  template <class ProbeAt>
  void intern_staged(std::size_t count, group_id* ids, std::uint32_t* wrong, ProbeAt probe_at) {
    const slots_view slots = view();
    const auto* const keys = keys_.data();
    const std::uint64_t seed = seed_;
    std::uint64_t codes[block_rows];
    row_block<probe> probes;
    for (std::size_t i = 0; i < count; ++i) {
      const probe key = probe_at(i);
      probes.put(i, key);
      codes[i] = hash(key, seed);
      prefetch(slots.slots + slots.home(codes[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
      ids[i] = slots.guess_in_bucket(codes[i]);
      prefetch(keys + ids[i]);
    }
    if constexpr (requires { form::prefetch_text(*keys, arena_); }) {
      for (std::size_t i = 0; arena_.size() > cached_bytes && i < count; ++i) {
        form::prefetch_text(keys[ids[i]], arena_);
      }
    }
    const auto prepared = probes.first(count);
    std::size_t wrongs = 0;
    for (std::size_t i = 0; i < count; ++i) {
      wrong[wrongs] = static_cast<std::uint32_t>(i);
      wrongs += !form::equal(keys[ids[i]], prepared[i], arena_);
    }
    for (std::size_t w = 0; w < wrongs; ++w) {
      const std::uint32_t i = wrong[w];
      ids[i] = is_direct() ? intern(prepared[i]) : intern_by_search(prepared[i], codes[i]);
    }
    detours_ += count / 4;  // A small table would do better still on the sparse path.
    spread_if_busy();
  }

  TOPN_NOINLINE group_id intern_by_search(const probe& key, std::uint64_t code) {
    if (shift_ == no_slots) return insert_and_rebuild(key);
    std::uint32_t& slot = search(key, code);
    if (slot != 0) {
      const group_id id = slot & mask_;
      ++detours_;
      spread_if_busy();
      return id;
    }
    if (size() > mask_ / 2) return insert_and_rebuild(key);
    const group_id id = append(key);
    slot = view().tag(code) | id;
    sparse_ = sparse_ && size() <= mask_ / 4;
    return id;
  }

  TOPN_NOINLINE group_id insert_direct(const probe& key) {
    const std::uint64_t at = offset(key, base_);
    if (at >= mask_ || size() == max_groups) return insert_and_rebuild(key);
    const group_id id = append(key);
    slots_[at] = id + 1;
    return id;
  }

  TOPN_INLINE group_id append(const probe& key) {
    keys_.push_back(form::store(key, arena_));
    return static_cast<group_id>(size() - 1);
  }

  TOPN_NOINLINE group_id insert_and_rebuild(const probe& key) {
    if (size() == max_groups) fail("too many groups: the limit is 1,073,741,824");
    if (keys_.empty()) keys_.reserve(min_slots / 2);
    const group_id id = append(key);
    rebuild((std::max)({capacity(), min_slots, std::bit_ceil(2 * size())}));
    return id;
  }

  /// Doubles a small table once searches have cost more than doing so does.
  void spread_if_busy() {
    if (detours_ > mask_ && capacity() < (std::min)(max_sparse_slots, size() * max_slots_per_key))
        [[unlikely]] {
      rebuild(2 * capacity());
    }
  }

  TOPN_NOINLINE void rebuild(std::size_t slot_count) {
    if constexpr (may_be_direct) {
      direct_ = rebuild_direct(slot_count);
      if (direct_) return set_capacity(slot_count);
    }
    rebuild_hashed(slot_count);
  }

  void set_capacity(std::size_t slot_count) noexcept {
    shift_ = static_cast<std::uint8_t>(std::countl_zero(std::uint64_t{slot_count - 1}));
    detours_ = 0;
  }

  void rebuild_hashed(std::size_t slot_count) {
    set_capacity(slot_count);
    reset_slots(slot_count);
    sparse_ = slot_count <= max_sparse_slots && size() <= slot_count / 4;
    const slots_view slots = view();
    for (std::size_t first = 0; first < size(); first += block_rows) {
      const std::size_t count = (std::min)(block_rows, size() - first);
      std::uint64_t codes[block_rows];
      for (std::size_t i = 0; i < count; ++i) {
        codes[i] = hash(recall(static_cast<group_id>(first + i)));
        prefetch(slots.slots + slots.home(codes[i]));
      }
      for (std::size_t i = 0; i < count; ++i) {
        slots.place(codes[i], static_cast<group_id>(first + i));
      }
    }
  }

  /// Indexes by value if the keys span no more slots than hashing would use. A margin on each side
  /// makes the rebuilds for steadily rising or falling keys cost O(1) a key.
  bool rebuild_direct(std::size_t slot_count) {
    std::int64_t least = 0;  // Both relative to the first key, so that wrapping does no harm.
    std::int64_t greatest = 0;
    const std::uint64_t origin = offset(keys_[0], 0);
    const auto limit = static_cast<std::int64_t>(slot_count);
    for (const probe& key : keys_) {
      const auto at = static_cast<std::int64_t>(offset(key, origin));
      if (at < -limit || at > limit) return false;
      least = (std::min)(least, at);
      greatest = (std::max)(greatest, at);
    }
    if (greatest - least > limit) return false;
    const std::int64_t margin = (greatest - least) / 3 + std::int64_t{min_slots};
    base_ = origin + static_cast<std::uint64_t>(least - margin);
    reset_slots(static_cast<std::size_t>(greatest - least + 2 * margin));
    for (group_id id = 0; id < size(); ++id) slots_[offset(keys_[id], base_)] = id + 1;
    return true;
  }

  void reset_slots(std::size_t count) {
    if (count > slots_.capacity()) slots_ = large_vector<std::uint32_t>();  // Lowers the peak.
    slots_.assign(count, 0);
    mask_ = static_cast<std::uint32_t>(count - 1);
  }

  large_vector<typename form::stored> keys_;
  large_vector<std::uint32_t> slots_;
  text_arena arena_;
  std::uint64_t seed_ = hash_seed();
  std::uint64_t base_ = 0;
  std::size_t detours_ = 0;
  std::uint32_t mask_ = 0;
  std::uint8_t shift_ = no_slots;
  bool direct_ = false;
  bool sparse_ = false;
};

}  // namespace topn::detail::inline TOPN_TARGET
