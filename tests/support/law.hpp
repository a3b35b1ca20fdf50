#pragma once

// The one law checker: however the rows are cut, the answer is the reference's.

#include <support/same.hpp>
#include <topn/core/accumulator.hpp>
#include <topn/run/parallel.hpp>
#include <topn/simd/isa.hpp>

#include <doctest/doctest.h>

#include <random>
#include <span>
#include <vector>

namespace topn::test {

// Seeded, and the same on every standard library, which the standard distributions are not.
class rng {
 public:
  explicit rng(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(engine_() % limit); }
  double unit() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

template <class F>
void for_each_isa(const F& f) {
  for (const simd::isa isa : {simd::isa::portable, simd::isa::neon, simd::isa::avx2}) {
    if (!simd::force(isa)) continue;
    INFO("instruction set ", static_cast<int>(isa));
    f();
  }
  simd::force(simd::detect());
}

// Adds `rows` by a random mix of single rows, ranges and merges of recursively built parts.
template <class Acc, class Row>
void add_at_random(Acc& acc, std::span<const Row> rows, rng& random, int depth) {
  const std::size_t way = random.below(depth == 0 ? 2 : 6);
  if (way == 0) {
    for (const Row& row : rows) acc.add(row);
  } else if (way == 1) {
    acc.add_range(rows);
  } else {
    const std::size_t cut = random.below(rows.size() + 1);
    add_at_random(acc, rows.first(cut), random, depth - 1);
    if (way == 2) return add_at_random(acc, rows.subspan(cut), random, depth - 1);
    Acc later = acc.fresh();
    add_at_random(later, rows.subspan(cut), random, depth - 1);
    if (way == 3) return acc.merge(later);
    acc.merge(std::move(later));
  }
}

// Calls `check(result)` on the answer from every way of running `agg` over `rows`.
template <class Row, class Agg, class Check>
void check_every_way(const std::vector<Row>& rows, const Agg& agg, const Check& check) {
  const std::span<const Row> all(rows);
  rng random(rows.size());
  const auto expect = [&](const char* way, const result_t<Agg, Row>& result) {
    INFO(doctest::String(way), ", ", rows.size(), " rows");
    CHECK(check(result));
  };
  for_each_isa([&] {
    expect("one call", aggregate(all, agg));
    expect("threads", detail::aggregate_on(2 + random.below(4), all, agg));
    auto acc = make_accumulator<Row>(agg);
    for (const Row& row : rows) acc.add(row);
    expect("one row at a time", acc.result());
    for (int trial = 0; trial < 3; ++trial) {
      acc.clear();
      add_at_random(acc, all, random, 4);
      expect("random cuts", acc.result());
    }
    expect("moved out", std::move(acc).result());
  });
}

// Checks that every way of running `agg` over `rows` gives `expected`, bit for bit.
template <class Row, class Agg, class Expected>
void check_law(const std::vector<Row>& rows, const Agg& agg, const Expected& expected) {
  check_every_way(rows, agg, [&](const auto& result) { return same(result, expected); });
}

}  // namespace topn::test
