#include <support/law.hpp>
#include <topn/aggregations/frequent.hpp>
#include <topn/combinators/group_by.hpp>

#include <cmath>
#include <limits>
#include <map>

namespace {

using topn::element;
using topn::test::rng;
using weighted = std::pair<std::string, std::int64_t>;

const auto by_weight = [](std::size_t capacity) {
  return topn::frequent(capacity, element<0>, element<1>);
};

// Whether `hitters` keep every promise about the true weights.
template <class Key>
bool keeps_bounds(const std::vector<topn::heavy_hitter<Key>>& hitters,
                  std::map<Key, std::uint64_t> truth, std::size_t capacity) {
  std::uint64_t total = 0;
  for (const auto& entry : truth) total += entry.second;
  const bool is_exact = truth.size() <= capacity;
  bool kept = hitters.size() <= capacity;
  std::uint64_t previous = total;
  for (const auto& [key, lower, upper] : hitters) {
    const std::uint64_t weight = truth[key];
    kept &= lower <= weight && weight <= upper && upper <= previous;
    kept &= is_exact ? lower == upper : (upper - lower) * capacity <= total;
    truth.erase(key);  // So that a key listed twice breaks its bounds.
    previous = upper;
  }
  for (const auto& entry : truth) kept &= entry.second * capacity <= (is_exact ? 0 : total);
  return kept;
}

enum class stream { skewed, distinct, late_winner, rounds, few };

std::vector<std::uint64_t> make_stream(stream kind, std::size_t rows) {
  rng random(rows);
  std::vector<std::uint64_t> keys;
  for (std::uint64_t i = 0; i < rows; ++i) {
    const std::uint64_t choices[] = {static_cast<std::uint64_t>(std::exp2(random.unit() * 14)), i,
                                     i < rows * 4 / 5 ? i : i % 2, i % 150, random.below(7)};
    keys.push_back(choices[static_cast<int>(kind)]);
  }
  return keys;
}

std::string text_of(std::uint64_t key) {
  return std::string(key % 3 * 9, '-') + std::to_string(key);
}

template <class F>
void for_each_stream(std::size_t rows, const F& f) {
  for (const stream kind :
       {stream::skewed, stream::distinct, stream::late_winner, stream::rounds, stream::few}) {
    for (const std::size_t capacity : {0U, 1U, 7U, 40U, 200U}) {
      INFO("stream ", static_cast<int>(kind), ", capacity ", capacity);
      f(make_stream(kind, rows), capacity);
    }
  }
}

}  // namespace

TEST_CASE("frequent keeps its bounds however the rows are cut") {
  for_each_stream(6000, [](const std::vector<std::uint64_t>& keys, std::size_t capacity) {
    std::map<std::uint64_t, std::uint64_t> truth;
    for (const std::uint64_t key : keys) ++truth[key];
    topn::test::check_every_way(
        keys, topn::frequent(capacity),
        [&](const auto& hitters) { return keeps_bounds(hitters, truth, capacity); },
        topn::test::precision::approximate);
  });
}

TEST_CASE("frequent keeps its bounds on weighted text, short and long") {
  rng random(1);
  for_each_stream(1500, [&](const std::vector<std::uint64_t>& keys, std::size_t capacity) {
    const std::size_t heaviest = std::size_t{4} << random.below(20);
    std::vector<weighted> rows;
    std::map<std::string, std::uint64_t> truth;
    for (const std::uint64_t key : keys) {
      const std::size_t weight = random.below(heaviest);
      rows.emplace_back(text_of(key), weight);
      truth[rows.back().first] += weight;
    }
    topn::test::check_every_way(
        rows, by_weight(capacity),
        [&](const auto& hitters) { return keeps_bounds(hitters, truth, capacity); },
        topn::test::precision::approximate);
  });
}

