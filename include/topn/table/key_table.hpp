#pragma once

// Keys to dense group ids, in order of first appearance, with a cell of the caller's beside each.

#include <topn/table/key_form.hpp>
#include <topn/table/shortcut.hpp>
#include <topn/table/slot_index.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Slots keep one bit for a tag, and are at most half full.
inline constexpr std::size_t max_groups = std::size_t{1} << 30;

/// `Key` is an owned type; keys may be given in any of its forms. An empty table allocates nothing.
/// Whatever may add a key takes `new_cell`, which it calls for each one that it adds.
template <class Key, class Cell>
class key_table {
 public:
  using form = key_form<Key>;
  using probe = typename form::probe;
  static constexpr group_id absent = slot_index::absent;

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }
  [[nodiscard]] plain_t<Key> key(group_id id) const { return form::load(entries_[id].key, arena_); }
  [[nodiscard]] Cell& cell(group_id id) noexcept { return entries_[id].cell; }
  [[nodiscard]] const Cell& cell(group_id id) const noexcept { return entries_[id].cell; }

  /// `cell` as a function for a tight loop. It is valid until a key is added.
  [[nodiscard]] auto cells() noexcept {
    return [first = entries_.data()](group_id id) -> Cell& { return first[id].cell; };
  }

  [[nodiscard]] TOPN_INLINE probe prepare(const auto& key) const {
    return form::prepare(key, seed_);
  }
  [[nodiscard]] TOPN_INLINE probe recall(group_id id) const {
    return form::recall(entries_[id].key, arena_);
  }

  /// A key in 64 bits, the same in every table of this process. It is not yet mixed like a hash.
  TOPN_INLINE static std::uint64_t word(const probe& key, [[maybe_unused]] std::uint64_t seed) {
    if constexpr (requires { form::identity(key); }) {
      return form::identity(key);
    } else {
      hasher state(seed);
      form::absorb(state, key);
      return state.word();
    }
  }

  [[nodiscard]] TOPN_INLINE std::uint64_t word_of(std::size_t id) const {
    return word(recall(static_cast<group_id>(id)), seed_);
  }

  /// The key's id, or `absent`.
  [[nodiscard]] TOPN_INLINE group_id find(const probe& key) const {
    return has_index() ? index_.find(word(key, seed_), matcher(key)) : scan(key);
  }

  /// The key's id, which is the next one if the key is new.
  TOPN_INLINE group_id intern(const probe& key, auto new_cell) {
    const std::uint64_t key_word = word(key, seed_);
    if (!shortcut_.empty() || (has_index() && --credit_ >= 0)) [[likely]] {
      const group_id id = !shortcut_.empty() ? shortcut_.guess(key_word) : index_.guess(key_word);
      if (matcher(key)(id)) [[likely]] {
        return id;
      }
    } else if constexpr (std::integral<probe>) {
      const group_id id = has_index() || --credit_ < 0 ? absent : scan(key);
      if (id != absent) return id;
    }
    return intern_slowly(key, new_cell);
  }

  /// The same for a key as it was given. Text in long runs is first compared with the last key.
  TOPN_INLINE group_id intern_key(const auto& key, auto new_cell) {
    if constexpr (std::derived_from<form, text_form>) {
      if (run_score_ > max_run_score / 2 && last_ < size() &&
          form::equal_unhashed(entries_[last_].key, form::prepare(key, no_seed), arena_)) {
        run_score_ += run_score_ < max_run_score;
        return last_;
      }
      const group_id id = intern(prepare(key), new_cell);
      if (++run_score_ > 0 && id != last_) [[unlikely]] {
        run_score_ = run_score_ > change_cost ? run_score_ - change_cost : -unwatched_keys;
      }
      last_ = id;
      return id;
    } else {
      return intern(prepare(key), new_cell);
    }
  }

  /// Whether most keys may still be new, so that it is no use to look up many at once.
  [[nodiscard]] bool is_young() const noexcept { return size() < young_keys && shortcut_.empty(); }

  /// Makes room, which saves the rebuilds on the way to `count` keys.
  void reserve(std::size_t count) {
    entries_.reserve(count);
    index_.reserve(count);
  }

  /// Forgets every key, keeping memory.
  void clear() noexcept {
    entries_.clear();
    arena_.clear();
    index_.clear();
    shortcut_.clear();
    credit_ = shortcut_base_cost;
    rows_until_busy_ = busy_rows;
  }

 protected:
  struct entry {
    TOPN_INLINE entry(const probe& given, text_arena& arena, const auto& new_cell)
        : key(form::store(given, arena)), cell(new_cell()) {}

    typename form::stored key;
    Cell cell;
  };

  static constexpr bool may_be_direct = requires { requires form::is_ordinal; };

  [[nodiscard]] TOPN_INLINE bool has_index() const noexcept {
    return index_.mode() != index_mode::none;
  }

  /// In registers if it fits. A copy in memory would stall on the stores that made the original.
  using passed_probe = std::conditional_t<sizeof(probe) <= 16, probe, const probe&>;

  /// `intern` with no guess.
  TOPN_NOINLINE TOPN_FLATTEN group_id intern_slowly(passed_probe key, auto new_cell) {
    const auto add = [&] {
      if (entries_.size() == entries_.capacity()) make_room();
      entries_.emplace_back(key, arena_, new_cell);
      credit_ += shortcut_cost_per_key;
      return static_cast<group_id>(size() - 1);
    };
    const std::uint64_t key_word = word(key, seed_);
    group_id id = absent;
    if (has_index()) {
      id = index_.find_or_add<may_be_direct>(key_word, matcher(key), add);
      if (index_.needs_rebuild()) rebuild();
    } else {
      id = scan(key);
      if (id == absent) id = add();
      if (size() > max_scanned_keys) rebuild();
    }
    if (!shortcut_.empty() && is_large()) shortcut_.clear();
    charge(shortcut_.empty() ? 1 : shortcut_.claim(key_word, id) ? wrong_guess_cost : 0);
    return id;
  }

  /// Counts what a fresh shortcut would have saved, and makes one once that would have paid for it.
  TOPN_INLINE void charge(std::size_t cost) {
    credit_ -= static_cast<std::int64_t>(cost);
    if (credit_ < 0) make_shortcut();
  }

  /// Counts rows that a shortcut without offsets would take faster. Only numbers gain from one.
  TOPN_INLINE void note_rows(std::size_t count) {
    if (!std::integral<probe> || rows_until_busy_ <= 0) return;
    rows_until_busy_ -= static_cast<std::int32_t>(count);
    if (rows_until_busy_ <= 0 && size() <= shortcut::max_busy_plain_keys) make_shortcut();
  }

  large_vector<entry> entries_;
  text_arena arena_;
  std::uint64_t seed_ = hash_seed();
  slot_index index_{seed_};
  shortcut shortcut_;

 private:
  /// So few keys need no index, nor the allocation for one.
  static constexpr std::size_t max_scanned_keys = 8;
  static constexpr std::size_t young_keys = 64;
  /// Costs are in units of what a guess from the index loses to the shortcut, about two
  /// nanoseconds.
  static constexpr std::size_t wrong_guess_cost = 3;
  static constexpr std::int64_t shortcut_cost_per_key = 4;
  static constexpr std::int64_t shortcut_base_cost = 64;
  static constexpr std::int32_t busy_rows = 1 << 18;
  /// A key that repeats scores one. A change mispredicts a branch, and so costs several.
  static constexpr int max_run_score = 64, change_cost = 8;
  /// Once the score is used up, so many keys go unwatched.
  static constexpr int unwatched_keys = 1024;

  /// A shortcut prefetches nothing. A long text is one more miss for it, and so counts double.
  [[nodiscard]] bool is_large() const noexcept {
    return size() > shortcut::max_keys ||
           size() * sizeof(entry) + 2 * arena_.size() > 2 * cached_bytes;
  }

  [[nodiscard]] TOPN_INLINE group_id scan(const probe& key) const {
    group_id found = absent;
    for (group_id id = 0; id < size(); ++id) found = matcher(key)(id) ? id : found;
    return found;
  }

  [[nodiscard]] TOPN_INLINE auto matcher(const probe& key) const noexcept {
    return [this, &key](group_id id)
               TOPN_INLINE_LAMBDA { return form::equal(entries_[id].key, key, arena_); };
  }

  TOPN_NOINLINE void make_room() {
    if (size() >= max_groups) fail("too many groups: the limit is 1,073,741,824");
    entries_.reserve(
        std::clamp((size() < slot_index::few_keys ? 4 : 2) * size(), max_scanned_keys, max_groups));
  }

  TOPN_NOINLINE void rebuild() {
    index_.rebuild<may_be_direct>(size(), [this](std::size_t id) { return word_of(id); });
  }

  TOPN_NOINLINE void make_shortcut() {
    credit_ = shortcut_base_cost + shortcut_cost_per_key * static_cast<std::int64_t>(size());
    if (is_large()) return;
    large_vector<std::uint64_t> words(size());
    for (std::size_t id = 0; id < size(); ++id) words[id] = word_of(id);
    shortcut_.build(words, seed_, rows_until_busy_ <= 0);
  }

  std::int64_t credit_ = shortcut_base_cost;
  std::int32_t rows_until_busy_ = busy_rows;
  int run_score_ = 0;
  group_id last_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
