// Also built under ThreadSanitizer.

#include <support/groups.hpp>
#include <support/law.hpp>
#include <topn/topn.hpp>

#include <atomic>
#include <numeric>
#include <thread>

using namespace topn;
using namespace topn::test;

namespace {

using row = std::pair<std::int64_t, int>;

std::vector<row> some_rows(std::size_t count, std::size_t groups) {
  rng random(groups);
  std::vector<row> rows(count);
  for (auto& [key, value] : rows) {
    key = static_cast<std::int64_t>(random.below(groups)) * 1'000'003;
    value = static_cast<int>(random.below(50));
  }
  return rows;
}

}  // namespace

TEST_CASE("each way of sharing groups among threads gives the serial answer") {
  const auto stats = group_by(element<0>, all(count(), top(3, element<1>)));
  for (const std::size_t groups : {5U, 40'000U}) {
    const std::vector<row> rows = some_rows(60'000, groups);
    const auto expected = aggregate(rows, stats);
    for (const std::size_t threads : {2U, 3U, 8U, 9U}) {
      CHECK(same(detail::aggregate_on(threads, rows, stats), expected));
    }
  }
}

TEST_CASE("parts of any size merge in order, whichever of them share keys") {
  using entry = std::pair<std::string, double>;
  const auto stats = group_by(element<0>, all(sum(element<1>), max_by(element<0>)));
  rng random(7);
  std::vector<state_t<decltype(stats), entry>> parts;
  auto whole = make_accumulator<entry>(stats);
  for (const std::size_t size : {64U, 0U, 14'000U, 3U, 14'000U, 0U}) {
    auto part = whole.fresh();
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t key = random.below(2 * size);
      part.add({std::string(key % 20, '-') + std::to_string(key), 1 / (random.unit() - 0.5)});
    }
    whole.merge(part);
    parts.push_back(part.state());
  }
  CHECK(same(stats.result_of_parts(parts, 2), whole.result()));
}

TEST_CASE("small inputs start no threads, and large ones do") {
  std::atomic<bool> elsewhere = false;
  const auto watched = sum([&elsewhere, caller = std::this_thread::get_id()](std::int64_t value) {
    if (std::this_thread::get_id() != caller) elsewhere = true;
    return value;
  });
  CHECK(aggregate(parallel{8}, std::vector<std::int64_t>(1000, 1), watched) == 1000);
  CHECK_FALSE(elsewhere);
  CHECK(aggregate(parallel{2U}, std::vector<std::int64_t>(600'000, 1), watched) == 600'000);
  CHECK(elsewhere);
  CHECK(parallel{}.threads() >= 1);
  CHECK_THROWS_AS(parallel{-1}, error);
}

TEST_CASE("a key that has most of the rows is not left to one thread") {
  std::vector<row> rows = some_rows(100'000, 1'000'000);
  const auto sharded = [&] {
    return detail::rows_suit_shards<row>(group_by(element<0>, count()), std::span<const row>(rows),
                                         2);
  };
  CHECK(sharded());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].first *= i % 2 == 0;
  CHECK_FALSE(sharded());
}

TEST_CASE("the exception from the earliest part reaches the caller") {
  std::vector<int> rows(1000);
  std::iota(rows.begin(), rows.end(), 0);
  const auto picky = [](int value) {
    if (value >= 400) throw std::invalid_argument(std::to_string(value));
    return value;
  };
  CHECK_THROWS_WITH((void)detail::aggregate_on(4, rows, sum(picky)), "400");
  for (const std::size_t threads : {2U, 3U, 4U}) {
    CHECK_THROWS_WITH((void)detail::aggregate_on(threads, rows, group_by(picky, count())), "400");
    CHECK_THROWS_WITH((void)detail::aggregate_on(threads, rows, group_by({}, sum(picky))), "400");
  }
  std::atomic<int> calls = 0;
  const auto once = [&](int value) { return ++calls == 10 ? picky(400) : value; };
  CHECK_THROWS_WITH((void)detail::aggregate_on(2, rows, group_by(once, count())), "400");
}

TEST_CASE("const calls are safe beside each other, with rows held back or pending") {
  const std::vector<row> rows = some_rows(5000, 300);
  const auto best = group_by(element<0>, top(3, element<1>));
  const auto expected = aggregate(rows, best);
  auto acc = make_accumulator<row>(best);
  for (const row& each : rows) acc.add(each);
  std::atomic<int> agreeing = 0;
  detail::run_tasks(4, [&, &shared = std::as_const(acc)](std::size_t /*task*/) {
    agreeing += shared.size() == expected.size() && same(shared.result(), expected);
  });
  CHECK(agreeing == 4);
}
