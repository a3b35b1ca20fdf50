#include <support/selection.hpp>
#include <topn/aggregations/min_by.hpp>
#include <topn/aggregations/top.hpp>
#include <topn/run/zip.hpp>

#include <string>

using namespace topn;
using namespace topn::test;

TEST_CASE("zipped columns are ranked by one and kept as whole rows") {
  using row = std::tuple<float, std::string>;
  rng random(1);
  for (const order kind : all_orders) {
    const auto scores = numbers<float>(kind, 500, random);
    std::vector<std::string> names(scores.size());
    for (std::size_t i = 0; i < scores.size(); ++i) names[i] = std::to_string(i);
    const auto rows = zip(scores, names);
    static_assert(std::ranges::random_access_range<decltype(rows)>);
    static_assert(std::same_as<std::ranges::range_value_t<decltype(rows)>, row>);

    const auto sorted = stable_sorted(
        std::vector<row>(rows.begin(), rows.end()),
        [](const row& a, const row& b) { return greater_number(std::get<0>(a), std::get<0>(b)); });
    CHECK(same(aggregate(rows, top(30, element<0>)), first(30, sorted)));
    CHECK(same(detail::aggregate_on(3, rows, top(30, element<0>)), first(30, sorted)));
    CHECK(same(*aggregate(rows, max_by(element<0>)), sorted.front()));
  }
}

TEST_CASE("a column may be a view or a temporary, and a key may name the row's type") {
  using row = std::tuple<int, int>;
  const auto rows = zip(std::vector{5, 9, 7}, std::views::iota(10, 13));
  CHECK(rows[1] == row(9, 11));
  CHECK(aggregate(rows, min_by([](const row& pair) -> const int& { return std::get<0>(pair); })) ==
        row(5, 10));
}

TEST_CASE("a key may be text that its column makes on demand") {
  const auto ids = std::views::iota(0, 26);
  const auto names =
      ids | std::views::transform([](int i) { return std::string(30, char('a' + i)); });
  CHECK(std::get<0>(aggregate(zip(ids, names), top(2, element<1>)).back()) == 24);
}

TEST_CASE("columns of unequal length are refused") {
  CHECK_THROWS_WITH_AS((void)zip(std::vector<int>(2), std::vector<int>(3)),
                       "zip needs columns of equal length, but they have 2 and 3 rows", error);
}
