#include <support/big_sum.hpp>
#include <support/law.hpp>
#include <topn/aggregations/count.hpp>
#include <topn/aggregations/mean.hpp>
#include <topn/aggregations/sum.hpp>
#include <topn/combinators/all.hpp>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <limits>

using namespace topn;
using namespace topn::test;

namespace {

constexpr auto sum_and_mean = all(sum(), mean());
using totals = std::tuple<double, std::optional<double>>;

double from_bits(std::uint64_t bits) { return std::bit_cast<double>(bits); }

void check_doubles(const std::vector<double>& rows, double total, double average) {
  check_law(rows, sum_and_mean, totals(total, average));
}

void check_against_big_sum(const std::vector<double>& rows) {
  big_sum exact;
  for (const double row : rows) exact.add(row);
  check_doubles(rows, exact.over(1), exact.over(rows.size()));
}

template <class T>
void check_integers(std::size_t n) {
  rng random(n);
  std::vector<T> rows(n);
  std::int64_t total = 0;
  for (T& row : rows) {
    row = random.below(2) == 0 ? std::numeric_limits<T>::max() : static_cast<T>(random.bits());
    total += row;
  }
  for_each_isa([&] { CHECK(static_cast<std::int64_t>(aggregate(rows, sum())) == total); });
}

}  // namespace

TEST_CASE("sums and means of doubles are exact across the whole exponent range") {
  rng random(1);
  for (const std::size_t spread :
       {1U, 20U, 50U, 51U, 53U, 54U, 70U, 101U, 102U, 104U, 130U, 2047U}) {
    for (const std::size_t n : {1U, 2U, 3U, 9U, 70U, 600U, 3000U}) {
      for (const std::size_t lowest :
           {std::size_t{0}, random.below(2048 - spread), 2047 - spread}) {
        const std::uint64_t signs = std::uint64_t{random.below(2)} << 63;
        std::vector<double> rows(n);
        for (double& row : rows) {
          const std::uint64_t fraction = random.bits() << random.below(64) >> 12;
          const std::uint64_t exponent = lowest + random.below(spread);
          const auto earlier = std::bit_cast<std::uint64_t>(rows[random.below(n)]);
          row =
              from_bits(random.below(5) == 0 ? earlier ^ signs
                                             : (random.bits() & signs) | exponent << 52 | fraction);
        }
        check_against_big_sum(rows);
      }
    }
  }
}

TEST_CASE_TEMPLATE("the last bit of the least value counts, in any rounding mode", T, float,
                   double) {
  using Bits = detail::bits_t<T>;
  constexpr int fraction = std::numeric_limits<T>::digits - 1;
  constexpr int greatest = 2 * std::numeric_limits<T>::max_exponent - 2;
  rng random(4);
  const auto value = [&](int exponent) {
    const auto digits = static_cast<Bits>(random.below(2) == 0 ? ~std::uint64_t{0} : random.bits());
    const Bits bits = (digits & ((Bits{1} << fraction) - 1)) | 1 | Bits(exponent) << fraction;
    return random.below(2) == 0 ? std::bit_cast<T>(bits) : -std::bit_cast<T>(bits);
  };
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    for (const int top :
         {90, 101, 102, 103, 152, 153, 154, 200, greatest - 14, greatest - 13, greatest}) {
      for (const int gap : {0, 48, 49, 50, 77, 78, 79, 99, 100, 101, 128, 129, 130}) {
        if (gap >= top) continue;
        // Pairs that cancel, so that the total is the one small value.
        const T least = value(top - gap);
        std::vector<T> rows(7 + 2 * random.below(12), least);
        for (std::size_t i = 1; i < rows.size(); i += 2) rows[i + 1] = -(rows[i] = value(top));
        std::swap(rows[0], rows[random.below(rows.size())]);
        std::fesetround(mode);
        for_each_isa([&] { CHECK(same(aggregate(rows, sum()), static_cast<double>(least))); });
      }
    }
  }
}

TEST_CASE("a total rounds once, to even, however far away the deciding bit is") {
  for (const double nudge : {0.0, 0x1p-60, -0x1p-60, 0x1p-700, -0x1p-700}) {
    check_against_big_sum({1.0, 0x1p-53, nudge});
    check_against_big_sum({-0x1.0000000000001p0, -0x1p-53, nudge});
    check_against_big_sum({0x1.fffffffffffffp1023, 0x1p970, nudge});
  }
}

TEST_CASE("cancellation loses nothing, in any order") {
  std::vector<double> rows = {-1e16, 0.5, 3, 1e16};
  do {
    check_doubles(rows, 3.5, 0.875);
  } while (std::ranges::next_permutation(rows).found);
  check_doubles({1.7e308, 1.7e308, -1.7e308, -1.7e308}, 0.0, 0.0);
}

