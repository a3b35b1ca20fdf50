#include "everyday.hpp"

#include <topn/topn.hpp>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace bench {
namespace {

template <class Key, template <class...> class Map = std::unordered_map>
auto shares_by(const day& d, auto key) {
  Map<Key, long long> totals;
  for (const trade& row : d.trades) totals[std::invoke(key, row)] += row.shares;
  return totals;
}

template <class Key>
void compare_key(const std::string& name, auto key) {
  compare(
      "group_by " + name,
      [=](const day& d) {
        return topn::aggregate(d.trades, topn::group_by(key, topn::sum(&trade::shares)));
      },
      [=](const day& d) { return shares_by<Key>(d, key); });
}

}  // namespace

void compare_groups() {
  using namespace topn;
  compare_key<int>("a small int", &trade::venue);
  compare_key<std::int64_t>("multiples of 4,096", &trade::account);
  compare_key<double>("a double", &trade::price);
  compare_key<std::optional<float>>("an optional", &trade::fee);
  compare_key<std::string>("a string", &trade::symbol);
  compare_key<std::string>("a computed string", [](const trade& row) { return row.symbol + "/"; });

  const auto by_symbol = group_by(&trade::symbol, sum(&trade::shares));
  compare(
      "sorted", [=](const day& d) { return aggregate(d.trades, by_symbol.sorted()); },
      [](const day& d) { return shares_by<std::string, std::map>(d, &trade::symbol); });
  compare(
      "nested group_by",
      [](const day& d) {
        return aggregate(d.trades, group_by(&trade::account, group_by(&trade::venue, count())));
      },
      [](const day& d) {
        std::unordered_map<std::int64_t, std::unordered_map<int, std::uint64_t>> counts;
        for (const trade& row : d.trades) ++counts[row.account][row.venue];
        return counts;
      });
  compare(
      "group_by and max_by",
      [](const day& d) {
        return aggregate(d.trades, group_by(&trade::venue, max_by(&trade::price)));
      },
      [](const day& d) {
        std::unordered_map<int, trade> dearest;
        for (const trade& row : d.trades) {
          trade& kept = dearest.try_emplace(row.venue, row).first->second;
          if (row.price > kept.price) kept = row;
        }
        return dearest;
      });
  compare(
      "group_by, adding temporaries",
      [](const day& d) {
        using lot = std::pair<int, int>;
        auto totals = make_accumulator<lot>(group_by(&lot::first, sum(&lot::second)));
        for (const trade& row : d.trades) totals.add({row.venue, row.shares});
        return std::move(totals).result();
      },
      [](const day& d) { return shares_by<int>(d, &trade::venue); });
  compare(
      "top_groups",
      [](const day& d) {
        return aggregate(d.trades, top_groups(3, &trade::symbol, sum(&trade::shares)));
      },
      [](const day& d) {
        std::vector<std::pair<std::string, long long>> best(3);
        const auto totals = shares_by<std::string>(d, &trade::symbol);
        std::partial_sort_copy(totals.begin(), totals.end(), best.begin(), best.end(),
                               [](const auto& a, const auto& b) { return a.second > b.second; });
        return best;
      });
  compare(
      "add, then find",
      [=](const day& d) {
        auto totals = make_accumulator<trade>(by_symbol);
        std::int64_t seen = 0;
        for (const trade& row : d.trades) {
          totals.add(row);
          seen += *totals.find(row.symbol);
        }
        return seen;
      },
      [](const day& d) {
        std::unordered_map<std::string, long long> totals;
        long long seen = 0;
        for (const trade& row : d.trades) seen += totals[row.symbol] += row.shares;
        return seen;
      });
  compare(
      "merge of halves",
      [=](const day& d) {
        auto first = make_accumulator<trade>(by_symbol), second = first;
        first.add_range(d.trades.first(d.trades.size() / 2));
        second.add_range(d.trades.subspan(d.trades.size() / 2));
        first.merge(std::move(second));
        return first.size();
      },
      [](const day& d) {
        const std::size_t half = d.trades.size() / 2;
        auto first = shares_by<std::string>({d.trades.first(half), {}, {}}, &trade::symbol);
        for (const auto& [key, total] :
             shares_by<std::string>({d.trades.subspan(half), {}, {}}, &trade::symbol)) {
          first[key] += total;
        }
        return first.size();
      });
}

}  // namespace bench
