#include <support/selection.hpp>
#include <topn/aggregations/top_k.hpp>

#include <memory>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

struct player {
  int id;
  std::string name;
  double score;

  [[nodiscard]] auto fields() const { return std::tie(id, name, score); }
};

std::vector<player> players(order kind, std::size_t size, rng& random) {
  // Short names, a long common prefix, a zero byte and bytes above 127.
  const std::string stems[] = {"", "a", std::string("a\0", 2), "\xE9t", "a long common prefix "};
  std::vector<player> rows;
  for (const double score : numbers<double>(kind, size, random)) {
    const std::string suffix = random.below(4) == 0 ? "" : std::to_string(random.below(2000));
    rows.push_back({static_cast<int>(rows.size()), stems[random.below(5)] + suffix, score});
  }
  return rows;
}

bool by_score(const player& a, const player& b) { return greater_number(a.score, b.score); }

// Calls `check(rows, k)` on players in every order.
void for_each_case(const std::function<void(const std::vector<player>&, std::size_t)>& check) {
  rng random(1);
  for (const order kind : all_orders) {
    for (const std::size_t k : {1 + random.below(16), 17 + random.below(60)}) {
      INFO("order ", static_cast<int>(kind), ", k ", k);
      check(players(kind, random.below(400), random), k);
    }
  }
  // Enough rows for a sample, and for batches that are longer than a window of keys.
  check(players(order::walk, 5000, random), 30);
  // Batches that rise by name as well as by score, behind a common prefix.
  auto rising = players(order::ascending, 900, random);
  for (player& row : rising) row.name = "a long common prefix " + std::to_string(9000 - row.id);
  check(rising, 20);
}

// The rows that SQL's RANK() or DENSE_RANK() numbers up to k.
std::vector<std::pair<std::size_t, player>> sql_ranks(const std::vector<player>& rows,
                                                      std::size_t k, bool dense) {
  std::vector<std::pair<std::size_t, player>> ranked;
  std::size_t rank = 0;
  for (const player& row : stable_sorted(rows, by_score)) {
    if (ranked.empty() || by_score(ranked.back().second, row)) {
      rank = dense ? rank + 1 : ranked.size() + 1;
    }
    if (rank > k) break;
    ranked.emplace_back(rank, row);
  }
  return ranked;
}

using ints = std::vector<int>;

}  // namespace

TEST_CASE("top of numbers is a stable sort cut at k") {
  rng random(2);
  for (const order kind : all_orders) {
    const auto values = numbers<float>(kind, random.below(1500), random);
    const auto sorted = stable_sorted(values, greater_number);
    for (const std::size_t k : {0U, 1U, 16U, 17U, 200U, 2000U}) {
      check_law(values, top(k), first(k, sorted));
    }
  }
}

TEST_CASE("whole rows are kept, ranked by a member") {
  for_each_case([](const auto& rows, std::size_t k) {
    check_law(rows, top(k, &player::score), first(k, stable_sorted(rows, by_score)));
  });
}

TEST_CASE("several keys rank in turn, each in its own direction") {
  for_each_case([](const auto& rows, std::size_t k) {
    const auto before = [](const player& a, const player& b) {
      return a.name != b.name ? a.name < b.name : by_score(a, b);
    };
    check_law(rows, bottom(k, by(&player::name, reversed(&player::score))),
              first(k, stable_sorted(rows, before)));
  });
}

TEST_CASE("ties at the cut are kept and numbered as in SQL") {
  for_each_case([](const auto& rows, std::size_t k) {
    const auto best = top(k, &player::score);
    check_law(rows, best.with_ties().ranked(), sql_ranks(rows, k, false));
    auto dense = sql_ranks(rows, k, true);
    check_law(rows, best.ranked().dense(), dense);
    const auto same_rank = [](const auto& a, const auto& b) { return a.first == b.first; };
    dense.erase(std::unique(dense.begin(), dense.end(), same_rank), dense.end());
    check_law(rows, best.distinct_keys().ranked(), dense);
  });
  const ints values{9, 9, 6, 6, 2};
  CHECK(aggregate(values, top(3)) == ints{9, 9, 6});
  CHECK(aggregate(values, top(3).with_ties()) == ints{9, 9, 6, 6});
  CHECK(aggregate(values, top(3).dense()) == values);
  CHECK(aggregate(values, top(3).distinct_keys()) == ints{9, 6, 2});
  CHECK(aggregate(values, top(2).ranked()) == std::vector<ranked_row<int>>{{1, 9}, {2, 9}});
}

