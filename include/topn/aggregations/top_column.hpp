#pragma once

// Plain `top` and `bottom` for many groups. Most rows lose, and find that out from the gate in
// their cell, without a visit to their group's rows. For a small k, those that pass are put in
// their places. For a larger one they are only appended; a group is sorted and cut back to k when
// it has run out of room, and its gate then rises.

#include <topn/aggregations/top_insertion.hpp>
#include <topn/aggregations/top_shelves.hpp>
#include <topn/aggregations/top_state.hpp>
#include <topn/select/best_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Agg>
class top_column {
  using Ranking = typename Agg::ranking_type;
  using Kept = owned_t<Row>;
  using Rows = std::vector<Kept>;
  /// Light rows are copied where others are moved.
  static constexpr bool is_light = light_row<Kept> && std::is_copy_assignable_v<Kept>;

 public:
  using cell = gate;

  static gate start(const Agg& /*agg*/) noexcept { return {}; }

  /// Each of its first rows is kept, and so costs as much as two new groups.
  static std::size_t start_cost(const Agg& agg) noexcept {
    return 2 * usual_start_cost * ((std::min<std::size_t>)(agg.k(), 1 << 16) + 1);
  }

  void grow(const Agg& agg, std::size_t groups) {
    is_shelved(agg) ? shelves_.grow(groups, agg.k()) : rows_.resize(groups);
  }

  template <class Given>
  TOPN_INLINE void add(const Agg& agg, gate& entry, group_id id, Given&& row) {
    if (passes(agg.ranking(), entry, row)) [[unlikely]] {
      admit_apart(agg, entry, id, std::forward<Given>(row));
    }
  }

  template <class Batch>
  void add_batch(const Agg& agg, auto cells, const group_id* ids, Batch batch) {
    const held_t<Ranking> ranking = agg.ranking();
    if (come_in_runs(ids, batch.size())) return add_runs(agg, cells, ids, batch);
    // Without a lead, every row passes its gate. A few groups' rows are at hand to judge it.
    const bool is_judged = std::same_as<lead_t<Ranking, Row>, no_lead> &&
                           rows_.size() + shelves_.size() <= cached_groups;
    // Marks, not a list: a store whose address waits for a gate would hold up later loads.
    std::uint8_t marks[block_rows];
    unrolled(batch.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
      marks[i] = passes(ranking, cells(ids[i]), batch[i]) &&
                 !(is_judged && loses(agg, rows_of(agg, ids[i]), batch[i]));
    });
    hits found;
    filter<std::uint8_t>({marks}, 0, batch.size(), {1, 0}, batch.size(), found);
    const std::uint16_t* const passed = found.offsets;
    const std::size_t count = found.count;

