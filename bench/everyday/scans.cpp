#include "everyday.hpp"

#include <topn/topn.hpp>

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

template <class T>
T total_of(const day& d, auto term) {
  T total = 0;
  for (const trade& row : d.trades) total += term(row);
  return total;
}

}  // namespace

void compare_scans() {
  using namespace topn;
  compare(
      "sum of ints", [](const day& d) { return aggregate(d.shares, sum()); },
      [](const day& d) { return std::accumulate(d.shares.begin(), d.shares.end(), 0LL); });
  compare(
      "sum of doubles", [](const day& d) { return aggregate(d.prices, sum()); },
      [](const day& d) { return std::accumulate(d.prices.begin(), d.prices.end(), 0.0); });
  compare(
      "sum of doubles, one add at a time",
      [](const day& d) {
        auto total = make_accumulator<double>(sum());
        for (const double price : d.prices) total.add(price);
        return total.result();
      },
      [](const day& d) { return std::accumulate(d.prices.begin(), d.prices.end(), 0.0); });
  compare(
      "mean of a member", [](const day& d) { return aggregate(d.trades, mean(&trade::price)); },
      [](const day& d) {
        return total_of<double>(d, [](const trade& row) { return row.price; }) /
               static_cast<double>(d.trades.size());
      });
  constexpr auto is_large = [](const trade& row) { return row.shares > 2500; };
  compare(
      "where and sum",
      [=](const day& d) { return aggregate(d.trades, where(is_large, sum(&trade::shares))); },
      [=](const day& d) {
        return total_of<long long>(
            d, [=](const trade& row) { return is_large(row) ? row.shares : 0; });
      });
  constexpr auto lots = [](const trade& row) { return row.shares / 100; };
  compare(
      "transform and fold",
      [=](const day& d) { return aggregate(d.trades, transform(lots, fold(0, std::plus{}))); },
      [=](const day& d) { return total_of<int>(d, lots); });
  compare(
      "minmax of doubles", [](const day& d) { return aggregate(d.prices, minmax()); },
      [](const day& d) { return std::ranges::minmax(d.prices); });
  compare(
      "maximum of an optional",
      [](const day& d) { return aggregate(d.trades, maximum(&trade::fee)); },
      [](const day& d) { return std::ranges::max_element(d.trades, {}, &trade::fee)->fee; });
  compare(
      "max_by", [](const day& d) { return aggregate(d.trades, max_by(&trade::price)); },
      [](const day& d) { return *std::ranges::max_element(d.trades, {}, &trade::price); });
  compare(
      "all of three",
      [](const day& d) { return aggregate(d.shares, all(count(), sum(), minmax())); },
      [](const day& d) {
        long long total = 0;
        int least = d.shares[0], greatest = least;
        for (const int shares : d.shares) {
          total += shares;
          least = std::min(least, shares);
          greatest = std::max(greatest, shares);
        }
        return std::tuple(d.shares.size(), total, least, greatest);
      });
}

}  // namespace bench
