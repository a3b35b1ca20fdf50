// Exact sums of arrays, beside std::accumulate and one vectorised read.

#include "sums_peer.hpp"

#include <topn/topn.hpp>

#include <benchmark/benchmark.h>

#include <cmath>
#include <random>

namespace {

template <class T, class Draw>
void compare(const std::string& input, std::size_t count, Draw draw) {
  std::mt19937_64 random(count);
  const auto values = std::make_shared<std::vector<T>>(count);
  for (T& value : *values) value = static_cast<T>(draw(random));
  const auto enter = [&](const char* name, auto run) {
    const std::string title = input + "/" + std::to_string(count) + "/" + name;
    benchmark::RegisterBenchmark(title.c_str(), [=](benchmark::State& state) {
      for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(run(*values));
    })->UseRealTime();
  };
  enter("topn", [](const auto& rows) { return topn::aggregate(rows, topn::sum()); });
  enter("threads",
        [](const auto& rows) { return topn::aggregate(topn::parallel{2}, rows, topn::sum()); });
  enter("accumulate", [](const auto& rows) { return bench::accumulate<T>(rows); });
  enter("read", [](const auto& rows) { return bench::read_once(std::as_bytes(std::span(rows))); });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (const std::size_t count : {10'000U, 10'000'000U}) {
    compare<double>("double, uniform", count, std::uniform_real_distribution(0.0, 1.0));
    compare<double>("double, normal", count, std::normal_distribution(0.0, 100.0));
    compare<double>("double, 1e-100 to 1e100", count, [](auto& random) {
      return std::pow(10.0, std::uniform_real_distribution(-100.0, 100.0)(random));
    });
    compare<float>("float, normal", count, std::normal_distribution(0.0, 100.0));
    compare<std::int32_t>("int32", count, std::uniform_int_distribution<std::int32_t>(INT32_MIN));
    compare<std::int64_t>("int64", count, std::uniform_int_distribution(-(1LL << 38), 1LL << 38));
  }
  benchmark::RunSpecifiedBenchmarks();
}
