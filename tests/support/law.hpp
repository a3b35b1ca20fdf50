#pragma once

// The one law checker: however the rows are cut, the answer is the reference's.

#include <support/same.hpp>
#include <topn/core/accumulator.hpp>
#include <topn/run/parallel.hpp>
#include <topn/simd/isa.hpp>
#include <topn/wire/encode.hpp>

#include <doctest/doctest.h>

#include <random>
#include <span>
#include <vector>

// Lets every state compile its encoding. The checker leaves out those whose shape has this name.
template <class T>
  requires(topn::detail::layout_of<T>() == topn::detail::layout::none)
struct topn::codec<T> {
  static constexpr std::string_view name = "unencodable";
  static void encode(byte_writer& /*out*/, const T& /*value*/) { std::abort(); }
  static T decode(byte_reader& /*in*/) { std::abort(); }
};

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

// `acc` as bytes, or none if its state can't be encoded.
template <class Acc>
std::vector<std::byte> bytes_of(const Acc& acc) {
  const std::string types = detail::signature_of<typename Acc::row_type>(acc.aggregation()).types;
  return types.find("unencodable") == std::string::npos ? encode(acc) : std::vector<std::byte>();
}

// Replaces `acc` by what its bytes decode to, if it has any.
template <class Acc>
void pass_through_bytes(Acc& acc) {
  const std::vector<std::byte> bytes = bytes_of(acc);
  if (!bytes.empty()) acc = decode<typename Acc::row_type>(acc.aggregation(), bytes);
}

// Adds `rows` by a random mix of single rows, ranges and merges of recursively built parts, some of
// which pass through bytes.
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
    if (random.below(4) == 0) pass_through_bytes(acc);
    if (way == 2) return add_at_random(acc, rows.subspan(cut), random, depth - 1);
    Acc later = acc.fresh();
    add_at_random(later, rows.subspan(cut), random, depth - 1);
    if (random.below(4) == 0) pass_through_bytes(later);
    if (way == 3) return acc.merge(later);
    acc.merge(std::move(later));
  }
}

enum class precision { exact, approximate };

// Calls `check(result)` on the answer from every way of running `agg` over `rows`. An exact
// aggregation must also encode to the same bytes every way.
template <class Row, class Agg, class Check>
void check_every_way(const std::vector<Row>& rows, const Agg& agg, const Check& check,
                     precision kind = precision::exact) {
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
    const std::vector<std::byte> bytes = bytes_of(acc);
    for (int trial = 0; trial < 3; ++trial) {
      acc.clear();
      add_at_random(acc, all, random, 4);
      expect("random cuts", acc.result());
      const bool same_bytes = kind == precision::approximate || bytes_of(acc) == bytes;
      CHECK(same_bytes);
    }
    pass_through_bytes(acc);
    expect("moved out", std::move(acc).result());
  });
}

// Checks that every way of running `agg` over `rows` gives `expected`, bit for bit.
template <class Row, class Agg, class Expected>
void check_law(const std::vector<Row>& rows, const Agg& agg, const Expected& expected) {
  check_every_way(rows, agg, [&](const auto& result) { return same(result, expected); });
}

}  // namespace topn::test
