#pragma once

// Plain `top` and `bottom` for many groups. Most rows lose, and find that out from the gate in
// their cell, without a visit to their group's rows. Those that pass are only appended; a group is
// sorted and cut back to k when it has run out of room, and its gate then rises.

#include <topn/core/column.hpp>
#include <topn/select/best_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Agg>
class top_column {
  using Ranking = typename Agg::ranking_type;
  using Kept = owned_t<Row>;
  using Rows = std::vector<Kept>;

 public:
  using cell = gate;

  static gate start(const Agg& /*agg*/) noexcept { return {}; }

  /// Each of its first rows is kept, and so costs as much as a new group.
  static std::size_t start_cost(const Agg& agg) noexcept {
    return usual_start_cost * ((std::min<std::size_t>)(agg.k(), 1 << 16) + 1);
  }

  void grow(const Agg& agg, std::size_t groups) {
    agg.k() > 1 ? rows_.resize(groups) : winners_.resize(groups);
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
    std::uint32_t passed[block_rows];
    std::uint32_t* end = passed;
    const auto filter = [&](auto note) TOPN_INLINE_LAMBDA {
      unrolled(batch.size(), [&](std::size_t i) TOPN_INLINE_LAMBDA {
        note(static_cast<std::uint32_t>(i), passes(ranking, cells(ids[i]), batch[i]));
      });
    };
    if (passes_are_rare_) {
      filter([&](std::uint32_t i, bool pass) {
        if (pass) [[unlikely]] {
          *end++ = i;
        }
      });
    } else {
      filter([&](std::uint32_t i, bool pass) {
        *end = i;
        end += pass;
      });
    }
    const auto count = static_cast<std::size_t>(end - passed);
    passes_are_rare_ = count * rare_pass_ratio < batch.size();

    const std::span rows(passed, count);
    if (agg.k() > 1) {
      for (const std::uint32_t i : rows) prefetch_object(rows_[ids[i]]);
      for (const std::uint32_t i : rows) {
        const Rows& kept = rows_[ids[i]];
        prefetch(kept.data() + kept.size());
        if (kept.size() == kept.capacity() && (i == 0 || ids[i] != ids[i - 1])) expect(ids[i]);
      }
    } else {
      for (const std::uint32_t i : rows) prefetch_object(winners_[ids[i]]);
    }
    for (const std::uint32_t i : rows) {
      gate& entry = cells(ids[i]);  // It may have risen since.
      if (passes(ranking, entry, batch[i])) admit(agg, entry, ids[i], batch[i]);
    }
  }

  void merge(const Agg& agg, gate& entry, group_id id, state_t<Agg, Row>&& later) {
    if (agg.k() > 1 && rows_[id].empty()) {
      rows_[id] = std::move(later.rows);
      entry = later.entry;
    } else {
      for (Kept& row : later.rows) add(agg, entry, id, std::move(row));
    }
  }

  [[nodiscard]] auto state(const Agg& agg, const gate& /*entry*/, group_id id) const {
    return agg.k() > 1 ? state_of(agg, Rows(rows_[id])) : state_of(agg, winners_[id]);
  }

  [[nodiscard]] auto take(const Agg& agg, gate& /*entry*/, group_id id) {
    return agg.k() > 1 ? state_of(agg, std::move(rows_[id]))
                       : state_of(agg, std::move(winners_[id]));
  }

  void expect(group_id id) const noexcept {
    if (rows_.empty()) return;
    constexpr std::size_t line = 64, most = 8 * line;
    const std::size_t bytes = (std::min)(rows_[id].size() * sizeof(Kept) + line - 1, most);
    for (std::size_t at = 0; at < bytes; at += line) prefetch_ahead(rows_[id].data(), at);
  }

  void clear() noexcept {
    rows_.clear();
    winners_.clear();
  }

 private:
  /// Below one pass in this many rows, a branch is cheaper than a store for every row.
  static constexpr std::size_t rare_pass_ratio = 32;
  /// A group's room grows fourfold while it is small, since each step is an allocation.
  static constexpr std::size_t first_room = 4;
  static constexpr std::size_t small_room = 64;

  TOPN_INLINE static bool passes(const Ranking& ranking, const gate& entry, const auto& row) {
    const auto& key = ranking.template key_of<Row>(row);
    return is_present(key) && entry.passes(lead_of<Ranking>(key).value);
  }

  TOPN_INLINE static auto lead_of_row(const Agg& agg, const Kept& row) {
    return lead_of<Ranking>(agg.ranking().template key_of<Row>(row));
  }

  template <class Given>
  TOPN_NOINLINE void admit_apart(const Agg& agg, gate& entry, group_id id, Given&& row) {
    admit(agg, entry, id, std::forward<Given>(row));
  }

  template <class Given>
  TOPN_INLINE void admit(const Agg& agg, gate& entry, group_id id, Given&& row) {
    if (agg.k() > 1) {
      Rows& kept = rows_[id];
      if (kept.size() == kept.capacity()) make_room(agg, entry, id);
      kept.push_back(reshape<Kept>(std::forward<Given>(row)));
    } else if (std::optional<Kept>& winner = winners_[id];
               agg.k() == 1 && (!winner || row_before<Row>(agg.ranking(), row, *winner))) {
      raise_gate(agg, entry, winner.emplace(reshape<Kept>(std::forward<Given>(row))));
    }
  }

  TOPN_NOINLINE void make_room(const Agg& agg, gate& entry, group_id id) {
    Rows& kept = rows_[id];
    const std::size_t size = kept.size();
    // Half as many again as k, so that the cost of a sort is spread over many rows.
    const std::size_t most = agg.k() > size ? SIZE_MAX : agg.k() + agg.k() / 2 + 1;
    if (size >= most) {
      keep_best(agg, kept);
      return raise_gate(agg, entry, kept.back());
    }
    const std::size_t wanted = (std::max)(size * (size < small_room ? 4 : 2), first_room);
    kept.reserve(wanted > agg.k() ? agg.k() + agg.k() / 2 + 1 : wanted);
  }

  TOPN_INLINE static void raise_gate(const Agg& agg, gate& entry, const Kept& worst) {
    const auto bar = lead_of_row(agg, worst);
    entry = bar.above(bar.rank(), false);
  }

  TOPN_INLINE static auto state_of(const Agg& agg, Rows rows) {
    if (rows.size() > 1) keep_best(agg, rows);
    return agg.template state_of_sorted<Row>(std::move(rows));
  }

  TOPN_INLINE static auto state_of(const Agg& agg, std::optional<Kept> winner) {
    Rows rows;
    rows.reserve(winner.has_value());
    if (winner) rows.push_back(std::move(*winner));
    return state_of(agg, std::move(rows));
  }

  /// Sorts rows that stand in order of arrival among their ties, and cuts them at k.
  static void keep_best(const Agg& agg, Rows& rows) {
    local_shortlist<> list;
    if constexpr (ranks_by_number<Ranking, Row>) {
      list.reserve(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) list[i] = {lead_of_row(agg, rows[i]).rank(), i};
      sort_by_rank(list.begin(), list.scratch(), rows.size(), agg.k());
      list.resize((std::min)(rows.size(), agg.k()));
    } else {
      list_best<Row>(agg.ranking(), std::span<const Kept>(rows), {agg.k()}, list);
    }
    if constexpr (light_row<Kept>) {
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
  large_vector<std::optional<Kept>> winners_;  // In place of `rows_` if k is at most 1.
  bool passes_are_rare_ = false;
};

}  // namespace topn::detail::inline TOPN_TARGET
