#include <support/big_sum.hpp>
#include <support/groups.hpp>
#include <support/law.hpp>
#include <topn/aggregations/count.hpp>
#include <topn/aggregations/mean.hpp>
#include <topn/aggregations/sum.hpp>
#include <topn/combinators/all.hpp>
#include <topn/combinators/group_by.hpp>
#include <topn/combinators/top_groups.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

constexpr auto itself = [](auto row) { return row; };

struct colour {
  int code;
  auto operator<=>(const colour&) const = default;
  /// An unknown colour equals none, as NaN does.
  bool operator==(const colour& other) const { return code == other.code && code >= 0; }
};

}  // namespace

template <>
struct std::hash<colour> {
  static inline thread_local std::size_t calls = 0;
  std::size_t operator()(colour c) const {
    ++calls;
    return static_cast<std::size_t>(c.code % 7);
  }
};

TEST_CASE("integer keys of any pattern group in order of first appearance") {
  using key = std::int64_t;
  rng random(1);
  const auto draw = [&](std::size_t limit) { return static_cast<key>(random.below(limit)); };
  const std::vector<std::function<key(key)>> patterns = {
      [&](key) { return draw(5); },
      [&](key) { return draw(3000) - 1500; },
      [&](key) { return draw(700) << 40; },
      [&](key) { return static_cast<key>(random.bits()); },
      [&](key i) { return i / 37 * 1'000'003; },
      [&](key i) { return i % 2 == 0 ? i : -i; },
      [&](key i) { return i == 2000 ? std::numeric_limits<key>::min() : draw(100); },
      [&](key) { return draw(2) == 0 ? INT64_MAX - draw(9) : INT64_MIN + draw(9); },
      [&](key) { return draw(100) == 0 ? draw(1 << 30) : 7; },
      [&](key) { return draw(150) * 1'000'003; },
      [&](key i) { return draw(static_cast<std::size_t>(i) / 25 + 1) << 52; },
      [&](key i) { return i / 1500 % 2 == 0 ? i / 40 % 9 : draw(20) * 77; },
  };
  for (const auto& pattern : patterns) {
    for (const std::size_t n : {0U, 1U, 30U, 5000U}) {
      std::vector<key> rows(n);
      for (std::size_t i = 0; i < n; ++i) rows[i] = pattern(static_cast<key>(i));
      check_law(rows, group_by({}, count()), plain_groups(rows, itself, size_of));
    }
  }
}

