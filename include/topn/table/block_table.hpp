#pragma once

// A key table that looks up a block of keys at once. Each id is guessed, and a tight loop checks
// the guess and visits the cell. It only lists the wrong guesses, which then take the general path.

#include <topn/table/key_table.hpp>
#include <topn/table/runs.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Rows per look-up: the cache lines of their slots and cells fit the first-level cache.
inline constexpr std::size_t lookup_rows = 256;

/// The visit that only notes each key's id. It has room for `lookup_rows`.
struct note_ids {
  group_id* ids;

  TOPN_INLINE void operator()(auto& /*cell*/, group_id id, std::size_t i) const noexcept {
    ids[i] = id;
  }
  TOPN_INLINE bool take_run(auto& /*cell*/, group_id id, std::size_t first,
                            std::size_t end) const noexcept {
    fill_run(ids, first, end, lookup_rows, id);
    return true;
  }
};

/// Each call takes at most `lookup_rows` keys, `probe_at(i)`, whose probes stay valid.
template <class Key, class Cell>
class block_table : public key_table<Key, Cell> {
  using base = key_table<Key, Cell>;
  using typename base::entry;

 public:
  using typename base::form;
  using typename base::probe;

  /// Calls `visit(cell, id, i)` for each key. Only the visits to one cell are in order. A visit may
  /// take a whole run. `probe_at` is as `find_runs` wants it (runs.hpp).
  template <class ProbeAt, class Visit>
  void visit_block(std::size_t count, const ProbeAt& probe_at, auto new_cell, const Visit& visit) {
    if (in_runs_ && count != 0) return visit_runs(count, probe_at, new_cell, visit);
    const shortcut& quick = this->shortcut_;
    misses wrong;
    if (quick.empty() || quick.has_offsets()) {
      visit_in_passes(count, probe_at, visit, wrong);
    } else {
      visit_guessed(count, probe_at, by_shortcut{quick.get(), this->seed_}, visit, wrong);
    }
    if (wrong.count != 0) visit_misses(wrong, probe_at, new_cell, visit);
    if (quick.empty()) return this->charge(count);
    in_runs_ = wrong.count * min_run > count;
    if (quick.has_offsets()) this->note_rows(count);
  }

  /// Writes each key's id to `ids`.
  template <class ProbeAt>
  void intern_block(std::size_t count, const ProbeAt& probe_at, auto new_cell, group_id* ids) {
    misses wrong;
    visit_in_passes(count, probe_at, note_ids{ids}, wrong);
    visit_misses(wrong, probe_at, new_cell, note_ids{ids});
  }

