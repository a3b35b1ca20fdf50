#pragma once

// The scanner (search.hpp) for keys of any type, under any comparator.
//
// A window of rows at a time is boiled down to an array of numbers, for the vector kernels to work
// on: the rows' leads, or a byte for each row that marks whether it may clear the bar.

#include <topn/select/filter.hpp>
#include <topn/select/keyed_rows.hpp>
#include <topn/select/sample.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking, class Rows>
class key_scanner : public keyed_rows<Row, Ranking, Rows> {
  using Base = keyed_rows<Row, Ranking, Rows>;
  using Lead = Base::Lead;
  using Number = Lead::number;
  static constexpr bool has_lead = !std::same_as<Lead, no_lead>;

 public:
  using Base::size;

  /// Less than for numbers, as each candidate may cost several comparisons.
  static constexpr std::size_t slack = has_lead ? 64 : 24;

  /// `earlier` is the row that `bar::earlier_row` stands for.
  key_scanner(const Ranking& ranking, const Rows& rows, const owned_t<Row>* earlier)
      : Base(ranking, rows), earlier_(earlier) {}

  TOPN_NOINLINE std::size_t collect(shortlist& list, std::size_t from, std::size_t room,
                                    const bar& lowest) {
    if (uses_marks() && from == 0) window_end_ = 0;  // A new pass may have a lower bar.
    if (lowest.is_open()) return collect_all(list, from, room);
    hits found;
    while (from < size()) {
      from = filter_window(from, lowest, room, found);
      for (std::size_t hit = 0; hit < found.count; ++hit) {
        const std::size_t i = window_first_ + found.position(hit);
        const auto& key = this->key_at(i);
        if (!is_present(key)) continue;
        const std::uint64_t rank = this->lead_for(key).rank();
        if (rank == lowest.at.rank ? !clears_tie(key, lowest) : rank < lowest.at.rank) continue;
        list.push_back({rank, i});
        if (--room == 0) return i + 1;
      }
    }
    return from;
  }

  bar estimate(shortlist& list, std::size_t k, bool cautious) {
    if (k > size() / 3 || size() <= 2 * k + slack) return {};
    if constexpr (sizeof(Number) > 1) {
      if (const bar found = cautious ? bar{} : bar_of_leads(list, k); !found.is_open())
        return found;
      if constexpr (Lead::is_exact) return {};
    }
    return bar_of_winners(list, k, cautious);
  }

 private:
  /// How many leads, or marks, the window holds. Streams that lie pages apart are read faster.
  static constexpr std::size_t max_leads = 2048, max_marks = 8192;
  /// Beyond this many rows of a sample for each of k, it is cheaper to let the bar rise.
  static constexpr std::size_t sample_per_rank = 32;

  /// Marks are filtered faster. But leads may be at hand from the sample, and those of texts take
  /// so long to find that it makes no difference.
  [[nodiscard]] bool uses_marks() const {
    return sizeof(Number) == 1 || (!Base::is_text && size() > max_leads);
  }

  std::size_t collect_all(shortlist& list, std::size_t from, std::size_t room) const {
    for (; from < size() && room != 0; ++from) {
      const auto& key = this->key_at(from);
      if (!is_present(key)) continue;
      list.push_back({this->lead_for(key).rank(), from});
      --room;
    }
    return from;
  }

  /// Returns `f(key)` for the key of the bar's row.
  TOPN_INLINE auto with_key_of(const bar& lowest, const auto& f) const {
    if (lowest.at.position != bar::earlier_row) return f(this->key_at(lowest.at.position));
    return f(this->ranking().template key_of<Row>(*earlier_));
  }

  /// Whether a key clears the bar, given that their leads tie.
  TOPN_INLINE bool clears_tie(const auto& key, const bar& lowest) const {
    if constexpr (!Lead::is_exact) {
      if (lowest.at.position != bar::any_row) {
        return with_key_of(lowest, [&](const auto& bar_key) {
          return clears<Row>(this->ranking(), key, bar_key, lowest.inclusive);
        });
      }
    }
    return lowest.inclusive;
  }

  /// `filter` for the window that holds the row `from`. Hits count from the window's first row.
  std::size_t filter_window(std::size_t from, const bar& lowest, std::size_t wanted, hits& found) {
    if (from < window_first_ || from >= window_end_) {
      window_first_ = from;
      window_end_ = (std::min)(size(), from + (uses_marks() ? max_marks : max_leads));
      uses_marks() ? gather_marks(lowest) : gather_leads(from, 1, window_end_ - from);
    }
    const std::size_t next = from - window_first_, count = window_end_ - window_first_;
    if (uses_marks()) {
      return window_first_ + filter<std::uint8_t>({window_}, next, count, {1, 0}, wanted, found);
    }
    const gate entry = Lead::above(lowest.at.rank, lowest.inclusive);
    return window_first_ + filter<bits_t<Number>>({window_}, next, count, entry, wanted, found);
  }

