#include <support/groups.hpp>
#include <support/law.hpp>
#include <topn/topn.hpp>

#include <atomic>
#include <cmath>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

using reading = std::tuple<int, double, std::size_t>;

std::vector<reading> some_readings(std::size_t groups, bool ascending) {
  rng random(groups);
  std::vector<reading> rows(3000);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double ordinary = static_cast<double>(ascending ? i / 9 : random.below(60)) - 30;
    const double odd[] = {std::nan(""), -0.0, 0.0, HUGE_VAL, -HUGE_VAL};
    rows[i] = {random.below(groups), random.below(20) == 0 ? odd[random.below(5)] : ordinary, i};
  }
  return rows;
}

std::vector<reading> sorted(std::vector<reading> rows, double sign, std::size_t k) {
  std::ranges::stable_sort(rows, [&](const reading& a, const reading& b) {
    const double x = std::get<1>(a), y = std::get<1>(b);
    return !std::isnan(x) && (std::isnan(y) || sign * x > sign * y);
  });
  rows.resize(std::min(k, rows.size()));
  return rows;
}

constexpr auto group_of = [](const auto& row) { return std::get<0>(row); };

}  // namespace

TEST_CASE("each group's top, bounds and least row are those of a stable sort") {
  for (const std::size_t groups : {2U, 40U, 1500U}) {
    for (const std::size_t k : {0U, 1U, 2U, 10U, 14U, 18U, 600U}) {
      const std::vector<reading> rows = some_readings(groups, k % 4 == 2);
      const auto plain = [&](const std::vector<reading>& members) {
        const auto end = [&](double sign) { return std::get<1>(sorted(members, sign, 1)[0]); };
        return std::tuple(sorted(members, 1, k), std::optional(std::pair(end(-1), end(1))),
                          std::optional(sorted(members, -1, 1)[0]));
      };
      check_law(
          rows,
          group_by(element<0>, all(top(k, element<1>), minmax(element<1>), min_by(element<1>))),
          plain_groups(rows, group_of, plain));
    }
  }
}

TEST_CASE("a group's bounds and top are the same whether or not its rows come in long runs") {
  const auto bounds = group_by(element<0>, all(count(), minmax(element<1>), max_by(element<1>)));
  const auto best_few = group_by(element<0>, top(7, element<1>));
  for (const double sign : {-1.0, 1.0, std::nan("")}) {
    std::vector<reading> rows = some_readings(1, false);
    for (auto& [group, value, id] : rows) {
      group = static_cast<int>(id / 50 % 9);
      if (group % 2 == 0 && value != 0) value = sign * std::abs(value);  // A zero is at one end.
    }
    check_law(rows, best_few, plain_groups(rows, group_of, [](const auto& members) {
                return sorted(members, 1, 7);
              }));
    check_law(rows, bounds, plain_groups(rows, group_of, [](const std::vector<reading>& members) {
                const reading best = sorted(members, 1, 1)[0], worst = sorted(members, -1, 1)[0];
                return std::tuple(std::uint64_t{members.size()},
                                  std::optional(std::pair(std::get<1>(worst), std::get<1>(best))),
                                  std::optional(best));
              }));
  }
}

TEST_CASE("grouped rows of text stay whole, and the earlier wins a tie") {
  using tree = std::tuple<char, std::optional<std::string>, int>;
  rng random(1);
  std::vector<tree> rows(900);
  for (int i = 0; auto& [group, name, id] : rows) {
    group = static_cast<char>('g' + random.below(7));
    if (random.below(5) != 0) name = "a long common prefix " + std::to_string(random.below(30));
    id = i++;
  }
  for (const std::size_t k : {1U, 5U, 9U}) {
    const auto plain = [&](std::vector<tree> members) {
      std::erase_if(members, [](const tree& row) { return !std::get<1>(row); });
      std::ranges::stable_sort(members, {}, element<1>);
      members.resize(k);
      return members;
    };
    check_law(rows, group_by(element<0>, bottom(k, element<1>)),
              plain_groups(rows, group_of, plain));
  }
}