TEST_CASE("tables beyond the cache agree with the reference, on any number of threads") {
  rng random(2);
  for (const std::int64_t step : {1, 1'000'003}) {
    std::vector<std::int64_t> rows(150'000);
    for (auto& row : rows) row = static_cast<std::int64_t>(random.below(100'000)) * step;
    const auto expected = plain_groups(rows, itself, size_of);
    for (const std::size_t threads : {1U, 2U, 7U, 9U}) {
      CHECK(same(detail::aggregate_on(threads, rows, group_by({}, count())), expected));
    }
    auto best = expected;
    std::ranges::sort(best, {},
                      [](const auto& group) { return std::pair(~group.second, group.first); });
    best.resize(500);
    for (const std::size_t threads : {1U, 2U, 7U, 9U}) {
      CHECK(same(detail::aggregate_on(threads, rows, top_groups(500, {}, count())), best));
    }
  }
}

TEST_CASE("a sample of a long batch changes neither its groups nor which row throws") {
  constexpr int groups = 2 * detail::sampled_groups, count_of_each = 3;
  std::vector<int> rows(std::size_t{groups} * count_of_each);
  std::iota(rows.begin(), rows.end(), 0);
  const auto result = aggregate(rows, group_by([](int row) { return row % groups * 77; }, count()));
  std::vector<std::pair<int, std::uint64_t>> expected(groups, {0, count_of_each});
  for (int next = 0; auto& group : expected) group.first = 77 * next++;
  CHECK(same(result, expected));

  const auto picky = [](int row) {
    if (row >= 200'000) throw error(std::to_string(row));
    return row;
  };
  CHECK_THROWS_WITH((void)aggregate(rows, group_by(picky, count())), "200000");

  // Only a sample can get this far ahead of the rows that have been added.
  int calls = 0;
  const auto once = [&](int row) {
    if (row > ++calls + 1000) throw error("in the sample");
    return row;
  };
  CHECK_THROWS_WITH((void)aggregate(rows, group_by(once, count())), "in the sample");
}

TEST_CASE("a sample comes close to the number of groups, and its least is not above that") {
  for (const std::size_t groups : {262'000U, 500'000U, 1'040'000U}) {
    const auto rows = std::views::iota(std::size_t{0}, 2 * groups);
    detail::key_sample<detail::key_table<std::size_t, int>> sample;
    sample.draw([](std::size_t row) { return row / 2; }, rows, 16'384);
    CHECK(sample.least_groups() <= groups);
    CHECK(sample.least_groups() > groups / 2);
    CHECK(double(sample.likely_groups()) == doctest::Approx(double(groups)).epsilon(0.25));
  }
}

TEST_CASE("a table of some hundred keys stays right as it gets busy, and as more keys come") {
  rng random(3);
  std::vector<std::uint64_t> keys(1200), rows(450'000);
  for (auto& key : keys) key = random.bits();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = keys[random.below(i < 300'000 ? 600 : i < 400'000 ? 1000 : 1200)];
  }
  CHECK(same(aggregate(rows, group_by({}, count())), plain_groups(rows, itself, size_of)));
}

TEST_CASE("a settled table finds its keys, and new ones, after a copy, a move and a clear") {
  rng random(6);
  for (const std::size_t keys : {3U, 127U, 128U, 900U}) {
    std::vector<std::int64_t> rows(30 * keys + 600);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t limit = i + 500 < rows.size() ? keys : 2 * keys;
      rows[i] = static_cast<std::int64_t>(random.below(limit) * 0x1'0003'0007);
    }
    const auto expected = plain_groups(rows, itself, size_of);
    const std::size_t cut = rows.size() - 550;
    auto acc = make_accumulator<std::int64_t>(group_by({}, count()));
    acc.add_range(std::span(rows).first(cut));
    auto copy = acc;
    auto moved = std::move(acc);
    copy.add_range(std::span(rows).subspan(cut));
    for (const std::int64_t row : std::span(rows).subspan(cut)) moved.add(row);
    CHECK(same(copy.result(), expected));
    CHECK(same(std::move(moved).result(), expected));
    copy.clear();
    copy.add(rows[0]);
    CHECK(copy.size() == 1);
  }
}

TEST_CASE("each group's sum of doubles is exact, whatever the other groups hold") {
  using row = std::pair<double, int>;
  rng random(7);
  const auto totals = all(sum(element<0>), mean(element<0>));
  const auto signed_unit = [&] { return random.unit() - 0.5; };
  const auto below = [&](std::size_t limit) { return static_cast<int>(random.below(limit)); };
  const std::vector<std::function<double(std::size_t, int)>> patterns = {
      [&](std::size_t, int) { return below(3) == 0 ? 0.0 * signed_unit() : signed_unit(); },
      [&](std::size_t, int key) { return std::ldexp(signed_unit(), 50 * key); },
      [&](std::size_t i, int) { return std::ldexp(signed_unit(), i < 700 ? -300 : 300); },
      [&](std::size_t, int) { return std::ldexp(signed_unit(), below(2050) - 1070); },
      [&](std::size_t i, int) { return i == 0 ? 1.0 : 0x1.fffffffffffffp26; },
      [&](std::size_t i, int) { return i == 0 ? 1.0 : -0x1.fffffffffffffp26; },
  };
  for (const auto& pattern : patterns) {
    std::vector<row> rows(3000);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool in_runs = i / 1000 == 1;
      const int key = in_runs ? static_cast<int>(i / 45 % 7 / 5) : below(4) == 0 ? below(5) : 0;
      rows[i] = {pattern(i, key), key};
    }
    const auto key_of = [](const row& one) { return one.second; };
    const auto expected = plain_groups(rows, key_of, [](const auto& members) {
      big_sum exact;
      for (const row& one : members) exact.add(one.first);
      return std::tuple(exact.over(1), std::optional(exact.over(members.size())));
    });
    check_law(rows, group_by(element<1>, totals), expected);
  }
  const double infinity = std::numeric_limits<double>::infinity();
  check_law(std::vector<row>{{infinity, 1}, {2.5, 2}, {1, 1}, {-infinity, 3}, {infinity, 3}},
            group_by(element<1>, totals),
            std::vector<std::pair<int, std::tuple<double, std::optional<double>>>>{
                {1, {infinity, infinity}}, {2, {2.5, 2.5}}, {3, {std::nan(""), std::nan("")}}});
}

TEST_CASE("a group's mean counts only the values that are there") {
  using row = std::pair<bool, std::optional<float>>;
  const std::vector<row> rows = {{true, {}}, {false, 1.0F}, {false, {}}, {false, 4.0F}};
  const auto means = aggregate(rows, group_by(element<0>, mean(element<1>)));
  CHECK(same(means, std::vector<std::pair<bool, std::optional<double>>>{{true, {}}, {false, 2.5}}));
}

TEST_CASE("text keys of every length differ by any one byte") {
  std::vector<std::string> rows;
  for (std::size_t length = 0; length < 100; ++length) {
    for (const char filler : {'\0', 'a', '\xFF'}) {
      for (std::size_t at = 0; at <= length; at += length < 18 ? 1 : 13) {
        std::string key(length, filler);
        if (at < length) key[at] = 'b';
        rows.push_back(key);
      }
    }
  }
  rng random(3);
  for (std::size_t i = 0, distinct = rows.size(); i < 2000; ++i) {
    rows.push_back(rows[random.below(distinct)]);
  }
  check_law(rows, group_by({}, count()), plain_groups(rows, itself, size_of));
}

TEST_CASE("a run of one text, added row by row, ends at any other text and at a clear") {
  const std::string stem(40, 'a');
  const std::string texts[] = {"",   "ab",       "abcde",    "abcdf",
                               stem, stem + "b", stem + "c", "b" + stem};
  rng random(4);
  auto acc = make_accumulator<std::string>(group_by({}, count()));
  for (int round = 0; round < 2; ++round, acc.clear()) {
    std::vector<std::string> rows;
    while (rows.size() < 6000) rows.insert(rows.end(), random.below(90), texts[random.below(8)]);
    for (const std::string& row : rows) acc.add(row);
    CHECK(same(acc.result(), plain_groups(rows, itself, size_of)));
  }
}

TEST_CASE("both zeros are one group and so are all NaNs, shown as first seen") {
  using row = std::pair<double, int>;
  const double nan = std::nan("7");
  const std::vector<row> rows = {{nan, 1}, {-0.0, 4}, {1.5, 2}, {0.0, 7}, {-std::nan(""), 8}};
  const std::vector<row> expected = {{-0.0, 11}, {1.5, 2}, {nan, 9}};
  check_law(rows, group_by(element<0>, sum(element<1>)).sorted(), expected);
}

TEST_CASE("a composite key may mix text, optionals, users' types and reversed") {
  using row = std::tuple<std::string, std::optional<short>, colour>;
  rng random(4);
  std::vector<row> rows(1500);
  for (auto& [name, size, shade] : rows) {
    name = std::string(random.below(3) * 10, 'x');
    if (random.below(4) != 0) size = static_cast<short>(random.below(3));
    shade.code = static_cast<int>(random.below(20));
  }
  auto expected = plain_groups(rows, itself, size_of);
  std::ranges::sort(expected, {}, [](const auto& group) {
    const auto& [name, size, shade] = group.first;
    return std::tuple(name, -size.value_or(-1), shade);
  });
  const auto key = by(element<0>, reversed(element<1>), element<2>);
  check_law(rows, group_by(key, count()).sorted(), expected);
}

namespace {

// The number of groups, where the code 0 stands for 1.
std::size_t count_colours(const std::vector<colour>& rows) {
  const auto key = [usual = colour{1}](const colour& row) -> const colour& {
    return row.code != 0 ? row : usual;  // NOLINT(bugprone-return-const-ref-from-parameter)
  };
  return aggregate(rows, group_by(key, count())).size();
}

}  // namespace

TEST_CASE("a key may refer to what its projection captured") {
  std::vector<colour> rows(2000);
  for (int i = 1; i < 2000; i += 2) rows[static_cast<std::size_t>(i)].code = i;
  CHECK(count_colours(rows) == 1000);
}

TEST_CASE("a key that is unequal to itself makes one group for each row, among runs too") {
  std::vector<colour> rows(4096, colour{-1});
  for (int i = 0; i < 2048; ++i) rows[static_cast<std::size_t>(i)].code = i / 16;
  CHECK(count_colours(rows) == 127 + 2048);
}

TEST_CASE("a weak hash does not have the table rebuilt over and over") {
  std::vector<colour> rows(8000);
  for (int i = 0; colour & row : rows) row.code = i++ % 2000 * 7;
  std::hash<colour>::calls = 0;
  CHECK(count_colours(rows) == 2000);
  CHECK(std::hash<colour>::calls < 8 * rows.size());
}

TEST_CASE("arrays, vectors and dates are keys") {
  using namespace std::chrono;
  using row = std::tuple<std::array<char, 2>, std::vector<std::string>, year_month_day>;
  rng random(8);
  std::vector<row> rows(400);
  for (auto& [code, path, date] : rows) {
    code = {'A', static_cast<char>(random.below(2))};
    path.assign(random.below(3), std::string(random.below(2) * 20, 'x'));
    date = sys_days(days(random.below(4) * 200));
  }
  auto acc = make_accumulator<row>(group_by({}, count()));
  for (const row& one : rows) acc.add(one);
  const bool as_expected = acc.result() == plain_groups(rows, itself, [](const auto& members) {
                             return std::uint64_t{members.size()};
                           });
  CHECK(as_expected);
}

TEST_CASE("groups nest, and a key may be computed") {
  rng random(5);
  std::vector<int> rows(2000);
  for (int& row : rows) row = static_cast<int>(random.below(300));
  const auto outer = [](int row) { return std::string(20, '-') + std::to_string(row % 40); };
  const auto inner = [](int row) { return row % 3 == 0; };
  const auto expected = plain_groups(
      rows, outer, [&](const auto& members) { return plain_groups(members, inner, size_of); });
  check_law(rows, group_by(outer, group_by(inner, count())), expected);
}

TEST_CASE("a state owns its keys, and find takes any form of one") {
  auto words = make_accumulator<const char*>(group_by({}, count()));
  std::string buffer = "07";
  words.add(buffer.c_str());
  buffer = "7";
  words.add(buffer.c_str());
  words.add("07");
  CHECK(words.size() == 2);
  CHECK(words.find("07") == 2U);
  CHECK(words.find(std::string_view("7")) == 1U);
  CHECK_FALSE(words.find(std::string("007")));
  CHECK(words.result()[0].first == "07");

  auto numbers = make_accumulator<int>(group_by({}, count()));
  CHECK_FALSE(numbers.find(5));
  numbers.add(5);
  CHECK(numbers.find(5L) == 1U);
  CHECK_FALSE(numbers.find((std::int64_t{1} << 32) + 5));
}

TEST_CASE("top_groups ranks results, and the smaller key wins a tie") {
  using row = std::pair<std::string, int>;
  const std::vector<row> rows = {{"d", 5}, {"b", 2}, {"c", 9}, {"b", 3}, {"a", 1}};
  const auto total = sum(element<1>);
  check_law(rows, top_groups(2, element<0>, total), std::vector<row>{{"c", 9}, {"b", 5}});
  CHECK(same(aggregate(rows, bottom_groups(9, element<0>, total)),
             std::vector<row>{{"a", 1}, {"b", 5}, {"d", 5}, {"c", 9}}));
  CHECK(aggregate(rows, top_groups(0, element<0>, total)).empty());
  CHECK_THROWS_AS((void)top_groups(-1, element<0>, total), error);
}