  /// Writes `number_for(key)` for `count` rows, which are `step` apart.
  template <class T>
  TOPN_INLINE void gather(T* out, std::size_t from, std::size_t step, std::size_t count, T absent,
                          const auto& number_for) const {
    // Copies, which no store to the window can change, so that they stay in registers.
    const held_t<Ranking> ranking = this->ranking();
    const Rows rows = this->batch();
    for_each_in_streams(count, [&](std::size_t i) TOPN_INLINE_LAMBDA {
      const auto& key = ranking.template key_of<Row>(rows[from + i * step]);
      out[i] = is_present(key) ? number_for(key) : absent;
    });
  }

  TOPN_NOINLINE void gather_leads(std::size_t from, std::size_t step, std::size_t count) {
    gather(window_, from, step, count, worst_number<Lead::best, Number>,
           [this](const auto& key) TOPN_INLINE_LAMBDA { return this->lead_for(key).value; });
  }

  /// Marks that were made for one bar still serve when it has risen.
  void gather_marks([[maybe_unused]] const bar& lowest) {
    const auto mark = [this](const auto may_clear) {
      gather(reinterpret_cast<std::uint8_t*>(window_), window_first_, 1,
             window_end_ - window_first_, std::uint8_t{0}, may_clear);
    };
    if constexpr (!has_lead) {
      with_key_of(lowest, [&, inclusive = lowest.inclusive]<class Key>(const Key& bar_key) {
        const held_t<Key> held = bar_key;
        mark([&](const auto& key)
                 TOPN_INLINE_LAMBDA { return clears<Row>(this->ranking(), key, held, inclusive); });
      });
    } else if constexpr (!Base::is_text) {
      mark([entry = Lead::above(lowest.at.rank, lowest.inclusive)](const auto& key)
               TOPN_INLINE_LAMBDA { return lead_of<Ranking>(key).passes(entry); });
    }
  }

  /// A bar from the leads of evenly spaced rows. It is open if too many of them tie.
  bar bar_of_leads(shortlist& list, std::size_t k) {
    const std::size_t most = (std::min)(sample_per_rank * k, max_leads);
    // An odd step is out of step with data whose period is a power of two.
    const std::size_t step = size() <= max_leads ? 1 : ((size() - 1) / most + 1) | 1;
    const std::size_t count = (size() - 1) / step + 1,
                      rank = (std::min)(k, likely_rank(k, step, 1));
    gather_leads(0, step, count);
    window_first_ = 0;
    window_end_ = step == 1 ? count : 0;
    const bar found = sampled_bar<Lead::best, Number>({window_}, count, list, rank, true);
    if (Lead::is_exact || found.is_open()) return found;
    // With this many ties, a bar has to tell them apart.
    const std::size_t crowd = 4 * rank + slack / step;
    hits tied;
    filter<bits_t<Number>>({window_}, 0, count, Lead::above(found.at.rank, true), crowd, tied);
    if (tied.count >= crowd || found.at.rank == 0) return {};
    return {{found.at.rank - 1, bar::any_row}, false};
  }

  /// Evenly spaced rows are dealt into groups, and the bar is the winner of one of them.
  bar bar_of_winners(shortlist& list, std::size_t k, bool cautious) const {
    // With this many groups for each row above the bar, few of those rows hide each other.
    constexpr std::size_t groups_per_rank = 3;
    // From this k on, a sample leaves not many more than k candidates.
    constexpr std::size_t large_k = 128;
    const std::size_t balanced = rough_root(size() / (cautious ? k : (std::min)(k, large_k)) / 4);
    const std::size_t step = (std::max)(balanced, size() / k / sample_per_rank) | 1;
    const std::size_t rank = cautious ? k : (std::min)(k, likely_rank(k, step, 1));
    const std::size_t groups = (std::min)(groups_per_rank * rank, 2 * k + slack);
    list.resize(0);
    list.reserve(groups);
    for (std::size_t i = 0, group = 0; i < size(); i += step) {
      if (Base::may_lack_keys && !is_present(this->key_at(i))) continue;
      if (list.size() < groups) {
        list.push_back({0, i});
        continue;
      }
      std::size_t& best = list[group].position;
      group = group + 1 < groups ? group + 1 : 0;
      best += (i - best) & (0 - std::size_t{this->beats(i, best)});  // A branch would mispredict.
    }
    for (candidate& winner : list) winner = this->at(winner.position);
    if (!settle(*this, list, {rank})) return {};
    return {list[rank - 1], true};
  }

  const owned_t<Row>* earlier_;
  /// The rows that the window stands for.
  std::size_t window_first_ = 0;
  std::size_t window_end_ = 0;
  alignas(64) Number window_[(std::max)(max_leads, max_marks / sizeof(Number))];
};

}  // namespace topn::detail::inline TOPN_TARGET