    for (std::size_t n = 0; !is_shelved(agg) && n < count; ++n) {
      prefetch_object(rows_[ids[passed[n]]]);
    }
    const auto fetch = [&](std::size_t n) TOPN_INLINE_LAMBDA {
      const group_id id = ids[passed[n]];
      if (is_shelved(agg)) return shelves_.expect(id);
      const Rows& kept = rows_[id];
      prefetch(kept.data() + kept.size());
      if (stays_sorted(agg) || kept.size() == kept.capacity()) expect(id);
    };
    pipeline<fetch_lag>(count, fetch, [&](std::size_t n) TOPN_INLINE_LAMBDA {
      const std::size_t i = passed[n];
      gate& entry = cells(ids[i]);  // It may have risen since.
      if (passes(ranking, entry, batch[i])) admit(agg, entry, ids[i], batch[i]);
    });
  }

  void merge(const Agg& agg, gate& entry, group_id id, state_t<Agg, Row>&& later) {
    if (!is_shelved(agg) && rows_[id].empty()) {
      rows_[id] = std::move(later.rows);
      entry = later.entry;
    } else {
      for (Kept& row : later.rows) add(agg, entry, id, std::move(row));
    }
  }

  [[nodiscard]] auto state(const Agg& agg, const gate& /*entry*/, group_id id) const {
    const std::span<const Kept> kept = rows_of(agg, id);
    return state_of(agg, Rows(kept.begin(), kept.end()));
  }

  [[nodiscard]] auto take(const Agg& agg, gate& entry, group_id id) {
    if constexpr (is_light) {
      if (is_shelved(agg)) return state(agg, entry, id);
    }
    return state_of(agg, std::move(rows_[id]));
  }

  TOPN_INLINE void expect(group_id id) const noexcept {
    constexpr std::size_t most_bytes = 512;
    if (rows_.empty()) return shelves_.expect(id);
    prefetch_lines(rows_[id].data(), (std::min)(rows_[id].size() * sizeof(Kept), most_bytes));
  }

  void clear() noexcept {
    rows_.clear();
    shelves_.clear();
  }

 private:
  /// Heavier rows cost more to move aside.
  static constexpr std::size_t max_sorted = is_light ? insertion_limit : 5;
  /// If not, a group is also sorted when it reaches k rows, and the k-th then judges each that
  /// passes.
  static constexpr bool has_exact_gate = lead_t<Ranking, Row>::is_exact;
  /// A group is several cache lines, and the processor drops prefetches that come in too long a
  /// burst.
  static constexpr std::size_t fetch_lag = 16;
  /// One cache line of each of this many groups stays in the second-level cache.
  static constexpr std::size_t cached_groups = cached_bytes / 64;
  /// A group's room grows fourfold while it is small, since each step is an allocation.
  static constexpr std::size_t first_room = 4;
  static constexpr std::size_t small_room = 64;

  TOPN_INLINE static bool stays_sorted(const Agg& agg) noexcept { return agg.k() <= max_sorted; }
  TOPN_INLINE static bool is_shelved(const Agg& agg) noexcept {
    return is_light && stays_sorted(agg) && shelves<Kept>::suit(agg.k());
  }

  [[nodiscard]] TOPN_INLINE std::span<const Kept> rows_of(const Agg& agg, group_id id) const {
    return is_shelved(agg) ? shelves_.rows_of(id) : rows_[id];
  }

  TOPN_INLINE static bool passes(const Ranking& ranking, const gate& entry, const auto& row) {
    const auto& key = ranking.template key_of<Row>(row);
    return is_present(key) && lead_of<Ranking>(key).passes(entry);
  }

  /// A gate rises within a run, so a filter ahead of it would pass rows for nothing.
  template <class Batch>
  void add_runs(const Agg& agg, auto cells, const group_id* ids, Batch batch) {
    const held_t<Ranking> ranking = agg.ranking();
    unrolled(batch.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
      if (passes(ranking, cells(ids[i]), batch[i])) [[unlikely]] {
        admit_apart(agg, cells(ids[i]), ids[i], batch[i]);
      }
    });
  }

  template <class Given>
  TOPN_NOINLINE void admit_apart(const Agg& agg, gate& entry, group_id id, Given&& row) {
    admit(agg, entry, id, std::forward<Given>(row));
  }

  template <class Given>
  TOPN_INLINE void admit(const Agg& agg, gate& entry, group_id id, Given&& row) {
    if constexpr (is_light) {
      if (is_shelved(agg)) return insert(agg, entry, shelves_[id], row);
    }
    Rows& kept = rows_[id];
    if (stays_sorted(agg)) {
      if (kept.size() == kept.capacity()) {
        kept.reserve(kept.empty() ? (std::min)(agg.k(), first_room) : agg.k());
      }
      return insert(agg, entry, kept, std::forward<Given>(row));
    }
    if (!has_exact_gate && loses(agg, kept, row)) return;
    if (kept.size() == kept.capacity()) make_room(agg, entry, id);
    kept.push_back(reshape<Kept>(std::forward<Given>(row)));
    if (!has_exact_gate && kept.size() == agg.k()) cut(agg, entry, kept);
  }

  /// Whether there are k rows, and `row` does not beat the k-th.
  TOPN_INLINE static bool loses(const Agg& agg, const auto& kept, const auto& row) {
    const std::size_t k = agg.k();
    return kept.size() >= k && (k == 0 || !row_before<Row>(agg.ranking(), row, kept[k - 1]));
  }

  /// A light row is read where it lies, as a load from a fresh copy may have to wait.
  template <class Given>
  TOPN_INLINE static decltype(auto) as_kept(Given&& row) {
    if constexpr (is_light && std::same_as<std::remove_cvref_t<Given>, Kept>) {
      return std::as_const(row);
    } else {
      return reshape<Kept>(std::forward<Given>(row));
    }
  }

  template <class Given>
  TOPN_INLINE static void insert(const Agg& agg, gate& entry, auto&& kept, Given&& given) {
    if (loses(agg, kept, given)) return;
    const held_t<Ranking> ranking = agg.ranking();
    const std::size_t k = agg.k();
    decltype(auto) row = as_kept(std::forward<Given>(given));
    const std::size_t size = (std::min)(kept.size() + 1, k);
    if constexpr (is_light) {
      if (kept.size() < k) kept.push_back(row);
    } else if (kept.size() < k) {
      kept.push_back(std::move(row));
      row = std::move(kept.back());
    }
    Kept* const rows = std::addressof(kept[0]);
    put_in_place<Row>(ranking, rows, rows, size - 1, row);
    if (size == k) entry = gate_for<Row>(ranking, rows[k - 1], false);
  }

  TOPN_NOINLINE void make_room(const Agg& agg, gate& entry, group_id id) {
    Rows& kept = rows_[id];
    const std::size_t size = kept.size();
    // Half as many again as k, so that the cost of a sort is spread over many rows.
    const std::size_t most = agg.k() > size ? SIZE_MAX : agg.k() + agg.k() / 2 + 1;
    if (size >= most) return cut(agg, entry, kept);
    const std::size_t wanted = (std::max)(size * (size < small_room ? 4 : 2), first_room);
    kept.reserve(wanted > agg.k() ? agg.k() + agg.k() / 2 + 1 : wanted);
  }

  static void cut(const Agg& agg, gate& entry, Rows& kept) {
    keep_best(agg, kept);
    entry = gate_for<Row>(agg.ranking(), kept.back(), false);
  }

  TOPN_INLINE static auto state_of(const Agg& agg, Rows rows) {
    if (!stays_sorted(agg) && rows.size() > 1) keep_best(agg, rows);
    return agg.template state_of_sorted<Row>(std::move(rows));
  }

  /// Sorts rows that stand in order of arrival among their ties, and cuts them at k.
  static void keep_best(const Agg& agg, Rows& rows) {
    local_shortlist<> list;
    if constexpr (ranks_by_number<Ranking, Row>) {
      list.reserve(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        list[i] = {lead_of<Ranking>(agg.ranking().template key_of<Row>(rows[i])).rank(), i};
      }
      sort_by_rank(list.begin(), list.scratch(), rows.size(), agg.k());
      list.resize((std::min)(rows.size(), agg.k()));
    } else {
      list_best<Row>(agg.ranking(), std::span<const Kept>(rows), {agg.k()}, list);
    }
    if constexpr (is_light) {
      if (list.size() <= block_rows) {
        row_block<Kept> best;
        for (std::size_t i = 0; i < list.size(); ++i) best.put(i, rows[list[i].position]);
        const auto sorted = best.first(list.size());
        return rows.assign(sorted.begin(), sorted.end());
      }
    }
    Rows best;
    best.reserve(rows.capacity());
    for (const candidate& row : list) best.push_back(std::move(rows[row.position]));
    rows.swap(best);
  }

  large_vector<Rows> rows_;
  shelves<Kept> shelves_;  // In place of `rows_`, if they suit.
};

}  // namespace topn::detail::inline TOPN_TARGET
