#include <topn/topn.hpp>

#include <doctest/doctest.h>

#include <cmath>

using namespace topn;

namespace {

struct offset {
  int value;
  bool operator<(const offset& other) const { return value < other.value; }
};

struct only_greater {
  int value;
  bool operator>(const only_greater& other) const { return value > other.value; }
};

struct order {
  std::string user;
  double fee;
};

struct collect {
  template <class Row>
  static std::vector<Row> start() {
    return {};
  }
  template <class Row>
  static void add(std::vector<Row>& rows, const Row& row) {
    rows.push_back(row);
  }
  static void merge(auto& rows, const auto& later) {
    rows.insert(rows.end(), later.begin(), later.end());
  }
  static auto result(auto rows) { return rows; }
};

using named = std::tuple<std::string, int>;
const std::string& name_of(const named& row) { return std::get<0>(row); }

}  // namespace

template <>
struct std::less<offset> {
  bool operator()(offset a, offset b) const { return std::abs(a.value) < std::abs(b.value); }
};

TEST_CASE("a standard comparator is called on a user's type") {
  CHECK(aggregate(std::vector<offset>{{4}, {-9}}, top(1, {}, std::less<offset>{}))[0].value == -9);
  const std::vector<only_greater> rows = {{1}, {3}, {2}};
  CHECK(aggregate(rows, bottom(1, {}, std::greater{}))[0].value == 3);
  bounded_heap<offset, std::less<offset>> heap(1);
  heap.push({-9});
  CHECK_FALSE(heap.would_keep({4}));
}

TEST_CASE("a key out of its type's range is not mistaken for another") {
  auto groups = make_accumulator<unsigned>(group_by({}, count()));
  groups.add(UINT32_MAX);
  CHECK_FALSE(groups.find(-1));
  CHECK_FALSE(groups.find(1e30));
  top_k<int> best{1};
  best.add(5);
  CHECK(best.may_keep(3'000'000'000LL));
}

TEST_CASE("top_groups never looks inside an empty result") {
  const std::vector<order> orders = {{"ash", 1}, {"elm", 5}};
  const auto dearest = where([](const order& row) { return row.fee > 2; }, max_by(&order::fee));
  const auto user = [](const order& row) { return std::cref(row.user); };
  CHECK(aggregate(orders, top_groups(3, user, dearest, by(reversed(&order::fee)))).size() == 1);
}

TEST_CASE("a zipped row is a real tuple to whatever needs one") {
  const std::vector<std::string> names = {std::string(30, 'a'), std::string(30, 'b')};
  const std::vector<int> scores = {1, 2};
  const auto [rows, groups] =
      aggregate(zip(names, scores), all(collect{}, group_by(element<1>, collect{})));
  CHECK(rows[1] == groups[1].second[0]);
  top_k<named, name_of> last{1};
  last.add_range(zip(names, scores));
  CHECK(std::get<1>(last.result()[0]) == 2);
}

TEST_CASE("NaN inside an optional sorts last") {
  std::vector<std::optional<double>> values = {3, std::nan(""), 1, std::nullopt, 2};
  topn::partial_sort(values, 3);
  CHECK_FALSE(values[0]);
  CHECK(values[2] == 2);
}

TEST_CASE("a window reads nothing through a row once it is added") {
  auto users = make_window<const order*>(3, group_by(&order::user, count()));
  order reused;
  for (int i = 0; i < 10; ++i) {
    reused.user = std::to_string(i);
    users.add(&reused);
  }
  CHECK(users.result().size() == 3);
}

TEST_CASE("a grouping that was moved from is empty, and usable") {
  auto words = make_accumulator<std::string>(group_by({}, count()));
  words.add_range(std::vector<std::string_view>{"x"});
  const auto moved = std::move(words);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_FALSE(words.find("x"));
  words.add("y");
  CHECK(words.size() == moved.size());
  // NOLINTEND(bugprone-use-after-move)
}
