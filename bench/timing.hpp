#pragma once

// Times rivals in turn, so that a slow spell of the machine falls on all of them alike.

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

/// The median seconds that each of `rivals` takes, over `rounds` rounds.
inline std::vector<double> median_seconds(std::size_t rounds,
                                          const std::vector<std::function<void()>>& rivals) {
  std::vector<std::vector<double>> times(rivals.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      rivals[i]();
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      times[i].push_back(took.count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[rounds / 2]);
  }
  return medians;
}

}  // namespace bench
