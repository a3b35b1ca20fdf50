#include <support/selection.hpp>
#include <topn/select/partial_sort.hpp>

#include <deque>
#include <memory>

using namespace topn::test;

TEST_CASE("partial_sort puts the least first, in order, and loses no row") {
  rng random(1);
  for (const order kind : all_orders) {
    for (const std::size_t k : {0U, 1U, 7U, 150U, 384U, 5000U}) {
      const auto values = numbers<double>(kind, 384 + random.below(2) * random.below(900), random);
      auto sorted = values;
      CHECK(topn::partial_sort(sorted, k) == sorted.end());
      CHECK(same(first(k, sorted), first(k, stable_sorted(values, lesser_number))));
      const auto by_bits = [](double a, double b) {
        return std::bit_cast<std::uint64_t>(a) < std::bit_cast<std::uint64_t>(b);
      };
      CHECK(same(stable_sorted(sorted, by_bits), stable_sorted(values, by_bits)));
    }
  }
}

TEST_CASE("partial_sort takes a comparator, then a key, and moves rows that can't be copied") {
  std::deque<std::unique_ptr<int>> rows;
  for (const int value : {3, 8, 1, 9, 4}) rows.push_back(std::make_unique<int>(value));
  topn::partial_sort(rows, 2, std::greater<>(), [](const auto& row) { return *row; });
  CHECK(*rows[0] == 9);
  CHECK(*rows[1] == 8);
  CHECK(*rows[2] + *rows[3] + *rows[4] == 8);
  CHECK_THROWS_AS(
      topn::partial_sort(rows, -1, std::greater<>(), [](const auto& row) { return *row; }),
      topn::error);
}

TEST_CASE("partial_sort orders empty optionals as the standard library does") {
  std::vector<std::optional<int>> rows{2, std::nullopt, 1};
  topn::partial_sort(rows, 2);
  CHECK(rows == std::vector<std::optional<int>>{std::nullopt, 1, 2});
}
