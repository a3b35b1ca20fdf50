#pragma once

// Keys to dense group ids, in order of first appearance, with a cell of the caller's beside each.

#include <topn/table/key_form.hpp>
#include <topn/table/slot_index.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Slots keep one bit for a tag, and are at most half full.
inline constexpr std::size_t max_groups = std::size_t{1} << 30;

/// `Key` is an owned type; keys may be given in any of its forms. An empty table allocates nothing.
/// Whatever may add a key takes `new_cell()`, which it calls for each one that it adds.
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
  [[nodiscard]] probe recall(group_id id) const { return form::recall(entries_[id].key, arena_); }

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

  /// The key's id, or `absent`.
  [[nodiscard]] group_id find(const probe& key) const {
    std::size_t steps = 0;
    return index_.find(word(key, seed_), matcher(key), steps);
  }

  /// The key's id, which is the next one if the key is new.
  TOPN_INLINE group_id intern(const probe& key, auto new_cell) {
    const std::uint64_t code = word(key, seed_);
    const index_mode mode = index_.mode();
    if (mode == index_mode::sparse) {
      const group_id id = index_.hashed().guess_at_home(code * index_.multiplier());
      if (matcher(key)(id)) [[likely]] {
        return id;
      }
    } else if (may_be_direct && mode == index_mode::direct) {
      const group_id id = index_.direct().id(code);
      if (id != absent) [[likely]] {
        return id;
      }
    } else if (mode == index_mode::packed && !index_.charge(1, 0)) {
      const group_id id = index_.hashed().guess_in_bucket(code * index_.multiplier());
      if (matcher(key)(id)) [[likely]] {
        return id;
      }
    }
    return intern_apart(key, new_cell);
  }

  /// The ids of at most `block_rows` keys, `probe_at(i)`, whose probes stay valid.
  ///
  /// A tight loop guesses and checks every id, and lists the wrong guesses. Only those then take
  /// the general path.
  template <class ProbeAt>
  void intern_block(std::size_t count, group_id* ids, const ProbeAt& probe_at, auto new_cell) {
    if (!in_runs_) {
      intern_each(count, ids, probe_at, new_cell);
    } else {
      // Keys have lately come in runs: look up only the first of each.
      std::uint32_t heads[block_rows];
      std::uint32_t run_of[block_rows];
      const std::size_t runs = find_runs(count, heads, run_of, probe_at);
      group_id run_ids[block_rows];
      intern_each(runs, run_ids, [&](std::size_t run) { return probe_at(heads[run]); }, new_cell);
      for (std::size_t i = 0; i < count; ++i) ids[i] = run_ids[run_of[i]];
    }
    in_runs_ = !is_cached() && count >= run_sample && repeats(ids) >= run_sample / 2;
  }

  /// `intern_block` for keys that are expected to be new, so that guessing would be wasted.
  template <class ProbeAt>
  void intern_new_block(std::size_t count, const ProbeAt& probe_at, auto new_cell) {
    const auto fetch = [&](std::size_t i) {
      if (index_.mode() == index_mode::none || index_.mode() == index_mode::direct) return;
      const slots_view view = index_.hashed();
      prefetch(view.slots + view.home(word(probe_at(i), seed_) * index_.multiplier()));
    };
    pipeline(count, fetch, [&](std::size_t i) { intern_slowly(probe_at(i), new_cell); });
  }

  /// Makes room in an empty table, which saves the rebuilds on the way to `count` keys.
  void reserve(std::size_t count) {
    entries_.reserve(count);
    index_.set_capacity((std::max)(index_.capacity(), std::bit_ceil(2 * count)));
  }

  /// Forgets every key, keeping memory.
  void clear() noexcept {
    entries_.clear();
    arena_.clear();
    index_.clear();
  }

 private:
  struct entry {
    typename form::stored key;
    Cell cell;
  };

  static constexpr bool may_be_direct = requires { requires form::is_ordinal; };
  static constexpr std::size_t first_keys = 8;
  static constexpr std::size_t run_sample = 32;

  [[nodiscard]] TOPN_INLINE auto matcher(const probe& key) const noexcept {
    return [this, &key](group_id id)
               TOPN_INLINE_LAMBDA { return form::equal(entries_[id].key, key, arena_); };
  }

  [[nodiscard]] bool is_cached() const noexcept { return size() * sizeof(entry) <= cached_bytes; }

  static std::size_t repeats(const group_id* ids) noexcept {
    std::size_t count = 0;
    for (std::size_t i = 1; i < run_sample; ++i) count += ids[i] == ids[i - 1];
    return count;
  }

  template <class ProbeAt>
  static std::size_t find_runs(std::size_t count, std::uint32_t* heads, std::uint32_t* run_of,
                               ProbeAt probe_at) {
    if (count == 0) return 0;
    probe last = probe_at(0);
    std::uint32_t run = heads[0] = run_of[0] = 0;
    for (std::uint32_t i = 1; i < count; ++i) {
      const probe key = probe_at(i);
      heads[run + 1] = i;
      run_of[i] = run += !form::same(key, last);
      last = key;
    }
    return std::size_t{run} + 1;
  }

  template <class ProbeAt>
  void intern_each(std::size_t count, group_id* ids, const ProbeAt& probe_at, auto new_cell) {
    std::uint32_t wrong[block_rows];
    const std::uint32_t* end = wrong;
    switch (index_.mode()) {
      case index_mode::none:
        for (std::size_t i = 0; i < count; ++i) ids[i] = intern(probe_at(i), new_cell);
        return;
      case index_mode::direct:
        if constexpr (may_be_direct) end = guess_direct(count, ids, wrong, probe_at);
        break;
      case index_mode::sparse:
        end = guess_sparse(count, ids, wrong, probe_at);
        break;
      case index_mode::packed:
        end = guess_packed(count, ids, wrong, probe_at);
        if (index_.charge(count, 0)) improve();
    }
    for (const std::uint32_t* i = wrong; i != end; ++i) {
      ids[*i] = intern_slowly(probe_at(*i), new_cell);
    }
  }

  template <class ProbeAt>
  TOPN_NOINLINE std::uint32_t* guess_direct(std::size_t count, group_id* ids, std::uint32_t* wrong,
                                            ProbeAt probe_at) const {
    const auto view = index_.direct();
    const auto word_at = [&](std::size_t i) { return form::identity(probe_at(i)); };
    group_id any = 0;  // All ones if any id is absent.
    const auto guess = [&](std::size_t i) { any |= ids[i] = view.id(word_at(i)); };
    if (is_cached()) {
      unrolled(count, guess);
    } else {
      const auto fetch = [&](std::size_t i) { prefetch(view.slot(word_at(i))); };
      pipeline(count, fetch, [&, entries = entries_.data()](std::size_t i) {
        guess(i);
        prefetch_object(entries[ids[i] != absent ? ids[i] : 0]);
      });
    }
    for (std::uint32_t i = 0; any == absent && i < count; ++i) {
      *wrong = i;
      wrong += ids[i] == absent;
    }
    return wrong;
  }

  template <class ProbeAt>
  TOPN_NOINLINE std::uint32_t* guess_sparse(std::size_t count, group_id* ids, std::uint32_t* wrong,
                                            ProbeAt probe_at) const {
    const slots_view view = index_.hashed();
    const entry* const entries = entries_.data();
    const std::uint64_t seed = seed_, multiplier = index_.multiplier();
    unrolled(count, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const probe key = probe_at(i);
      const group_id id = ids[i] = view.guess_at_home(word(key, seed) * multiplier);
      if (!form::equal(entries[id].key, key, arena_)) [[unlikely]] {
        *wrong++ = static_cast<std::uint32_t>(i);
      }
    });
    return wrong;
  }

  /// Slots, keys and long texts are each prefetched a step before they are needed.
  template <class ProbeAt>
  TOPN_NOINLINE std::uint32_t* guess_packed(std::size_t count, group_id* ids, std::uint32_t* wrong,
                                            ProbeAt probe_at) const {
    const slots_view view = index_.hashed();
    const entry* const entries = entries_.data();
    const std::uint64_t seed = seed_, multiplier = index_.multiplier();
    std::uint64_t hashes[block_rows];
    row_block<probe> probes;
    const auto fetch = [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const probe key = probe_at(i);
      probes.put(i, key);
      hashes[i] = word(key, seed) * multiplier;
      prefetch(view.slots + view.home(hashes[i]));
    };
    pipeline(count, fetch, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      ids[i] = view.guess_in_bucket(hashes[i]);
      prefetch_object(entries[ids[i]]);
    });
    if constexpr (requires { form::prefetch_text(entries->key, arena_); }) {
      for (std::size_t i = 0; arena_.size() > cached_bytes && i < count; ++i) {
        form::prefetch_text(entries[ids[i]].key, arena_);
      }
    }
    const auto prepared = probes.first(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      *wrong = i;
      wrong += !form::equal(entries[ids[i]].key, prepared[i], arena_);
    }
    return wrong;
  }

  TOPN_NOINLINE group_id intern_apart(probe key, auto new_cell) {
    return intern_slowly(key, new_cell);
  }

  TOPN_INLINE group_id intern_slowly(const probe& key, auto new_cell) {
    const std::uint64_t code = word(key, seed_);
    std::size_t steps = 0;
    group_id id = index_.find(code, matcher(key), steps);
    if (id == absent) {
      if (size() == max_groups) fail("too many groups: the limit is 1,073,741,824");
      id = static_cast<group_id>(size());
      if (id == 0) entries_.reserve(first_keys);
      entries_.push_back({form::store(key, arena_), new_cell()});
      if (!index_.try_place(code, id)) rebuild(0);
      steps /= 4;  // A few steps for a new key are no sign of trouble.
    }
    if (index_.mode() != index_mode::direct && index_.charge(0, steps)) improve();
    return id;
  }

  TOPN_NOINLINE void improve() { rebuild(index_.roomier(size())); }

  TOPN_NOINLINE void rebuild(std::size_t min_capacity) {
    index_.template rebuild<may_be_direct>(size(), min_capacity, [this](std::size_t id) {
      return word(recall(static_cast<group_id>(id)), seed_);
    });
  }

  large_vector<entry> entries_;
  text_arena arena_;
  std::uint64_t seed_ = hash_seed();
  slot_index index_{seed_};
  bool in_runs_ = false;
};

}  // namespace topn::detail::inline TOPN_TARGET
