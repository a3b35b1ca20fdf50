// What top allocates and copies, and what is left when either throws.

#include <support/selection.hpp>
#include <topn/aggregations/top_k.hpp>

#include <atomic>
#include <cstdlib>

using namespace topn;
using namespace topn::test;

namespace {

std::atomic<std::size_t> allocated_bytes;

template <class F>
std::size_t bytes_allocated_by(const F& f) {
  const std::size_t before = allocated_bytes;
  f();
  return allocated_bytes - before;
}

// Counts its copies and live objects, and throws from the copy that uses up `copies_left`.
struct tracked {
  static inline std::size_t copies_left = SIZE_MAX;
  static inline int alive = 0;
  int key;

  explicit tracked(int value) : key(value) { ++alive; }
  tracked(const tracked& other) : key(other.key) {
    if (--copies_left == 0) throw error("no copy");
    ++alive;
  }
  tracked(tracked&& other) noexcept : key(other.key) { ++alive; }
  tracked& operator=(const tracked&) = delete;
  tracked& operator=(tracked&&) = default;
  ~tracked() { --alive; }
};

std::vector<tracked> rising(int count) {
  std::vector<tracked> rows;
  rows.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) rows.emplace_back(i);
  return rows;
}

template <std::size_t K>
void check_fixed(const std::vector<int>& values) {
  const auto expected = first(K, stable_sorted(values, greater_number));
  const std::span<const int> rows(values);
  bool is_right = false;
  CHECK(bytes_allocated_by([&] {
          auto best = make_accumulator<int>(top<K>()), later = best;
          const std::size_t third = rows.size() / 3;
          for (const int row : rows.first(third)) best.add(row);
          best.add_range(rows.subspan(third, third));
          later.add_range(rows.subspan(2 * third));
          best.merge(later);
          is_right = same(best.result(), expected) && same(aggregate(rows, top<K>()), expected);
        }) == 0);
  CHECK(is_right);
}

}  // namespace

TOPN_NOINLINE void* operator new(std::size_t bytes) {
  allocated_bytes += bytes;
  return std::malloc(bytes);
}
TOPN_NOINLINE void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
TOPN_NOINLINE void operator delete(void* block) noexcept { std::free(block); }
TOPN_NOINLINE void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

TEST_CASE("a fixed k gives the same rows and allocates nothing") {
  rng random(1);
  for (const order kind : all_orders) {
    for (const std::size_t size : {2U, 150U, 8000U}) {
      const auto values = numbers<int>(kind, size, random);
      check_fixed<3>(values);
      check_fixed<200>(values);
      check_fixed<1500>(values);
    }
    const auto values = numbers<int>(kind, 500, random);
    check_law(values, top<200>(), first(200, stable_sorted(values, greater_number)));
  }
  CHECK(aggregate(std::vector{1, 2}, bottom<0>()).empty());
  CHECK(aggregate(std::vector{1, 2}, top<3>().ranked()).back() == ranked_row<int>{2, 1});
}

TEST_CASE("memory follows the rows kept, not k or the input") {
  rng random(2);
  CHECK(bytes_allocated_by([] { (void)top_k<int>{1000}.result(); }) == 0);
  CHECK(bytes_allocated_by([] { (void)aggregate(std::array{1, 2, 3}, top(SIZE_MAX)); }) < 100);
  for (const order kind : all_orders) {
    const auto values = numbers<int>(kind, 100'000, random);
    top_k<int> best{100};
    const auto add_each = [&] {
      for (const int value : values) best.add(value);
    };
    CHECK(bytes_allocated_by([&] { (void)aggregate(values, top(100)); }) <= 100 * sizeof(int));
    CHECK(bytes_allocated_by(add_each) < 1000 * sizeof(int));
    best.clear();
    CHECK(bytes_allocated_by(add_each) == 0);
  }
}

TEST_CASE("of sorted input, only the rows that win are copied") {
  const auto rows = rising(5000);
  tracked::copies_left = SIZE_MAX;
  CHECK(aggregate(rows, top(3, &tracked::key)).front().key == 4999);
  CHECK(SIZE_MAX - tracked::copies_left == 3);
}

TEST_CASE("a copy that throws leaks nothing, and the accumulator can be cleared") {
  const auto rows = rising(120);
  for (std::size_t fatal = 1; fatal < 130; ++fatal) {
    {
      auto best = make_accumulator<tracked>(top(fatal % 2 == 0 ? 5 : 20, &tracked::key));
      const auto fill = [&] {
        for (const tracked& row : rows) best.add(row);
        best.add_range(rows);
        (void)best.result();
      };
      tracked::copies_left = fatal;
      CHECK_THROWS_AS(fill(), error);
      tracked::copies_left = SIZE_MAX;
      best.clear();
      best.add(rows[7]);
      CHECK(best.result().size() == 1);
    }
    CHECK(tracked::alive == 120);
  }
}
