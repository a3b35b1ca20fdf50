// Sliding minmax with a result after every row. Prints type, window, our ns a row and the peer's.

#include "../timing.hpp"
#include "peers.hpp"

#include <topn/topn.hpp>

#include <cstdio>
#include <random>

namespace {

constexpr std::size_t row_count = 8'000'000;

template <class Number>
double our_ranges(std::span<const Number> rows, std::size_t length) {
  auto window = topn::make_window<Number>(length, topn::minmax());
  double total = 0;
  for (const Number row : rows) {
    window.add(row);
    const auto range = window.result();
    total += static_cast<double>(range->max - range->min);
  }
  return total;
}

template <class Number>
void compare(const char* type) {
  std::mt19937_64 random(1);
  std::vector<Number> rows(row_count);
  for (Number& row : rows) row = static_cast<Number>(random() >> 34);
  for (const std::size_t length : {10U, 1000U, 100'000U, 1'000'000U}) {
    double ours = 0;
    double theirs = 0;
    const auto seconds =
        bench::median_seconds(5, {[&] { ours = our_ranges<Number>(rows, length); },
                                  [&] { theirs = peers::deque_ranges<Number>(rows, length); }});
    if (ours != theirs) throw std::logic_error("the windows disagree");
    std::printf("%s\t%zu\t%g\t%g\n", type, length, seconds[0] * 1e9 / row_count,
                seconds[1] * 1e9 / row_count);
  }
}

}  // namespace

int main() {
  compare<double>("double");
  compare<std::int32_t>("int32");
}