TEST_CASE("infinities and NaN act as in IEEE, with one NaN and one zero") {
  const double infinity = from_bits(0x7FF0'0000'0000'0000);
  const double quiet_nan = from_bits(0x7FF8'0000'0000'0000);
  check_doubles({1.7e308, 1.7e308}, infinity, 1.7e308);
  check_doubles({infinity, 2.5, infinity}, infinity, infinity);
  check_doubles({infinity, 2.5, from_bits(0xFFF0'0000'0000'0000)}, quiet_nan, quiet_nan);
  check_doubles({from_bits(0x8000'0000'0000'0000)}, 0.0, 0.0);
  std::vector<double> many(5000, 1.0);
  many[4000] = from_bits(~std::uint64_t{0});
  check_doubles(many, quiet_nan, quiet_nan);
}

TEST_CASE("a total that outgrows 128 bits by repetition stays exact") {
  auto acc = make_accumulator<double>(sum_and_mean);
  acc.add_range(std::vector{1.0, 0x1p-90});
  for (int i = 0; i < 60; ++i) acc.merge(acc);
  acc.add(-0x1p60);
  CHECK(std::get<0>(acc.result()) == 0x1p-30);
}

TEST_CASE("a wide total stays exact through many large terms, and a change of sign") {
  auto acc = make_accumulator<double>(sum([](double row) { return row; }));
  for (const double row : {0x1p-900, 0x1p900, -0x1p900}) acc.add(row);
  const double large = from_bits(0x41FF'FFFF'FFFF'FFFF);  // All ones, at the top of a limb.
  for (int i = 0; i < 8192; ++i) acc.add(large);
  CHECK(acc.result() == 8192 * large);
  for (int i = 0; i < 2 * 8192; ++i) acc.add(-large);
  CHECK(acc.result() == -8192 * large);
  for (int i = 0; i < 200; ++i) acc.merge(acc);
  acc.add(large * 0x1p213);
  CHECK(acc.result() == 0x1p-700);
}

TEST_CASE("floats add as the doubles they equal, subnormals too") {
  rng random(2);
  for (const std::uint32_t lowest : {0U, 1U, 100U, 225U}) {
    std::vector<float> rows(1100);
    big_sum exact;
    for (float& row : rows) {
      const auto exponent = static_cast<std::uint32_t>(lowest + random.below(30));
      const auto bits = static_cast<std::uint32_t>(random.bits() & 0x807F'FFFF);
      row = std::bit_cast<float>(bits | exponent << 23);
      const double subnormal = (bits >> 31 != 0 ? -0x1p-149 : 0x1p-149) * (bits << 1 >> 1);
      exact.add(exponent == 0 ? subnormal : row);
    }
    check_law(rows, sum(), exact.over(1));
  }
}

TEST_CASE("narrow integers do not wrap") {
  CHECK(aggregate(std::vector<int>(3, 900'000'000), sum()) == 2'700'000'000);
  for (const std::size_t n : {63U, 70'001U}) {
    check_integers<std::int8_t>(n);
    check_integers<std::uint16_t>(n);
    check_integers<std::int32_t>(n);
    check_integers<std::uint32_t>(n);
  }
}

TEST_CASE("a mean of integers is the nearest double, in any rounding mode") {
  rng random(5);
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<std::int64_t> rows(1 + random.below(std::size_t{1} << random.below(14)));
      const auto near_a_power = (std::ssize(rows) << random.below(45)) - 1 + trial % 3;
      rows[0] = trial % 2 == 0 ? near_a_power
                               : static_cast<std::int64_t>(random.bits()) >> random.below(64);
      big_sum exact;
      exact.add(rows[0]);
      const std::optional expected = exact.over(rows.size());
      std::fesetround(mode);
      const std::optional found = aggregate(rows, mean());
      std::fesetround(FE_TONEAREST);
      CHECK(same(found, expected));
    }
  }
}

TEST_CASE("only an integer total that does not fit overflows, and a mean never does") {
  rng random(3);
  std::vector<std::int64_t> rows(700);
  big_sum exact;
  for (auto& row : rows) exact.add(row = static_cast<std::int64_t>(random.bits() >> 1));
  CHECK_THROWS_AS((void)aggregate(rows, sum()), sum_overflow);
  CHECK(same(aggregate(rows, mean()), std::optional(exact.over(700))));
  for (std::size_t i = 0; i < 700; ++i) rows.push_back(-rows[i]);
  rows.push_back(INT64_MIN);
  check_law(rows, sum_and_mean, std::tuple(INT64_MIN, std::optional(-0x1p63 / 1401)));

  std::vector<std::uint64_t> naturals = {UINT64_MAX};
  CHECK(aggregate(naturals, sum()) == UINT64_MAX);
  naturals.push_back(1);
  CHECK_THROWS_AS((void)aggregate(naturals, sum()), sum_overflow);
}

TEST_CASE("no rows give zero or nothing, and empty optionals are counted but not summed") {
  using row = std::optional<double>;
  const auto stats = all(count(), sum(), mean());
  check_law(std::vector<row>{}, stats, std::tuple(0U, 0.0, row()));
  check_law(std::vector<row>{1.5, {}, 2.5}, stats, std::tuple(3U, 4.0, row(2.0)));
}

TEST_CASE("durations keep their unit") {
  using namespace std::chrono;
  const std::vector<duration<int, std::milli>> rows(3, milliseconds(900'000'000));
  const auto [total, average] = aggregate(rows, sum_and_mean);
  CHECK(total.count() == 2'700'000'000);
  CHECK(average->count() == 9e8);
}