TEST_CASE("with room for every key, counts are exact and ties keep their first order") {
  std::vector<weighted> rows;
  std::vector<topn::heavy_hitter<std::string>> expected;
  std::map<std::uint64_t, std::size_t> places;
  for (const std::uint64_t key : make_stream(stream::skewed, 20'000)) {
    const std::string& text = rows.emplace_back(text_of(key), 1).first;
    const auto [place, is_new] = places.try_emplace(key, expected.size());
    if (is_new) expected.push_back({text, 0, 0});
    expected[place->second].upper = ++expected[place->second].lower;
  }
  std::ranges::stable_sort(expected, std::greater<>(), &topn::heavy_hitter<std::string>::upper);
  CHECK(topn::aggregate(rows, by_weight(expected.size())) == expected);
}

TEST_CASE("the result does not depend on the seed of the hash table") {
  std::vector<weighted> rows;
  for (const std::uint64_t key : make_stream(stream::skewed, 30'000)) {
    rows.emplace_back(text_of(key), 1 + key % 5);
  }
  const auto expected = topn::aggregate(rows, by_weight(150));
  const std::uint64_t seed = topn::detail::hash_seed();
  for (const std::uint64_t other : {seed * 3, seed * 5, seed * 7, seed}) {
    topn::detail::process_seed = other;
    CHECK(topn::aggregate(rows, by_weight(150)) == expected);
  }
}

TEST_CASE("a key that hid in the tail keeps a true upper bound once it is counted") {
  // Each probe key is light for a long time, and then takes the lead with one heavy row.
  rng random(2);
  auto acc = topn::make_accumulator<weighted>(by_weight(8));
  std::map<std::string, std::uint64_t> truth;
  for (int i = 0; i < 20'000; ++i) {
    const weighted row{std::to_string(random.below(1 + random.below(400))),
                       1 + random.below(1U << random.below(16))};
    acc.add(row);
    truth[row.first] += static_cast<std::uint64_t>(row.second);
    if (i % 50 != 0) continue;
    auto probed = acc;
    probed.add({row.first, 1'000'000'000});
    CHECK(probed.result()[0].upper >= truth[row.first] + 1'000'000'000);
  }
}

TEST_CASE("a reloaded summary remembers its capacity") {
  auto first = topn::make_accumulator<weighted>(by_weight(16));
  auto second = first.fresh();
  first.add_range(std::vector<weighted>{{"p", 4}, {"q", 1}});
  second.add_range(std::vector<weighted>{{"q", 2}, {"r", 6}});
  auto total = topn::decode<weighted>(by_weight(16), topn::encode(first));
  total.merge(second);
  CHECK(total.result() == decltype(total.result()){{"r", 6, 6}, {"p", 4, 4}, {"q", 3, 3}});
  CHECK_THROWS_AS(total.merge(topn::make_accumulator<weighted>(by_weight(8))), topn::merge_error);
}

TEST_CASE("a summary whose counters were all evicted still knows what it lost") {
  auto emptied = topn::make_accumulator<weighted>(by_weight(2));
  int rows = 0;
  do {
    emptied.add({std::to_string(rows++), 5});
  } while (!emptied.result().empty());
  for (const bool comes_first : {true, false}) {
    auto loaded = topn::decode<weighted>(by_weight(2), topn::encode(emptied));
    auto other = loaded.fresh();
    other.add({"0", 100});
    (comes_first ? loaded : other).merge(comes_first ? other : loaded);
    CHECK((comes_first ? loaded : other).result() == decltype(other.result()){{"0", 100, 105}});
  }
}

TEST_CASE("bad weights and overflowing totals are errors") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  auto acc = topn::make_accumulator<weighted>(by_weight(4));
  CHECK_THROWS_WITH_AS(acc.add({"a", -1}), doctest::Contains("negative"), topn::error);
  CHECK_THROWS_AS(acc.add_range(std::vector<weighted>{{"a", -1}}), topn::error);
  CHECK_THROWS_AS(acc.add_range(std::vector<weighted>(3, {"a", most})), topn::sum_overflow);
  acc.add_range(std::vector<weighted>{{"a", most}, {"b", most}});
  CHECK_THROWS_AS(acc.add({"c", 2}), topn::sum_overflow);
  CHECK_THROWS_AS(acc.merge(acc), topn::sum_overflow);
  CHECK(acc.result() == decltype(acc.result()){{"a", most, most}, {"b", most, most}});
  CHECK_THROWS_AS((void)topn::frequent(-1), topn::error);
}

TEST_CASE("frequent runs inside group_by, on floating weights that may be missing") {
  using row = std::tuple<int, int, std::optional<double>>;
  const auto agg = topn::group_by(element<0>, topn::frequent(2, element<1>, element<2>));
  std::vector<row> rows = {{1, 7, 0.5}, {2, 8, {}}, {1, 8, 2}, {1, 7, 0.25}};
  for (int i = 0; i < 1000; ++i) rows.emplace_back(3, i % 2 * i, 0.5);
  const auto acc = [&] {
    auto built = topn::make_accumulator<row>(agg);
    built.add_range(rows);
    return topn::decode<row>(agg, topn::encode(built));
  }();
  using hitters = std::vector<topn::heavy_hitter<int, double>>;
  CHECK(acc.find(1) == hitters{{8, 2, 2}, {7, 0.75, 0.75}});
  CHECK(acc.find(2) == hitters{});
  CHECK(acc.find(3)->front() == hitters::value_type{0, 250, 250});
  // As above, a key that hid in the tail takes the lead. These weights add up without rounding.
  rng random(3);
  auto tail = acc.fresh();
  std::map<int, double> truth;
  for (int i = 0; i < 10'000; ++i) {
    const auto key = static_cast<int>(random.below(1 + random.below(400)));
    const double weight = static_cast<double>(random.below(1U << random.below(16))) / 0x1p30;
    tail.add_range(std::vector<row>{{0, key, weight}});
    truth[key] += weight;
    if (i % 25 != 0) continue;
    auto probed = tail;
    probed.add({0, key, 1});
    const hitters::value_type first = probed.find(0)->front();
    CHECK((first.lower <= truth[key] + 1 && truth[key] + 1 <= first.upper));
  }
  for (const double bad : {-0.5, HUGE_VAL, std::nan("")}) {
    CHECK_THROWS_AS(acc.fresh().add({1, 1, bad}), topn::error);
  }
}

TEST_CASE("keys that were once heavy are not evicted while light ones can go instead") {
  std::vector<int> rows;
  for (int key = 0; key < 150; ++key) rows.insert(rows.end(), 300, key);
  for (int key = 1000; key < 3000; ++key) rows.push_back(key);
  const auto hitters = topn::aggregate(rows, topn::frequent(100));
  REQUIRE(hitters.size() == 100);
  CHECK(hitters.back().lower == 300);

  // A newcomer's bounds are as far apart as the floor has risen.
  rows.insert(rows.end(), 400, -1);
  const auto newcomer = topn::aggregate(rows, topn::frequent(100))[0];
  CHECK(newcomer.key == -1);
  CHECK(newcomer.upper - newcomer.lower < 100);
}
