#pragma once

// The scanner (search.hpp) for keys of any type, under any comparator.

#include <topn/select/key_window.hpp>
#include <topn/select/sample.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Ranking, class Rows>
class key_scanner : public keyed_rows<Row, Ranking, Rows> {
  using Base = keyed_rows<Row, Ranking, Rows>;
  using Lead = Base::Lead;
  using Number = Lead::number;

 public:
  using Base::Base;
  using Base::size;

  /// Less than for numbers, as each candidate may cost several comparisons.
  static constexpr std::size_t slack = Base::has_lead ? 64 : 24;

  TOPN_NOINLINE std::size_t collect(shortlist& list, std::size_t from, std::size_t room,
                                    const bar& lowest) {
    if (from == 0) window_.start_pass();
    if (lowest.is_open()) return collect_all(list, from, room);
    hits found;
    while (from < size()) {
      // Unless the lead is exact, any number of hits may lose their tie.
      from = window_.filter_rows(from, lowest, Lead::is_exact ? room : max_hits, found);
      for (std::size_t hit = 0; hit < found.count; ++hit) {
        const std::size_t i = found.position(hit);
        const auto& key = this->key_at(i);
        if (!is_present(key)) continue;
        const std::uint64_t rank = window_.lead_at(i, key).rank();
        if (rank == lowest.at.rank ? !clears_tie(key, lowest) : rank < lowest.at.rank) continue;
        list.push_back({rank, i});
        if (--room == 0) return i + 1;
      }
    }
    return from;
  }

  /// In a short batch, a test of each lead is faster than `collect`.
  [[nodiscard]] bool none_clears(std::size_t from, std::size_t count, const bar& lowest) const {
    if (!Lead::is_exact || count > max_marks) return false;
    const gate entry = Lead::above(lowest.at.rank, lowest.inclusive);
    const auto passes = [&](std::size_t i) TOPN_INLINE_LAMBDA {
      return this->lead_for(this->key_at(i)).passes(entry);
    };
    // Rising input that repeats a number fails at its last row.
    if (passes(from + count - 1)) return false;
    TOPN_UNROLL_BY_4
    for (std::size_t i = from; i < from + count; ++i) {
      if (passes(i)) return false;
    }
    return true;
  }

  bar estimate(shortlist& list, std::size_t k, bool cautious) {
    if (k > size() / 3 || size() <= 2 * k + slack) return {};
    if constexpr (sizeof(Number) > 1) {
      const bar found = cautious ? bar{} : bar_of_leads(list, k);
      if (Lead::is_exact || !found.is_open()) return found;
    }
    if constexpr (sizeof(Number) == 1 || !Lead::is_exact) {
      window_.distrust_leads();
      return bar_of_winners(list, k, cautious);
    }
    return {};
  }

 private:
  /// Beyond this many rows of a sample for each of k, it is cheaper to let the bar rise.
  static constexpr std::size_t sample_per_rank = 32;

  std::size_t collect_all(shortlist& list, std::size_t from, std::size_t room) const {
    for (; from < size() && room != 0; ++from) {
      const auto& key = this->key_at(from);
      if (!is_present(key)) continue;
      list.push_back({this->lead_for(key).rank(), from});
      --room;
    }
    return from;
  }

  /// Whether a key clears the bar, given that their leads tie.
  TOPN_INLINE bool clears_tie(const auto& key, const bar& lowest) const {
    if constexpr (!Lead::is_exact) {
      if (lowest.at.position != bar::any_row) {
        return this->with_key_of(lowest, [&](const auto& bar_key) {
          return this->key_clears(key, bar_key, lowest.inclusive);
        });
      }
    }
    return lowest.inclusive;
  }

  /// A bar from the leads of evenly spaced rows. It is open if too many of them tie.
  bar bar_of_leads(shortlist& list, std::size_t k) {
    const std::size_t most = (std::min)(sample_per_rank * k, max_leads);
    // An odd step is out of step with data whose period is a power of two.
    const std::size_t step = size() <= max_leads ? 1 : ((size() - 1) / most + 1) | 1;
    const std::size_t count = (size() - 1) / step + 1;
    const std::size_t rank = (std::min)(k, likely_rank(k, step, 1));
    const number_array<Number> leads = window_.sample(step, count);
    const bar found = sampled_bar<Lead::best>(leads, count, list, rank, true);
    if (Lead::is_exact || found.is_open()) return found;
    // With this many ties, a bar has to tell them apart.
    const std::size_t crowd = 4 * rank + slack / step;
    hits tied;
    filter<bits_t<Number>>({leads.data}, 0, count, Lead::above(found.at.rank, true), crowd, tied);
    if (tied.count >= crowd || found.at.rank == 0) return {};
    // Rows with equal leads may differ, so those that reach the bar must not count as its ties.
    return {{found.at.rank - 1, bar::any_row}, false};
  }

  /// Evenly spaced rows are dealt into groups, and the bar is the winner of one of them.
  bar bar_of_winners(shortlist& list, std::size_t k, bool cautious) const {
    // With this many groups for each row above the bar, few of those rows hide each other.
    constexpr std::size_t groups_per_rank = 3;
    // Listing and sorting a candidate takes as long as this many rows of the sample.
    constexpr std::size_t candidate_cost = 4;
    const std::size_t balanced =
        rough_root(size() / (cautious ? k : (std::min)(k, steady_k)) / candidate_cost);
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

  key_window<Base> window_{*this};
};

}  // namespace topn::detail::inline TOPN_TARGET
