#pragma once

// Each public name beside the code that one would write without the library, both at -O2.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bench {

struct trade {
  std::int64_t account;  // About eight trades to an account, at addresses 4,096 apart.
  int venue;             // One of 12.
  int shares;
  double price;  // Log-normal, in whole cents.
  std::optional<float> fee;
  std::string symbol;  // 1 to 5 letters, skewed.
};

/// One input, as rows and as columns.
struct day {
  std::span<const trade> trades;
  std::span<const double> prices;
  std::span<const int> shares;
};

/// Inputs of `size` rows each. Small ones are many, so that no branch predictor can learn them.
const std::vector<day>& days(std::size_t size);

inline constexpr std::size_t sizes[] = {20, 1'000, 1'000'000};

/// Registers `ours(day)` and `by_hand(day)` at each size.
void compare(const std::string& name, auto ours, auto by_hand) {
  for (const std::size_t size : sizes) {
    const auto enter = [&](const char* side, auto run) {
      const auto time = [=](benchmark::State& state) {
        const std::vector<day>& inputs = days(size);
        std::size_t next = 0;
        for ([[maybe_unused]] auto step : state) {
          benchmark::DoNotOptimize(run(inputs[next]));
          next = next + 1 < inputs.size() ? next + 1 : 0;
        }
      };
      const std::string title = name + "/" + std::to_string(size) + "/" + side;
      benchmark::RegisterBenchmark(title.c_str(), time)->UseRealTime();
    };
    enter("topn", ours);
    enter("hand", by_hand);
  }
}

void compare_groups();
void compare_scans();
void compare_selections();

}  // namespace bench
