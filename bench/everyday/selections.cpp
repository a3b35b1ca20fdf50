#include "everyday.hpp"

#include <topn/topn.hpp>

#include <algorithm>
#include <numeric>
#include <set>

namespace bench {
namespace {

constexpr std::size_t k = 5;

std::vector<trade> best_trades(const day& d, auto better) {
  std::vector<trade> best(k);
  std::partial_sort_copy(d.trades.begin(), d.trades.end(), best.begin(), best.end(), better);
  return best;
}

constexpr auto dearer = [](const trade& a, const trade& b) { return a.price > b.price; };

}  // namespace

void compare_selections() {
  using namespace topn;
  const auto dearest = [](const day& d) { return best_trades(d, dearer); };
  compare(
      "top by a member", [](const day& d) { return aggregate(d.trades, top(k, &trade::price)); },
      dearest);
  compare(
      "top<K>", [](const day& d) { return aggregate(d.trades, top<k>(&trade::price)); }, dearest);
  compare(
      "bottom by a comparator",
      [](const day& d) { return aggregate(d.trades, bottom(k, {}, dearer)); }, dearest);
  compare(
      "top by two keys",
      [](const day& d) {
        return aggregate(d.trades, top(k, by(&trade::venue, reversed(&trade::symbol))));
      },
      [](const day& d) {
        return best_trades(d, [](const trade& a, const trade& b) {
          return std::tie(a.venue, b.symbol) > std::tie(b.venue, a.symbol);
        });
      });
  compare(
      "with_ties",
      [](const day& d) { return aggregate(d.trades, top(k, &trade::price).with_ties()); },
      [=](const day& d) {
        const double bar = dearest(d).back().price;
        std::vector<trade> kept;
        std::ranges::copy_if(d.trades, std::back_inserter(kept),
                             [=](const trade& row) { return row.price >= bar; });
        std::ranges::sort(kept, dearer);
        return kept;
      });
  compare(
      "distinct_keys", [](const day& d) { return aggregate(d.shares, top(k).distinct_keys()); },
      [](const day& d) {
        std::set<int> best;
        for (const int shares : d.shares) {
          if (best.size() == k && shares <= *best.begin()) continue;
          best.insert(shares);
          if (best.size() > k) best.erase(best.begin());
        }
        return std::vector(best.rbegin(), best.rend());
      });
  compare(
      "top_indices", [](const day& d) { return top_indices(d.prices, k); },
      [](const day& d) {
        std::vector<std::size_t> best(k);
        const auto price = [&](std::size_t i) { return d.prices[i]; };
        std::ranges::partial_sort_copy(std::views::iota(std::size_t{0}, d.prices.size()), best,
                                       std::greater{}, price, price);
        return best;
      });
}

}  // namespace bench
