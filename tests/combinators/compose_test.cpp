#include <support/groups.hpp>
#include <support/law.hpp>
#include <topn/topn.hpp>

#include <string>

using namespace topn;
using namespace topn::test;

namespace {

struct order {
  int user;
  int fee;
  std::string note;
};

std::vector<order> some_orders(std::size_t count) {
  rng random(count);
  std::vector<order> orders(count);
  for (order& row : orders) {
    row = {static_cast<int>(random.below(20)), static_cast<int>(random.below(100)) - 1,
           std::string(1, static_cast<char>('a' + random.below(26)))};
  }
  return orders;
}

struct any_negative {
  template <class Row>
  [[nodiscard]] bool start() const {
    return false;
  }
  void add(bool& state, double row) const { state = state || row < 0; }
  void merge(bool& state, bool later) const { state = state || later; }
  [[nodiscard]] bool result(bool state) const { return state; }
};

struct letters {
  static std::string start() { return {}; }
  static void add(std::string& state, const std::string& row) { state += row; }
  static void merge(std::string& state, std::string&& later) { state += later; }
  static std::string result(std::string&& state) { return std::move(state); }
};

}  // namespace

TEST_CASE("all, where, transform, then, fold and users' aggregations compose, alone and grouped") {
  int limit = 50;
  const auto dear = [limit](const order& row) { return row.fee > limit; };
  const auto twice = [](const order& row) { return row.fee * 2; };
  const auto shout = [](const order& row) { return row.note + "!"; };
  const auto stats =
      all(then(count(), [](auto rows) { return rows + 1; }), where(dear, sum(&order::fee)),
          transform(twice, where([](int fee) { return fee % 3 == 0; }, sum())),
          transform(&order::fee, any_negative{}), where(dear, transform(shout, letters{})),
          transform(&order::note, fold("", std::plus{})));
  const auto plain = [&](const std::vector<order>& rows) {
    std::tuple<std::size_t, int, int, bool, std::string, std::string> expected;
    auto& [size, dear_fees, thirds, negative, shouts, notes] = expected;
    size = rows.size() + 1;
    for (const order& row : rows) {
      if (dear(row)) dear_fees += row.fee;
      if (dear(row)) shouts += shout(row);
      if (twice(row) % 3 == 0) thirds += twice(row);
      negative = negative || row.fee < 0;
      notes += row.note;
    }
    return expected;
  };
  for (const std::size_t n : {0U, 3U, 1500U}) {
    const std::vector<order> orders = some_orders(n);
    check_law(orders, stats, plain(orders));
    check_law(orders, group_by(&order::user, stats),
              plain_groups(orders, [](const order& row) { return row.user; }, plain));
  }
}

TEST_CASE("a user's aggregation with a bool state runs on threads") {
  std::vector<double> rows(1000, 1.0);
  rows[900] = -1;
  check_law(rows, any_negative{}, true);
}

TEST_CASE("fold skips empty optionals") {
  const std::vector<std::optional<int>> rows = {3, std::nullopt, 5};
  CHECK(aggregate(rows, fold(1L, std::multiplies{})) == 15);
}

TEST_CASE("a filtered sum of integers leaves out the others, however large") {
  using row = std::tuple<bool, std::uint64_t, std::int8_t>;
  const std::vector<row> rows{{true, 5, -128}, {false, UINT64_MAX, -1}, {true, 1ULL << 63, 3}};
  check_law(rows,
            all(where(element<0>, sum(element<0>)), where(element<0>, sum(element<1>)),
                where(element<0>, sum(element<2>))),
            std::tuple(std::uint64_t{2}, (std::uint64_t{1} << 63) + 5, std::int64_t{-125}));
}

TEST_CASE("a filter may guard the member that is summed") {
  struct cell {
    bool is_flag;
    union {
      bool flag;
      int number;
    };
  };
  const cell rows[] = {{true, {.flag = true}}, {false, {.number = 6}}};
  CHECK(aggregate(rows, where(&cell::is_flag, sum(&cell::flag))) == 1);
}

TEST_CASE("find and size reach through where and transform") {
  const auto fee = [](const order& row) { return row.fee; };
  auto acc = make_accumulator<order>(where(fee, transform(fee, group_by({}, count()))));
  acc.add({1, 0, ""});
  acc.add({1, 7, ""});
  CHECK(acc.size() == 1);
  CHECK(acc.find(7) == 1U);
}

TEST_CASE("many grouped floating sums are all added") {
  const std::vector<double> rows(1000, 0.5);
  const auto sums = all(sum(), sum(), sum(), sum(), sum(), sum(), mean(), count());
  const auto groups = aggregate(rows, group_by({}, sums));
  REQUIRE(groups.size() == 1);
  CHECK(groups[0].second == aggregate(rows, sums));
}
