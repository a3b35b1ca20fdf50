// Windows beside the code that one would write without the library, both at -O2.
//
//   bench_everyday_windows [NAME]
//
// For each case whose name holds NAME, and each length, prints our ns a row and theirs four times:
// by rows and then by time, each with a result after every row and then only now and then.

#include "../timing.hpp"
#include "by_hand.hpp"

#include <topn/topn.hpp>

#include <cmath>
#include <cstdio>
#include <random>

namespace {

constexpr std::size_t row_count = 200'000;
constexpr std::size_t rows_per_rare_result = 1000;

struct event {
  std::int64_t time;  // One tick apart on average.
  double price;       // Log-normal, in whole cents.
  int amount;
  int shop;          // One of 12.
  int user;          // One of a million.
  std::string page;  // One of 200, skewed.
};

std::vector<event> make_events() {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> cents(7, 1);
  const auto below = [&](std::uint64_t end) { return static_cast<int>(random() % end); };
  std::vector<event> events;
  for (std::int64_t time = 0; events.size() < row_count; time += below(3)) {
    const int page = below(1 + random() % 200);
    events.push_back({time, std::round(cents(random)) / 100, below(1000), below(12),
                      below(1'000'000), "/page/" + std::to_string(page)});
  }
  return events;
}

/// A result as a number that does not depend on the order of its groups.
template <class Result>
double digest(const Result& result) {
  if constexpr (std::is_arithmetic_v<Result>) {
    return static_cast<double>(result);
  } else if constexpr (requires { *result; }) {
    return digest(*result);
  } else if constexpr (requires { result.second; }) {
    return digest(result.second);
  } else {
    double total = 0;
    for (const auto& part : result) total += digest(part);
    return total;
  }
}

/// Adds every event, and sums the results that it takes after each `period` of them.
[[gnu::noinline]] double run(std::span<const event> events, std::size_t period, auto window,
                             auto add, auto result) {
  double total = 0;
  std::size_t wait = period;
  for (const event& row : events) {
    add(window, row);
    if (--wait != 0) continue;
    total += digest(result(window, row));
    wait = period;
  }
  return total;
}

struct contest {
  std::vector<event> events = make_events();
  std::string_view wanted;

  /// `value` is what the `Hand` keeps of an event. Each side's `result` is given its window.
  template <class Hand>
  void compare(std::string_view name, auto agg, auto our_result, auto value,
               auto their_result) const {
    if (name.find(wanted) == std::string_view::npos) return;
    for (const std::int64_t length : {100, 10'000}) {
      const auto time_both = [&](const auto& window, auto stamp_of) {
        const auto our_add = [](auto& ours, const event& row) { ours.add(row); };
        const auto their_add = [=](Hand& theirs, const event& row) {
          theirs.add(std::invoke(value, row), stamp_of(row));
          theirs.expire(stamp_of(row) - length);
        };
        for (const std::size_t period : {std::size_t{1}, rows_per_rare_result}) {
          double ours = 0;
          double theirs = 0;
          const auto seconds = bench::median_seconds(
              3, {[&] { ours = run(events, period, window, our_add, our_result); },
                  [&] { theirs = run(events, period, Hand(), their_add, their_result); }});
          if (std::abs(ours - theirs) > 1e-9 * ours) throw std::logic_error("the windows disagree");
          for (const double each : seconds) std::printf("\t%.3g", each * 1e9 / row_count);
        }
      };
      std::printf("%s\t%jd", name.data(), std::intmax_t{length});
      time_both(topn::make_window<event>(length, agg),
                [first = events.data()](const event& row) { return &row - first; });
      time_both(topn::make_window<event>(length, &event::time, agg),
                [](const event& row) { return row.time; });
      std::puts("");
    }
  }

  template <class Hand>
  void compare(std::string_view name, auto agg, auto value, auto their_result) const {
    compare<Hand>(
        name, agg, [](const auto& ours, const event&) { return ours.result(); }, value,
        [=](const Hand& theirs, const event&) { return std::invoke(their_result, theirs); });
  }
};

void compare_scalars(const contest& all) {
  using whole = by_hand::tallied<int, by_hand::totals<std::int64_t>>;
  using floating = by_hand::tallied<double, by_hand::totals<double>>;
  using least = by_hand::extreme<double, std::less<>>;
  using greatest = by_hand::extreme<int, std::greater<>>;
  const auto mean = [](const auto& total) {
    return static_cast<double>(total.sum) / static_cast<double>(total.count);
  };
  all.compare<whole>("count", topn::count(), &event::amount, &whole::count);
  all.compare<whole>("sum of ints", topn::sum(&event::amount), &event::amount, &whole::sum);
  all.compare<whole>("mean of ints", topn::mean(&event::amount), &event::amount, mean);
  all.compare<floating>("sum of doubles", topn::sum(&event::price), &event::price, &floating::sum);
  all.compare<floating>("mean of doubles", topn::mean(&event::price), &event::price, mean);
  all.compare<least>("minimum of doubles", topn::minimum(&event::price), &event::price,
                     &least::best);
  all.compare<greatest>("maximum of ints", topn::maximum(&event::amount), &event::amount,
                        &greatest::best);
  using ordered = by_hand::tallied<double, by_hand::ordered>;
  for (const std::size_t k : {3U, 50U}) {
    all.compare<ordered>("top " + std::to_string(k), topn::transform(&event::price, topn::top(k)),
                         &event::price, [k](const ordered& values) { return values.top(k); });
  }
}

void compare_groups(const contest& all) {
  using totals = by_hand::totals<std::int64_t>;
  using by_int = by_hand::tallied<std::pair<int, int>, by_hand::grouped<int>>;
  using by_text = by_hand::tallied<std::pair<std::string, int>, by_hand::grouped<std::string>>;
  const auto keyed = [](auto key) {
    return [key](const event& row) { return std::pair(row.*key, row.amount); };
  };
  const auto amount = topn::sum(&event::amount);
  all.compare<by_int>("sum by 12 ints", topn::group_by(&event::shop, amount), keyed(&event::shop),
                      [](const by_int& shops) { return shops.list(&totals::sum); });
  all.compare<by_text>("count by 200 strings", topn::group_by(&event::page, topn::count()),
                       keyed(&event::page),
                       [](const by_text& pages) { return pages.list(&totals::count); });
  all.compare<by_int>(
      "sum by a million ints, find one", topn::group_by(&event::user, amount),
      [](const auto& users, const event& row) { return users.find(row.user); }, keyed(&event::user),
      [](const by_int& users, const event& row) { return users.groups.at(row.user).sum; });
}

}  // namespace

int main(int argc, char** argv) {
  const contest all{.wanted = argc > 1 ? argv[1] : ""};
  compare_scalars(all);
  compare_groups(all);
}
