#include <support/law.hpp>
#include <topn/topn.hpp>

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <sstream>

using namespace topn;
using namespace topn::test;

namespace {

const auto computed_before_main =
    aggregate(std::vector{2.5, 1.0, 2.5}, group_by({}, all(sum(), top(1))));

}  // namespace

TEST_CASE("the library works during static initialisation") {
  REQUIRE(computed_before_main.size() == 2);
  CHECK(std::get<0>(computed_before_main[0].second) == 5.0);
}

TEST_CASE("any input range gives the same answer") {
  const auto numbers = std::views::iota(0, 2000);
  const std::int64_t expected = 1999 * 1000;
  std::stringstream text;
  for (const int number : numbers) text << number << ' ';
  CHECK(aggregate(std::views::istream<int>(text), sum()) == expected);
  CHECK(aggregate(std::list(numbers.begin(), numbers.end()), sum()) == expected);
  CHECK(aggregate(parallel{2}, std::deque(numbers.begin(), numbers.end()), sum()) == expected);
  CHECK(aggregate(numbers | std::views::filter([](int n) { return n > 0; }), sum()) == expected);
  CHECK(detail::aggregate_on(3, numbers, sum()) == expected);
  CHECK(aggregate(std::vector{true, false, true}, sum()) == 2);

  auto doubles = make_accumulator<double>(sum());
  doubles.add_range(numbers);
  CHECK(doubles.result() == 1999e3);
}

TEST_CASE("numbers that are not in one array keep their order") {
  const auto numbers = std::views::iota(0, 9001);
  const std::deque scattered(numbers.begin(), numbers.end());
  const auto thousands = [](int n) { return n / 1000; };
  CHECK(aggregate(scattered, top(3, thousands)) == std::vector{9000, 8000, 8001});
  CHECK(aggregate(scattered | std::views::reverse, max_by([](int n) { return n % 2; })) == 8999);
  CHECK(aggregate(scattered, sum()) == 9000 * 9001 / 2);
}

TEST_CASE("a map's entries rank by their value") {
  using entry = std::pair<const std::string, int>;
  const std::map<std::string, int> counts = {{"ash", 3}, {"elm", 9}, {"oak", 5}};
  CHECK(aggregate(counts, top(2, &entry::second))[1].first == "oak");
}

TEST_CASE("an accumulator with a capturing lambda copies and assigns") {
  const auto scaled = [](int factor) {
    return make_accumulator<int>(sum([factor](int row) { return row * factor; }));
  };
  auto tens = scaled(10);
  tens.add(1);
  auto other = scaled(2);
  other = tens;
  other.add(2);
  CHECK(other.result() == 30);
  CHECK(tens.result() == 10);
  CHECK(tens.fresh().result() == 0);
}

TEST_CASE("unlike states at any depth do not merge, and a state merged with itself doubles") {
  const auto nested = [](int k) {
    return make_accumulator<int>(group_by({}, all(count(), top(k))));
  };
  auto two = nested(2), three = nested(3);
  two.add(7);
  three.add(8);
  const auto before = two.result();
  CHECK_THROWS_AS(two.merge(three), merge_error);
  CHECK_THROWS_AS(two.merge(std::move(three)), merge_error);
  CHECK(two.result() == before);
  CHECK(three.size() == 1);  // NOLINT(bugprone-use-after-move): a refused merge takes nothing.
  two.merge(two);
  CHECK(two.find(7) == std::tuple(std::uint64_t{2}, std::vector{7, 7}));
}

TEST_CASE("move-only rows pass through groups and all, on threads too") {
  using row = std::unique_ptr<int>;
  const auto value = [](const row& box) { return *box; };
  const auto odd = [](const row& box) { return *box % 2; };
  std::vector<row> rows(100);
  for (int i = 0; row & box : rows) box = std::make_unique<int>(i++);
  const auto groups =
      detail::aggregate_on(3, std::move(rows), group_by(odd, all(top(2, value), sum(value))));
  const auto& [best, total] = groups[1].second;
  CHECK(*best[0] == 99);
  CHECK(*best[1] == 97);
  CHECK(total == 2500);
}

TEST_CASE("rows that were held back show in every view of the state") {
  using row = std::pair<int, int>;
  const auto totals = group_by(element<0>, sum(element<1>));
  static_assert(detail::deferrable<std::remove_const_t<decltype(totals)>, row>);
  const auto filled = [&] {
    auto acc = make_accumulator<row>(totals);
    for (int i = 0; i < 3000; ++i) acc.add({i, 1});
    return acc;
  };
  CHECK(filled().size() == 3000);
  CHECK(filled().find(2999) == 1);
  CHECK(filled().result().size() == 3000);

  auto acc = filled();
  const auto copy = acc;
  CHECK(copy.size() == 3000);
  acc = filled();
  acc.add_range(std::vector<row>{{-1, 1}});
  CHECK(acc.result().back().first == -1);
  acc = filled();
  acc.merge(filled());
  CHECK(acc.find(2999) == 2);
  acc = filled();
  acc.clear();
  CHECK(acc.size() == 0);
}