TEST_CASE("a small row that is assigned only by moving can be kept in groups") {
  struct ticket {
    int price;

    explicit ticket(int value) : price(value) {}
    ticket(const ticket&) = default;
    ticket& operator=(ticket&&) = default;
  };
  const std::vector rows{ticket(3), ticket(8), ticket(7), ticket(5)};
  const auto parity = [](const ticket& row) { return row.price % 2; };
  const auto groups = aggregate(rows, group_by(parity, top(2, &ticket::price)));
  REQUIRE(groups[0].second.size() == 2);
  CHECK(groups[0].second[1].price == 5);
}

TEST_CASE("zipped columns group as their rows do") {
  const std::vector<std::string> names = {"ash", "elm", "ash", "oak", "ash"};
  const std::vector<int> fees = {5, 7, 9, 1, 9};
  const auto stats = group_by(element<0>, all(sum(element<1>), transform(element<1>, top(2))));
  const auto groups = detail::aggregate_on(2, zip(names, fees), stats);
  REQUIRE(groups.size() == 3);
  CHECK(groups[0].first == "ash");
  CHECK(groups[0].second == std::tuple(std::int64_t{23}, std::vector{9, 9}));
}

TEST_CASE("top_groups skips groups whose result is empty") {
  using row = std::pair<int, std::optional<int>>;
  const std::vector<row> rows = {{1, {}}, {2, 5}, {3, 4}, {3, 8}};
  const auto lowest =
      aggregate(rows, bottom_groups(3, element<0>, minmax(element<1>), &minmax_result<int>::max));
  REQUIRE(lowest.size() == 2);
  CHECK(lowest[0].first == 2);
}

TEST_CASE("a long batch of costly rows gives the same groups, and copies only the winners") {
  static std::atomic<std::size_t> copies;
  struct counted {
    counted() = default;
    counted(const counted& /*other*/) noexcept { ++copies; }
    counted(counted&&) = default;
    counted& operator=(const counted&) = default;
    counted& operator=(counted&&) = default;
    bool operator==(const counted&) const = default;
  };
  using entry = std::tuple<int, double, std::string, counted>;
  for (const std::size_t groups : {3U, 900U}) {
    std::vector<reading> readings = some_readings(groups, true);
    std::ranges::copy(some_readings(groups, false), std::back_inserter(readings));
    const auto entries_of = [](const std::vector<reading>& some) {
      std::vector<entry> entries;
      entries.reserve(some.size());
      for (const auto& [group, value, id] : some) {
        entries.emplace_back(group, value, std::string(id % 2 * 20, '0').append(std::to_string(id)),
                             counted());
      }
      return entries;
    };
    const std::vector<entry> rows = entries_of(readings);
    for (const std::size_t k : {0U, 2U, 40U}) {
      const auto expected = plain_groups(readings, group_of, [&](const auto& members) {
        return entries_of(sorted(members, -1, k));
      });
      const auto least = group_by(element<0>, top(k, reversed(element<1>)));
      check_law(rows, least, expected);
      copies = 0;
      std::size_t winners = 0;
      for (const auto& group : aggregate(rows, least)) winners += group.second.size();
      CHECK(copies == winners);
    }
  }
}

TEST_CASE("a long batch may have keys that point into their projection, and rows with no address") {
  struct player {
    std::size_t team;
    int score;
    std::string name;
    void operator&() const = delete;
  };
  const std::vector<player> rows(detail::min_drafted_rows, {1, 7, "oak"});
  const auto team_of = [teams = std::vector{10, 11}](const player& row) {
    return &teams[row.team];
  };
  auto acc = make_accumulator<player>(group_by(team_of, top(2, &player::score)));
  acc.add_range(rows);
  acc.add(rows[0]);
  REQUIRE(acc.size() == 1);
  CHECK(*acc.result()[0].first == 11);
  CHECK(aggregate(rows, group_by(&player::team, top(2, &player::score)))[0].second.size() == 2);
}
