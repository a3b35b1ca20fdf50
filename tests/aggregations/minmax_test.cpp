#include <support/selection.hpp>
#include <topn/aggregations/min_by.hpp>
#include <topn/aggregations/minmax.hpp>

#include <chrono>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

template <class Row, class Before>
std::optional<Row> best_of(const std::vector<Row>& rows, const Before& before) {
  return rows.empty() ? std::nullopt
                      : std::optional(*std::min_element(rows.begin(), rows.end(), before));
}

template <class T>
std::optional<std::pair<T, T>> both_ends(const std::vector<T>& values) {
  if (values.empty()) return std::nullopt;
  return std::pair(*best_of(values, lesser_number), *best_of(values, greater_number));
}

// Calls `check(values)` on every order and length, and on many mixes of special values.
template <class T>
void for_each_input(const std::function<void(const std::vector<T>&)>& check) {
  rng random(1);
  check({});
  for (const order kind : all_orders) check(numbers<T>(kind, random.below(5000), random));
  for (int trial = 0; trial < 60; ++trial) {
    check(numbers<T>(order::special, random.below(150), random));
  }
}

}  // namespace

static_assert(sizeof(state_t<decltype(minmax()), double>) == 16);
static_assert(std::is_trivially_copyable_v<state_t<decltype(minmax()), std::int64_t>>);

TEST_CASE_TEMPLATE("minmax gives the earliest extremes, and NaN only if all are", T, double,
                   std::int32_t) {
  for_each_input<T>([](const auto& values) { check_law(values, minmax(), both_ends(values)); });
}

TEST_CASE("minimum and maximum each give one end") {
  for_each_input<float>([](const auto& values) {
    check_law(values, minimum(), best_of(values, lesser_number));
    check_law(values, maximum(), best_of(values, greater_number));
  });
  CHECK(aggregate(std::vector{-7.5, -2.25}, maximum()) == -2.25);
}

TEST_CASE_TEMPLATE("every width of number has its extremes", T, std::int8_t, std::uint16_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
  for_each_input<T>([](const auto& values) {
    for_each_isa([&] {
      CHECK(same(aggregate(values, minmax()), both_ends(values)));
      CHECK(aggregate(values, max_by()) == best_of(values, greater_number));
    });
  });
}

TEST_CASE("min_by gives the earliest whole row") {
  using row = std::pair<float, std::size_t>;
  for_each_input<float>([](const auto& values) {
    std::vector<row> rows;
    rows.reserve(values.size());
    for (const float value : values) rows.emplace_back(value, rows.size());
    const auto before = [](const row& a, const row& b) { return lesser_number(a.first, b.first); };
    check_law(rows, min_by(&row::first), best_of(rows, before));
  });
}

TEST_CASE("text is owned, and empty optionals are skipped") {
  using word = std::optional<std::string_view>;
  const std::vector<word> words{std::nullopt, "elm", "ash", std::nullopt, "yew", "oak", "fir"};
  check_law(words, minmax(), std::optional(std::pair<std::string, std::string>("ash", "yew")));
  CHECK(!aggregate(std::vector<word>(3), minimum()));
  const auto by_last = [](std::string_view a, std::string_view b) { return a.back() < b.back(); };
  check_law(words, min_by({}, by_last), std::optional<word>("ash"));
  CHECK(!aggregate(std::vector<word>(3), min_by({}, by_last)));
}

TEST_CASE("durations, enums and flags keep their type") {
  using std::chrono::seconds;
  enum class size : std::uint8_t { s, m, l };
  CHECK(aggregate(std::vector{seconds(3), seconds(-2)}, minimum()) == seconds(-2));
  CHECK(aggregate(std::vector{size::m, size::l, size::s}, maximum()) == size::l);
  CHECK(aggregate(std::vector{true, false}, minmax()) == minmax_result<bool>{false, true});
}

TEST_CASE("load refuses a minimum above the maximum") {
  byte_writer out;
  out.write(std::tuple(true, 2, 1));
  byte_reader in(out.bytes());
  CHECK_THROWS_AS((void)minmax().load<int>(in), decode_error);
}