TEST_CASE("a comparator decides alone, and empty keys are skipped") {
  const auto key = [](const player& row) {
    return row.id % 7 == 0 ? std::nullopt : std::optional<std::string_view>(row.name);
  };
  const auto shorter = [](std::string_view a, std::string_view b) { return a.size() < b.size(); };
  for_each_case([&](const auto& rows, std::size_t k) {
    auto kept = stable_sorted(
        rows, [&](const player& a, const player& b) { return shorter(b.name, a.name); });
    std::erase_if(kept, [&](const player& row) { return !key(row); });
    check_law(rows, top(k, key, shorter), first(k, kept));
  });
  const auto by_magnitude = [](int a, int b) { return std::abs(a) < std::abs(b); };
  CHECK(aggregate(ints{-9, 4, -1, 7}, top(2, {}, by_magnitude)) == ints{-9, 7});
}

TEST_CASE("borrowed text is compared by content, and kept as a copy") {
  std::string line;
  top_k<std::string_view> words{20};
  for (char letter = 'a'; letter <= 'z'; ++letter) words.add(line = std::string(30, letter));
  CHECK(words.result().front() == std::string(30, 'z'));
  CHECK(words.result().back() == std::string(30, 'g'));
  CHECK(!words.may_keep("a"));
  CHECK(words.may_keep(std::string("zz")));
}

TEST_CASE("no value of a type is special") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const std::vector<double> odd{std::numeric_limits<double>::quiet_NaN(), inf, 4, -1};
  CHECK(same(aggregate(odd, bottom(3)), std::vector{-1.0, 4.0, inf}));
  CHECK(same(aggregate(odd, top(3, {}, std::greater<>())), std::vector{-1.0, 4.0, inf}));
  CHECK(aggregate(ints{INT32_MIN, -4, 6}, top(SIZE_MAX)) == ints{6, -4, INT32_MIN});
  std::vector<bool> flags(100);
  flags[70] = true;
  auto raised = make_accumulator<bool>(top(2));
  for (const bool flag : {false, false, true}) raised.add(flag);
  CHECK(raised.result() == std::vector{true, false});
  CHECK(aggregate(flags, top(20)) ==
        stable_sorted(first(20, std::vector(flags.begin() + 60, flags.end())), std::greater<>()));
}

TEST_CASE("a negative k, or a merge with another k, throws") {
  CHECK_THROWS_WITH_AS((void)top(-1), "k can't be negative: -1", error);
  top_k<int> two{2};
  two.add(1);
  CHECK_THROWS_AS(two.merge(top_k<int>{3}), merge_error);
  two.merge(two);
  CHECK(two.result() == ints{1, 1});
}

TEST_CASE("may_keep is false only for a key that would be rejected") {
  rng random(3);
  for (const std::size_t k : {0U, 3U, 40U}) {
    top_k<int> best{k};
    std::size_t refused = 0;
    for (const int value : numbers<int>(order::random, 600, random)) {
      const ints kept = best.result();
      const bool rejected = kept.size() == k && (k == 0 || value <= kept.back());
      CHECK((best.may_keep(value) || rejected));
      if (k == 3) CHECK(best.may_keep(value) != rejected);
      refused += best.may_keep(value) ? 0U : 1U;
      best.add(value);
    }
    CHECK(refused > 300);
  }
}

TEST_CASE("rows may be move-only, with no default constructor and no order") {
  struct ticket {
    explicit ticket(int value) : number(std::make_unique<int>(value)) {}
    [[nodiscard]] int value() const { return *number; }
    std::unique_ptr<int> number;
  };
  for (const int k : {2, 30}) {
    bottom_k<ticket, &ticket::value> early{k}, late{k};
    std::vector<ticket> rest;
    for (int i = 100; i > 0; --i) {
      early.add(ticket(2 * i));
      rest.emplace_back(2 * i + 1);
    }
    late.add_range(std::move(rest));
    early.merge(std::move(late));
    const std::vector<ticket> kept = std::move(early).result();
    REQUIRE(std::ssize(kept) == k);
    for (int i = 0; i < k; ++i) CHECK(kept[static_cast<std::size_t>(i)].value() == i + 2);
  }
}

TEST_CASE("an accumulator that was moved from can be used again") {
  top_k<int> source{2};
  source.add_range(ints{5, 6, 7});
  const top_k<int> target = std::move(source);
  source.add(1);  // NOLINT(bugprone-use-after-move)
  CHECK(source.result() == ints{1});
  CHECK(target.result() == ints{7, 6});
}

TEST_CASE("load refuses rows that top could not have kept") {
  const auto load = [](const auto& agg, const ints& rows) {
    byte_writer out;
    out.write(rows);
    byte_reader in(out.bytes());
    return agg.result(agg.template load<int>(in));
  };
  CHECK(load(top(2), {5, 5}) == ints{5, 5});
  CHECK_THROWS_AS(load(top(2), {4, 5}), decode_error);
  CHECK_THROWS_AS(load(top(2), {5, 5, 5}), decode_error);
  CHECK_THROWS_AS(load(top(2).with_ties(), {5, 5, 4}), decode_error);
  CHECK_THROWS_AS(load(top(2).dense(), {5, 5, 4, 3}), decode_error);
  CHECK_THROWS_AS(load(top(2).distinct_keys(), {5, 5}), decode_error);
}
