// This program replaces operator new, to make each allocation fail in turn and to count memory.

#include <support/law.hpp>
#include <topn/topn.hpp>

#include <atomic>
#include <cstdlib>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

std::atomic<std::int64_t> live_blocks = 0;
std::atomic<std::size_t> bytes_taken = 0;
std::atomic<std::int64_t> fuse = -1;  // The point that fails is the one that finds this at 0.

void may_fail() {
  if (fuse-- == 0) throw std::bad_alloc();
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  may_fail();
  ++live_blocks;
  bytes_taken += bytes;
  // Whole blocks come from malloc, which stands just before the aligned part.
  void* const whole = std::malloc(bytes + alignment + sizeof(void*));
  void* aligned = static_cast<char*>(whole) + sizeof(void*);
  std::size_t room = bytes + alignment;
  static_cast<void**>(std::align(alignment, bytes, aligned, room))[-1] = whole;
  return aligned;
}

void release(void* block) noexcept {
  if (block == nullptr) return;
  --live_blocks;
  std::free(static_cast<void**>(block)[-1]);
}

// Runs `work` with its first point of failure failing, then its second, until it gets through.
template <class Work>
void fail_at_every_point(const Work& work) {
  for (std::int64_t point = 0;; ++point) {
    const std::int64_t before = live_blocks;
    fuse = point;
    try {
      work();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the leak check follows.
    }
    const bool reached = fuse.exchange(-1) < 0;
    const bool leaked = live_blocks != before;
    REQUIRE_FALSE(leaked);
    if (reached) continue;
    CHECK(point > 10);
    return;
  }
}

struct sale {
  std::string shop;
  double amount;
};

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t to) {
  return allocate(bytes, static_cast<std::size_t>(to));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*to*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*to*/) noexcept {
  release(block);
}

TEST_CASE("an allocation or callback may throw anywhere: nothing leaks, and clear recovers") {
  rng random(1);
  std::vector<sale> sales(45);
  for (auto& [shop, amount] : sales) {
    shop = "a name too long to be inline " + std::to_string(random.below(11) * random.below(2));
    amount = random.unit() * (random.below(9) == 0 ? 1e200 : 1);
  }
  const auto amount = [](const sale& row) { return may_fail(), row.amount; };
  const auto shop = [](const sale& row) -> const auto& { return may_fail(), row.shop; };
  const auto stats = group_by(shop, all(sum(amount), top(2, amount))).sorted();
  const auto totals = [](const auto& groups) {
    double total = 0;
    for (const auto& group : groups) total += std::get<0>(group.second);
    return total;
  };
  const double expected = totals(aggregate(sales, stats));

  bool recovers = true;
  fail_at_every_point([&] {
    auto acc = make_accumulator<sale>(stats);
    try {
      for (const sale& row : std::span(sales).first(15)) acc.add(row);
      auto later = acc;
      later.add_range(std::span(sales).subspan(15));
      acc.merge(std::move(later));
      (void)decode<sale>(stats, encode(acc)).result();
    } catch (const std::bad_alloc&) {
      acc.clear();
      acc.add_range(sales);
      recovers = recovers && totals(acc.result()) == expected;
    }
  });
  CHECK(recovers);

  fail_at_every_point([&] { (void)detail::aggregate_on(2, sales, stats); });
  fail_at_every_point([&] { (void)detail::aggregate_on(5, sales, stats); });

  while (sales.size() < detail::min_drafted_rows) sales.push_back(sales[sales.size() % 45]);
  fail_at_every_point(
      [&] { (void)aggregate(sales, group_by(&sale::shop, top(2, &sale::amount))); });
}

TEST_CASE("memory follows the rows kept, not k and not the range of exponents") {
  using row = std::pair<int, double>;
  constexpr std::size_t groups = 1 << 15;
  std::vector<row> rows(2 * groups);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {i % groups * 7919, 0.1 * double(i)};
  bytes_taken = 0;
  auto acc =
      make_accumulator<row>(group_by(element<0>, all(top(10'000, element<1>), sum(element<1>))));
  acc.add_range(rows);
  // Counting every block that growth has left behind.
  CHECK(bytes_taken < 300 * groups);
}

TEST_CASE("an empty grouping allocates nothing") {
  bytes_taken = 0;
  const auto groups = aggregate(std::vector<int>(), group_by({}, top(5)));
  const std::size_t taken = bytes_taken;
  CHECK(taken == 0);
  CHECK(groups.empty());
}
