#include <support/law.hpp>
#include <topn/topn.hpp>

#include <chrono>
#include <cmath>
#include <limits>

namespace {

using namespace std::chrono_literals;
using topn::test::rng;
using topn::test::same;

struct reading {
  std::int64_t time;
  double value;
  bool operator==(const reading& other) const {
    return time == other.time && same(value, other.value);
  }
};

// Bursts and gaps in time; values with ties, both zeros, NaN, infinities and magnitudes that would
// drift.
std::vector<reading> make_readings(std::size_t count) {
  rng random(count);
  const double values[] = {0.0, -0.0, 1e300, -1e300, 1e16, 0.1, 3, 3, -7.5, 1e-300};
  std::vector<reading> rows;
  for (std::int64_t time = -100; rows.size() < count;) {
    time += static_cast<std::int64_t>(random.below(200) == 0 ? 300 : random.below(3));
    const double specials[] = {std::nan(""), HUGE_VAL, -HUGE_VAL};
    rows.push_back(
        {time, random.below(100) == 0 ? specials[random.below(3)] : values[random.below(10)]});
  }
  return rows;
}

bool is_even(const reading& row) { return row.time % 2 == 0; }

template <class Agg>
void check_against_rescan(const Agg& agg) {
  const std::vector<reading> rows = make_readings(700);
  for (const std::size_t length : {0U, 1U, 2U, 33U, 150U}) {
    INFO("length ", length);
    auto latest = topn::make_window<reading>(length, agg);
    auto recent = topn::make_window<reading>(length, &reading::time, agg);
    std::size_t first = 0;
    for (std::size_t end = 1; end <= rows.size(); ++end) {
      const auto seen = std::span(rows).first(end);
      latest.add(seen.back());
      recent.add(seen.back());
      while (first < end &&
             rows[first].time + static_cast<std::int64_t>(length) <= seen.back().time) {
        ++first;
      }
      REQUIRE(same(latest.result(), topn::aggregate(seen.last(std::min(length, end)), agg)));
      REQUIRE(same(recent.result(), topn::aggregate(seen.subspan(first), agg)));
      REQUIRE(recent.size() == end - first);
    }
  }
}

// Counts calls of `add` and `merge`, and the rows that all live states hold.
struct tally {
  static inline std::size_t calls = 0;
  static inline std::ptrdiff_t held = 0;

  struct token {
    token() { ++held; }
    token(const token& /*other*/) { ++held; }
    token& operator=(const token&) = default;
    ~token() { --held; }
  };

  struct bounded {
    static int start() { return 0; }
    static void add(int& /*state*/, int /*row*/) { ++calls; }
    static void merge(int& /*state*/, int /*later*/) { ++calls; }
    static int result(int state) { return state; }
  };

  struct growing {
    using state = std::vector<token>;
    static state start() { return {}; }
    static void add(state& rows, int /*row*/) { rows.emplace_back(); }
    static void merge(state& rows, const state& later) { rows.resize(rows.size() + later.size()); }
    static std::size_t result(const state& rows) { return rows.size(); }
  };
};

template <class Agg>
constexpr bool is_constant_time = topn::detail::has_bounded_size<topn::state_t<Agg, double>>();

static_assert(is_constant_time<decltype(topn::all(topn::minmax(), topn::minimum(), topn::count(),
                                                  topn::sum(), topn::mean()))>);

struct shelf {
  const int number;
  bool operator==(const shelf&) const = default;
};

}  // namespace

template <>
struct std::hash<shelf> {
  std::size_t operator()(const shelf& key) const { return std::hash<int>{}(key.number); }
};

TEST_CASE("a window of bounded states equals a rescan") {
  check_against_rescan(topn::all(topn::minmax(&reading::value), topn::sum(&reading::value),
                                 topn::count(), topn::max_by(&reading::value),
                                 topn::where(is_even, topn::mean(&reading::time))));
}

TEST_CASE("a window of growing states equals a rescan") {
  check_against_rescan(topn::all(topn::top(3, &reading::value), topn::top(2000, &reading::value),
                                 topn::group_by(&reading::value, topn::count()),
                                 topn::group_by(&reading::time, topn::mean(&reading::value))));
}

