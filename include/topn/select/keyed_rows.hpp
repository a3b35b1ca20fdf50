#pragma once

// The rows of a batch, seen through their keys: their leads, their order, and how to sort them.

#include <topn/select/lead.hpp>
#include <topn/select/search.hpp>
#include <topn/select/sort.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking, class Rows>
class keyed_rows {
 public:
  using Lead = lead_t<Ranking, Row>;
  static constexpr bool has_lead = !std::same_as<Lead, no_lead>;
  static constexpr bool is_text = ranks_by_text<Ranking, Row>;
  static constexpr bool may_lack_keys = optional_like<ranking_key_t<Ranking, Row>>;

  /// `earlier` is the row that `bar::earlier_row` stands for, if there is one.
  keyed_rows(const Ranking& ranking, const Rows& rows, const owned_t<Row>* earlier)
      : ranking_(ranking), rows_(rows), earlier_(earlier) {
    if constexpr (is_text) guess_prefix();
  }

  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  TOPN_INLINE decltype(auto) key_at(std::size_t i) const {
    return ranking_.template key_of<Row>(rows_[i]);
  }

  /// The lead of a present key. That of a text is taken after the prefix that the rows seem to
  /// share.
  TOPN_INLINE Lead lead_for(const auto& key) const noexcept {
    if constexpr (is_text) {
      return {prefix_.word_after(as_text(present(key)))};
    } else {
      return lead_of<Ranking>(key);
    }
  }

  /// Returns `f(key)` for the key of the bar's row.
  TOPN_INLINE auto with_key_of(const bar& lowest, const auto& f) const {
    if (lowest.at.position != bar::earlier_row) return f(key_at(lowest.at.position));
    return f(ranking_.template key_of<Row>(*earlier_));
  }

  TOPN_INLINE bool key_clears(const auto& key, const auto& bar_key, bool inclusive) const {
    return clears<Row>(ranking_, key, bar_key, inclusive);
  }

  /// Writes `number_for(key)` for `count` rows, which are `step` apart.
  template <class T>
  TOPN_INLINE void gather(T* out, std::size_t from, std::size_t step, std::size_t count, T absent,
                          const auto& number_for) const {
    // Copies, which no store to `out` can change, so that they stay in registers.
    const held_t<Ranking> ranking = ranking_;
    const Rows rows = rows_;
    for_each_in_streams(count, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const auto& key = ranking.template key_of<Row>(rows[from + i * step]);
      out[i] = is_present(key) ? number_for(key) : absent;
    });
  }

  [[nodiscard]] candidate at(std::size_t i) const { return {lead_for(key_at(i)).rank(), i}; }

  [[nodiscard]] bool beats(std::size_t i, std::size_t j) const {
    return key_before<Row>(ranking_, key_at(i), key_at(j));
  }

  [[nodiscard]] bool tied(const candidate& a, const candidate& b) const {
    return a.rank == b.rank && (Lead::is_exact || !beats(a.position, b.position));
  }

  std::size_t sort(shortlist& list, limit keep) const {
    const std::size_t wanted = keep.reach(list.size());
    if constexpr (Lead::is_exact) {
      return sort_by_rank(list.begin(), list.scratch(), list.size(), wanted);
    } else {
      return sort_from(prefix_.size(), list, list.scratch(), wanted, keep.keeps_ties());
    }
  }

 private:
  /// Fewer texts than this are sorted by comparing them.
  static constexpr std::size_t min_radix_text = 12;
  /// How many rows are asked for their common prefix.
  static constexpr std::size_t prefix_probes = 8;

  void guess_prefix() {
    const std::size_t step = size() / prefix_probes;
    for (std::size_t i = 0; step > 1 && i < size(); i += step) {
      const auto& key = key_at(i);
      if (is_present(key) && !prefix_.share_with(as_text(present(key)))) return;
    }
  }

  /// Sorts by rank, then each run of equal ranks by the rest of its keys. Text is ranked by the
  /// word at `offset`, and a long run of it by the next word in turn.
  std::size_t sort_from(std::size_t offset, std::span<candidate> items, candidate* scratch,
                        std::size_t wanted, bool with_ties) const {
    const std::size_t sorted =
        has_lead ? sort_by_rank(items.data(), scratch, items.size(), wanted) : items.size();
    std::size_t done = 0;
    while (done < (std::min)(sorted, wanted)) {
      const std::uint64_t rank = items[done].rank;
      std::size_t count = 1;
      while (done + count < sorted && items[done + count].rank == rank) ++count;
      const std::span<candidate> run = items.subspan(done, count);
      if (count >= min_radix_text && rank_by_word(run, offset + 8)) {
        count = sort_from(offset + 8, run, scratch, wanted - done, with_ties);
        for (candidate& item : run) item.rank = rank;
      } else if (count > 1) {
        count = sort_by(run, scratch, with_ties ? count : wanted - done,
                        [this](const candidate& a, const candidate& b) {
                          return beats(a.position, b.position);
                        });
      }
      done += count;
      if (count < run.size()) break;
    }
    return done;
  }

  /// False, with nothing changed, if the keys are not text or have no word at `offset` to go by.
  [[nodiscard]] bool rank_by_word([[maybe_unused]] std::span<candidate> run,
                                  [[maybe_unused]] std::size_t offset) const {
    if constexpr (is_text) {
      // Texts that lack the prefix have the outermost ranks, and may differ anywhere.
      if (run[0].rank == 0 || run[0].rank == UINT64_MAX || offset >= wordwise_bytes ||
          as_text(present(key_at(run[0].position))).size() < offset) {
        return false;
      }
      for (candidate& item : run) {
        item.rank =
            ordinal<Ranking::best>(text_word(as_text(present(key_at(item.position))), offset));
      }
    }
    return is_text;
  }

  const Ranking& ranking_;
  Rows rows_;
  const owned_t<Row>* earlier_;
  common_prefix prefix_;
};

}  // namespace topn::detail::inline TOPN_TARGET
