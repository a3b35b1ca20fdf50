#include "everyday.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace bench {
namespace {

struct market {
  std::vector<trade> trades;
  std::vector<double> prices;
  std::vector<int> shares;
  std::vector<day> days;

  explicit market(std::size_t size) : trades(std::max<std::size_t>(size, 10'000)) {
    std::mt19937_64 random(size);
    std::lognormal_distribution<double> cents(8, 1.5);
    for (trade& row : trades) {
      row.account = static_cast<std::int64_t>(random() % (size / 8)) * 4096;
      row.venue = static_cast<int>(random() % 12);
      row.shares = static_cast<int>(random() % 5000);
      row.price = std::round(cents(random)) / 100;
      if (random() % 10 != 0) row.fee = static_cast<float>(row.price / 50);
      for (auto id = 1 + random() % (1 + random() % (size / 4)); id != 0; id /= 20) {
        row.symbol += static_cast<char>('A' + id % 20);
      }
      prices.push_back(row.price);
      shares.push_back(row.shares);
    }
    for (std::size_t first = 0; first < trades.size(); first += size) {
      days.push_back({{&trades[first], size}, {&prices[first], size}, {&shares[first], size}});
    }
  }
};

}  // namespace

const std::vector<day>& days(std::size_t size) {
  static std::map<std::size_t, market> made;
  return made.try_emplace(size, size).first->second.days;
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::compare_scans();
  bench::compare_selections();
  bench::compare_groups();
  benchmark::RunSpecifiedBenchmarks();
}