TEST_CASE("a window finds a group while it has rows, however many others come and go") {
  using visit = std::pair<int, std::optional<float>>;
  const auto agg = topn::top_groups(2, &visit::first, topn::sum(&visit::second));
  auto window = topn::make_window<visit>(40, agg);
  rng random(1);
  std::vector<visit> rows;
  while (rows.size() < 3000) {
    const auto key = static_cast<int>(random.below(rows.size() % 600 < 300 ? 3 : 1000));
    window.add(rows.emplace_back(
        key, key == 2 ? std::nullopt : std::optional(0.1F * static_cast<float>(key - 9))));
    auto rescan = topn::make_accumulator<visit>(agg);
    for (const visit& row : std::span(rows).last(window.size())) rescan.add(row);
    REQUIRE(window.result() == rescan.result());
    REQUIRE(window.find(1) == rescan.find(1));
  }
}

TEST_CASE("a window's group key may have const members") {
  auto window = topn::make_window<shelf>(2, topn::group_by({}, topn::count()));
  for (const int number : {1, 2, 2}) window.add({number});
  CHECK(window.result() == std::vector<std::pair<shelf, std::uint64_t>>{{{2}, 2}});
}

TEST_CASE("bounded states cost a constant number of calls a row") {
  auto window = topn::make_window<int>(5000, tally::bounded{});
  for (int i = 0; i < 20'000; ++i) {
    window.add(i);
    (void)window.result();
  }
  CHECK(tally::calls <= 4 * 20'000);
}

TEST_CASE("growing states hold each row once") {
  auto window = topn::make_window<int>(3000, tally::growing{});
  std::ptrdiff_t most = 0;
  for (int i = 0; i < 10'000; ++i) {
    window.add(i);
    most = std::max(most, tally::held);
  }
  CHECK(window.result() == 3000);
  CHECK(most <= 3000);
}

TEST_CASE("a window owns the text of its rows") {
  struct hit {
    std::string_view page;
  };
  auto pages = topn::make_window<std::string_view>(2, topn::top(2));
  auto hits = topn::make_window<hit>(2, topn::group_by(&hit::page, topn::count()));
  const std::string stem(30, '/');
  for (const char last : {'d', 'c', 'a', 'b', 'a'}) {
    const std::string page = stem + last;
    pages.add(page);
    hits.add({page});
  }
  CHECK(pages.result() == std::vector{stem + 'b', stem + 'a'});
  CHECK(hits.result() == decltype(hits.result()){{stem + 'b', 1}, {stem + 'a', 1}});
}

TEST_CASE("advance expires a quiet feed, and time can't go back") {
  using time = std::chrono::sys_time<std::chrono::milliseconds>;
  auto window = topn::make_window<time>(5min, {}, topn::count());
  window.add_range(std::vector{time(0ms), time(1ms)});
  window.advance(time(5min - 1ms));
  CHECK(window.result() == 2);
  window.advance(time(5min));
  CHECK(window.result() == 1);
  CHECK_THROWS_WITH_AS(window.add(time(1min)), doctest::Contains("go back"), topn::error);
  CHECK_THROWS_AS(window.advance(time(1min)), topn::error);
  CHECK(window.result() == 1);
  window.clear();
  CHECK(window.result() == 0);
  window.add(time(0ms));
  CHECK(window.result() == 1);
}

TEST_CASE("spans and times of any units and range agree") {
  const auto kept = []<class Time>(auto span, std::initializer_list<Time> times) {
    auto window = topn::make_window<Time>(span, {}, topn::count());
    window.add_range(times);
    return window.result();
  };
  using limits = std::numeric_limits<std::int64_t>;
  CHECK(kept(10, {0U, 3U}) == 2);
  CHECK(kept(10, {limits::min(), limits::min() + 1}) == 2);
  CHECK(kept(limits::max(), {limits::min(), std::int64_t{1}, limits::max()}) == 2);
  CHECK(kept(2.5, {0U, 1U, 3U}) == 2);
  CHECK(kept(HUGE_VAL, {limits::min(), limits::max()}) == 2);
  CHECK(kept(1, {0.5, 0.75, 1.5}) == 2);
  CHECK(kept(1500ms, {0s, 1s, 2s}) == 2);
  CHECK(kept(std::chrono::hours::max(), {0ns, std::chrono::nanoseconds::max()}) == 2);
  CHECK_THROWS_AS(kept(1, {std::nan("")}), topn::error);
  CHECK_THROWS_AS(kept(-1, {0U}), topn::error);
  CHECK_THROWS_AS((void)topn::make_window<int>(-1, topn::count()), topn::error);
}

TEST_CASE("a window of any length can be copied and assigned, with capturing lambdas") {
  const int scale = 2;
  auto window = topn::make_window<int>(SIZE_MAX, topn::sum([by = scale](int x) { return by * x; }));
  window.add(1);
  auto copy = window;
  copy.add(2);
  CHECK(window.result() == 2);
  window = copy;
  CHECK(window.result() == 6);
}
