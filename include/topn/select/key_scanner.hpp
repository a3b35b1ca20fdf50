#pragma once

// The scanner (search.hpp) for keys of any type, under any comparator.

#include <topn/select/lead.hpp>
#include <topn/select/search.hpp>
#include <topn/select/sort.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking, class Rows>
class key_scanner {
  using Lead = lead_t<Ranking, Row>;

 public:
  /// Less than for numbers, as each candidate costs several comparisons.
  static constexpr std::size_t slack = std::same_as<Lead, no_lead> ? 8 : 24;

  /// `earlier` is the row that `bar::earlier_row` stands for.
  key_scanner(const Ranking& ranking, const Rows& rows, const owned_t<Row>* earlier)
      : ranking_(ranking), rows_(rows), earlier_(earlier) {}

  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  std::size_t collect(shortlist& list, std::size_t from, std::size_t room,
                      const bar& lowest) const {
    if (lowest.at.position == bar::earlier_row) {
      return collect_above(ranking_.template key_of<Row>(*earlier_), list, from, room, lowest);
    }
    if (!lowest.is_open()) {
      return collect_above(key_at(lowest.at.position), list, from, room, lowest);
    }
    for (; from < size() && room != 0; from += step_) {
      const auto& key = key_at(from);
      if (!is_present(key)) continue;
      list.push_back({lead_of<Ranking>(key).rank(), from});
      --room;
    }
    return from;
  }

  std::size_t sort(shortlist& list, std::size_t wanted) const {
    return sort_from(0, list.begin(), list.scratch(), list.size(), wanted);
  }

  [[nodiscard]] bool tied(const candidate& a, const candidate& b) const {
    return a.rank == b.rank && !before(a, b);
  }

  /// The bar is found by the same search, over evenly spaced rows.
  bar estimate(shortlist& list, std::size_t k, bool cautious) const {
    if (k > size() / 3) return {};
    key_scanner sample = *this;
    // An odd step is out of step with data whose period is a power of two.
    sample.step_ = rough_root(size() / (std::min)(k, large_k)) | 1;
    if (cautious) sample.step_ = (std::min)(sample.step_, rough_root(size() / k) | 1);
    const std::size_t rank = cautious ? k : (std::min)(k, likely_rank(k, sample.step_, 1));
    bar open;
    list.resize(0);
    list_above(sample, list, {rank}, open, false);
    if (!settle(sample, list, {rank})) return {};
    return {list[rank - 1], true};
  }

  /// Finding out would take as many comparisons as it saves.
  static bool starts_sorted(std::size_t /*k*/) noexcept { return false; }

  /// In random order the list fills up about ln(size / k) times, which for a small k costs less
  /// than a sample does.
  static bool samples_first(std::size_t k) noexcept { return k >= large_k; }

 private:
  /// From here on, a sample leaves not many more than k candidates.
  static constexpr std::size_t large_k = 32;
  /// Wide rows are asked for this far ahead, as a core runs too few of them at once to fill its
  /// queue of loads.
  static constexpr std::size_t rows_ahead = 32;
  /// Fewer texts than this are sorted by comparing them.
  static constexpr std::size_t min_radix_text = 12;

  TOPN_INLINE decltype(auto) key_at(std::size_t i) const {
    return ranking_.template key_of<Row>(rows_[i]);
  }

  [[nodiscard]] bool before(const candidate& a, const candidate& b) const {
    return key_before<Row>(ranking_, key_at(a.position), key_at(b.position));
  }

  /// Sorts by rank, then each run of equal ranks by the rest of its keys. Text is ranked by the
  /// word at `offset`, and a long run of it by the next word in turn.
  std::size_t sort_from(std::size_t offset, candidate* items, candidate* scratch, std::size_t size,
                        std::size_t wanted) const {
    const std::size_t sorted = sort_by_rank(items, scratch, size, wanted);
    if constexpr (Lead::is_exact) return sorted;
    std::size_t done = 0;
    while (done < (std::min)(sorted, wanted)) {
      const std::uint64_t rank = items[done].rank;
      std::size_t count = 1;
      while (done + count < sorted && items[done + count].rank == rank) ++count;
      const std::span<candidate> run(items + done, count);
      if (count >= min_radix_text && rank_by_word(run, offset + 8)) {
        count = sort_from(offset + 8, run.data(), scratch, count, wanted - done);
        for (candidate& item : run) item.rank = rank;
      } else if (count > 1) {
        merge_sort(run.data(), scratch, count,
                   [this](const candidate& a, const candidate& b) { return before(a, b); });
      }
      done += count;
    }
    return done;
  }

  /// False, with nothing changed, if the keys are not text or have no word at `offset` to go by.
  [[nodiscard]] bool rank_by_word([[maybe_unused]] std::span<candidate> run,
                                  [[maybe_unused]] std::size_t offset) const {
    if constexpr (ranks_by_text<Ranking, Row>) {
      if (offset >= wordwise_bytes || as_text(present(key_at(run[0].position))).size() < offset) {
        return false;
      }
      for (candidate& item : run) {
        item.rank =
            ordinal<Ranking::best>(text_word(as_text(present(key_at(item.position))), offset));
      }
    }
    return ranks_by_text<Ranking, Row>;
  }

  template <class Key>
  TOPN_NOINLINE std::size_t collect_above(const Key& bar_key, shortlist& list, std::size_t from,
                                          std::size_t room, const bar& lowest) const {
    // Copies, which no store to the list can change, so that they stay in registers.
    const std::uint64_t bar_rank = lowest.at.rank;
    const bool inclusive = lowest.inclusive;
    const gate entry = Lead::above(bar_rank, inclusive);
    const Rows rows = rows_;
    const std::conditional_t<std::is_trivially_copyable_v<Ranking> && sizeof(Ranking) <= 64,
                             Ranking, const Ranking&>
        ranking = ranking_;
    for (const std::size_t end = rows.size(), step = step_; from < end; from += step) {
      const auto& key = ranking.template key_of<Row>(rows[from]);
      if constexpr (is_contiguous_batch<Rows> && sizeof rows[0] > 16) {
        prefetch_ahead(&rows[from], rows_ahead * sizeof rows[0]);
      }
      if (!is_present(key)) continue;
      const Lead first = lead_of<Ranking>(key);
      if constexpr (!std::same_as<Lead, no_lead>) {
        if (!entry.passes(first.value)) [[likely]] {
          continue;
        }
      }
      if (first.rank() <= bar_rank && !clears<Row>(ranking, key, bar_key, inclusive)) continue;
      list.push_back({first.rank(), from});
      if (--room == 0) return from + step;
    }
    return from;
  }

  const Ranking& ranking_;
  Rows rows_;
  const owned_t<Row>* earlier_;
  std::size_t step_ = 1;
};

}  // namespace topn::detail::inline TOPN_TARGET