  /// Writes each key's id, or `absent`, to `ids`.
  template <class ProbeAt>
  void find_block(std::size_t count, const ProbeAt& probe_at, group_id* ids) const {
    if (!this->has_index()) {
      for (std::size_t i = 0; i < count; ++i) ids[i] = this->find(probe_at(i));
      return;
    }
    row_block<probe, lookup_rows> probes;
    guess_ahead(count, probe_at, probes, ids);
    const auto fetch = [&](std::size_t i)
                           TOPN_INLINE_LAMBDA { prefetch_object(this->entries_[ids[i]]); };
    pipeline(count, fetch, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const probe& key = probes.data()[i];
      if (!form::equal(this->entries_[ids[i]].key, key, this->arena_)) ids[i] = this->find(key);
    });
  }

 private:
  struct misses {
    std::size_t count = 0;
    std::uint32_t rows[lookup_rows];
  };

  struct by_shortcut {
    shortcut::view view;
    std::uint64_t seed;
    TOPN_INLINE group_id operator()(std::size_t /*i*/, const probe& key) const {
      return view.place<false>(base::word(key, seed));
    }
  };

  /// How many rows ahead an entry is asked for. In a burst, the requests would wait for each other.
  static constexpr std::size_t entry_lag = 24;

  /// There are `entry_lag` more ids than rows.
  struct guessed {
    const group_id* ids;
    const entry* far_entries;  // Null if they are in cache.

    TOPN_INLINE group_id operator()(std::size_t i, const probe& /*key*/) const { return ids[i]; }
    TOPN_INLINE void ask_ahead(std::size_t i) const {
      if (far_entries == nullptr) return;
      TOPN_UNROLL
      for (std::size_t j = 0; j < 4; ++j) prefetch_object(far_entries[ids[i + entry_lag + j]]);
    }
  };

  /// The probes that `source` has given.
  template <class Source = std::nullptr_t>
  struct prepared {
    const probe* keys;
    Source source{};

    TOPN_INLINE const probe& operator()(std::size_t i) const { return keys[i]; }
    TOPN_INLINE void ask_ahead(std::size_t i) const { detail::ask_ahead(source, i); }
  };

  /// Keys come in runs if this many rows have the key of one look-up, on average.
  static constexpr std::size_t min_run = 4;
  static constexpr std::size_t run_sample = 16;

  /// `guess(i, key)` gives some valid id. The loop runs on local copies, which stay in registers.
  TOPN_NOINLINE void visit_guessed(std::size_t count, const auto& probe_at, const auto& guess,
                                   const auto& visit, misses& wrong) {
    entry* const entries = this->entries_.data();
    const auto own_probe_at = probe_at;
    const auto own_guess = guess;
    const auto own_visit = visit;
    const auto step = [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const probe& key = own_probe_at(i);
      const group_id id = own_guess(i, key);
      if (form::equal(entries[id].key, key, this->arena_)) [[likely]] {
        own_visit(entries[id].cell, id, i);
      } else {
        wrong.rows[wrong.count++] = static_cast<std::uint32_t>(i);
      }
    };
    in_fours(count, step, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      ask_ahead(own_probe_at, i);
      ask_ahead(own_guess, i);
    });
  }

  /// A guess that takes several loads gets a pass of its own, as the visits would wait on each.
  template <class ProbeAt>
  void visit_in_passes(std::size_t count, const ProbeAt& probe_at, const auto& visit,
                       misses& wrong) {
    if (!this->has_index()) {
      for (std::uint32_t i = 0; i < count; ++i) wrong.rows[wrong.count++] = i;
      return;
    }
    row_block<probe, lookup_rows> probes;
    group_id ids[lookup_rows + entry_lag];
    guess_ahead(count, probe_at, probes, ids);
    const entry* const distant =
        this->size() * sizeof(entry) > cached_bytes ? this->entries_.data() : nullptr;
    if (distant != nullptr) {
      std::fill_n(ids + count, entry_lag, 0);
      for (const group_id id : std::span(ids, entry_lag)) prefetch_object(distant[id]);
    }
    const probe* const keys = probes.first(count).data();
    visit_guessed(count, prepared<ProbeAt>{keys, probe_at}, guessed{ids, distant}, visit, wrong);
    if (count < run_sample || !this->shortcut_.empty()) return;
    std::size_t runs = 1;
    for (std::size_t i = 1; i < run_sample; ++i) runs += !form::same(keys[i], keys[i - 1]);
    in_runs_ = runs * min_run <= run_sample;
  }

  /// Slots and long texts are prefetched a pass before they are needed.
  template <class ProbeAt>
  TOPN_NOINLINE void guess_ahead(std::size_t count, const ProbeAt& given,
                                 row_block<probe, lookup_rows>& probes, group_id* ids) const {
    const ProbeAt probe_at = given;
    const auto word_at = [&, seed = this->seed_](std::size_t i) TOPN_INLINE_LAMBDA {
      return base::word(probes.make(i, [&]() TOPN_INLINE_LAMBDA { return probe_at(i); }), seed);
    };
    if (this->shortcut_.has_offsets()) {
      const shortcut::view view = this->shortcut_.get();
      return in_fours(
          count, [&](std::size_t i) TOPN_INLINE_LAMBDA { ids[i] = view.place<true>(word_at(i)); });
    }
    if constexpr (base::may_be_direct) {
      if (this->index_.mode() == index_mode::direct) {
        const auto view = this->index_.direct();
        return unrolled(count,
                        [&](std::size_t i) TOPN_INLINE_LAMBDA { ids[i] = view.guess(word_at(i)); });
      }
    }
    const buckets_view view = this->index_.hashed();
    std::uint64_t codes[lookup_rows];
    codes[0] = 0;  // GCC can't see that there is a first key.
    unrolled(count, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      prefetch(view.bucket(codes[i] = view.code(word_at(i))));
    });
    guess_all(view, codes, count, ids);
    if constexpr (requires(entry kept) { form::prefetch_text(kept.key, this->arena_); }) {
      const entry* const entries = this->entries_.data();
      pipeline<entry_lag>(
          this->arena_.size() > cached_bytes ? count : 0,
          [&](std::size_t i) TOPN_INLINE_LAMBDA { prefetch_object(entries[ids[i]]); },
          [&](std::size_t i)
              TOPN_INLINE_LAMBDA { form::prefetch_text(entries[ids[i]].key, this->arena_); });
    }
  }

  TOPN_NOINLINE void visit_misses(const misses& wrong, const auto& probe_at, auto new_cell,
                                  const auto& visit) {
    for (const std::uint32_t i : std::span(wrong.rows, wrong.count)) {
      const group_id id = this->intern_slowly(probe_at(i), new_cell);
      visit(this->cell(id), id, i);
    }
  }

  /// Looks up only the first key of each run.
  template <class Visit>
  TOPN_NOINLINE void visit_runs(std::size_t count, const auto& probe_at, auto new_cell,
                                const Visit& given) {
    std::uint32_t heads[lookup_rows + 1];
    const std::size_t runs = find_runs<form>(count, probe_at, heads);
    row_block<probe, lookup_rows> keys;
    for (std::size_t run = 0; run < runs; ++run) {
      keys.make(run, [&]() TOPN_INLINE_LAMBDA { return probe_at(heads[run]); });
    }
    group_id ids[lookup_rows];
    intern_block(runs, prepared<>{keys.first(runs).data()}, new_cell, ids);
    in_runs_ = runs * min_run <= count;

    const Visit visit = given;
    for (std::size_t run = 0; run < runs; ++run) {
      visit_run(visit, this->cell(ids[run]), ids[run], heads[run], heads[run + 1]);
    }
  }

  bool in_runs_ = false;
};

}  // namespace topn::detail::inline TOPN_TARGET
