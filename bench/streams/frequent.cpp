// `frequent` beside a batch-purging sketch that is given at least as much memory.
//
//   bench_frequent integer|string SKEW [FILE]
//
// Prints a line of figures for each size of sketch, and writes the stream to FILE for other peers.

#include "../timing.hpp"
#include "peers.hpp"

#include <topn/topn.hpp>

#include <malloc.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>

namespace {

constexpr std::size_t row_count = 8'000'000;
constexpr double key_count = 1e8;

/// Keys whose ranks follow a power law; with a skew of 0, nearly all are distinct.
std::vector<std::uint64_t> integer_stream(double skew) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit;
  const double range = std::pow(key_count, 1 - skew) - 1;
  std::vector<std::uint64_t> keys(row_count);
  for (std::uint64_t& key : keys) {
    key = static_cast<std::uint64_t>(std::pow(1 + unit(random) * range, 1 / (1 - skew)));
    for (int round = 0; round < 2; ++round) key = (key ^ key >> 31) * 0xD6E8'FEB8'6659'FD93;
  }
  return keys;
}

/// The same keys as words of 6 to 20 letters.
std::vector<std::string> string_stream(double skew) {
  std::vector<std::string> words;
  for (std::uint64_t key : integer_stream(skew)) {
    std::string& word = words.emplace_back(6 + (key >> 20) % 15, 'a');
    for (char& letter : word) letter = static_cast<char>('a' + (key = std::rotl(key, 7)) % 26);
  }
  return words;
}

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

template <class Key>
std::size_t our_bytes(std::span<const Key> keys, std::size_t capacity) {
  const std::size_t before = heap_bytes();
  auto acc = topn::make_accumulator<Key>(topn::frequent(capacity));
  acc.add_range(keys);
  return heap_bytes() - before;
}

std::uint64_t widest_gap(const auto& estimates) {
  std::uint64_t widest = 0;
  for (const auto& entry : estimates) widest = std::max(widest, entry.upper - entry.lower);
  return widest;
}

template <class Key>
void compare(const std::vector<Key>& stream, const char* file) {
  const std::span<const Key> keys(stream);
  for (const std::size_t slots : {15U << 9, 15U << 15}) {  // Boost's tables come in these sizes.
    const std::size_t before = heap_bytes();
    std::size_t budget = 0;
    peers::purging_sketch(keys, slots, 0, [&] { budget = heap_bytes() - before; });
    std::size_t capacity = slots / 3;
    std::size_t bytes = 0;
    while ((bytes = our_bytes(keys, capacity)) > budget) capacity -= capacity / 8;

    std::uint64_t our_gap = 0;
    std::uint64_t their_gap = 0;
    const auto one_at_a_time = [&] {
      auto acc = topn::make_accumulator<Key>(topn::frequent(capacity));
      for (const Key& key : keys) acc.add(key);
      our_gap = widest_gap(acc.result());
    };
    const auto seconds = bench::median_seconds(
        3, {one_at_a_time,
            [&] { our_gap = widest_gap(topn::aggregate(keys, topn::frequent(capacity))); },
            [&] { their_gap = widest_gap(peers::purging_sketch(keys, slots, capacity, [] {})); }});
    std::printf("%zu\t%zu\t%zu", capacity, bytes, budget);
    for (const double each : seconds) std::printf("\t%g", each * 1e9 / row_count);
    std::printf("\t%ju\t%ju\n", std::uintmax_t{our_gap}, std::uintmax_t{their_gap});
  }
  if (file == nullptr) return;
  std::ofstream out(file);
  for (const Key& key : keys) out << key << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return std::fputs("usage: bench_frequent integer|string SKEW [FILE]\n", stderr), 2;
  const double skew = std::stod(argv[2]);
  if (std::string_view(argv[1]) == "string") {
    compare(string_stream(skew), argv[3]);
  } else {
    compare(integer_stream(skew), argv[3]);
  }
}
