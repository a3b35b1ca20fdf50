#pragma once

// The scanner (search.hpp) for keys of any type, under any comparator.

#include <topn/select/lead.hpp>
#include <topn/select/search.hpp>
#include <topn/select/sort.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking, class Rows>
class key_scanner {
  using Lead = lead_t<Ranking, Row>;

 public:
  /// Less than for numbers, as each candidate costs several comparisons.
  static constexpr std::size_t slack = 8;

  /// `earlier` is the row that `bar::earlier_row` stands for.
  key_scanner(const Ranking& ranking, const Rows& rows, const owned_t<Row>* earlier)
      : ranking_(ranking), rows_(rows), earlier_(earlier) {}

  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  std::size_t collect(shortlist& list, std::size_t from, std::size_t room, bar lowest) const {
    if (lowest.at.position == bar::earlier_row) {
      return collect_above(ranking_.template key_of<Row>(*earlier_), list, from, room, lowest);
    }
    if (!lowest.is_open())
      return collect_above(key_at(lowest.at.position), list, from, room, lowest);
    for (; from < size() && room != 0; from += step_) {
      const auto& key = key_at(from);
      if (!is_present(key)) continue;
      list.push_back({lead_of<Ranking>(key).rank(), from});
      --room;
    }
    return from;
  }

  /// Sorts by the leads, then each run of equal leads by comparing keys.
  std::size_t sort(shortlist& list, std::size_t wanted) const {
    const std::size_t sorted = sort_by_rank(list.begin(), list.scratch(), list.size(), wanted);
    if constexpr (Lead::is_exact) return sorted;
    std::size_t done = 0;
    while (done < (std::min)(sorted, wanted)) {
      std::size_t end = done + 1;
      while (end < sorted && list[end].rank == list[done].rank) ++end;
      if (end - done > 1) {
        merge_sort(&list[done], list.scratch(), end - done,
                   [this](const candidate& a, const candidate& b) { return before(a, b); });
      }
      done = end;
    }
    return done;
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
    if (search_above(sample, list, {rank}, {}) != outcome::full) return {};
    return {list[rank - 1], true};
  }

  /// In random order the list fills up about ln(size / k) times, which for a small k costs less
  /// than a sample does.
  [[nodiscard]] std::size_t patience(std::size_t k, bool has_bar) const {
    if (k >= large_k) return has_bar ? 1 : 0;
    return static_cast<std::size_t>(width_of(size() / k)) + 1;
  }

 private:
  /// From here on, a sample leaves not many more than k candidates.
  static constexpr std::size_t large_k = 32;

  TOPN_INLINE decltype(auto) key_at(std::size_t i) const {
    return ranking_.template key_of<Row>(rows_[i]);
  }

  [[nodiscard]] bool before(const candidate& a, const candidate& b) const {
    return ranking_.template before<Row>(key_at(a.position), key_at(b.position));
  }

  template <class Key>
  std::size_t collect_above(const Key& bar_key, shortlist& list, std::size_t from, std::size_t room,
                            bar lowest) const {
    const gate entry = Lead::above(lowest.at.rank, lowest.inclusive);
    const Rows rows = rows_;
    for (const std::size_t end = rows.size(), step = step_; from < end; from += step) {
      const auto& key = ranking_.template key_of<Row>(rows[from]);
      if (!is_present(key)) continue;
      const Lead first = lead_of<Ranking>(key);
      if constexpr (!std::same_as<Lead, no_lead>) {
        if (!entry.passes(first.value)) [[likely]]
          continue;
      }
      if (first.rank() <= lowest.at.rank && !clears<Row>(ranking_, key, bar_key, lowest.inclusive))
        continue;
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
