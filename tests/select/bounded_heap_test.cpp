#include <support/selection.hpp>
#include <topn/select/bounded_heap.hpp>

#include <memory>

using namespace topn::test;

TEST_CASE("a bounded heap keeps the greatest, and hands back each value that it drops") {
  rng random(1);
  for (const order kind : all_orders) {
    for (const std::size_t capacity : {0U, 1U, 6U, 25U}) {
      topn::bounded_heap<double> heap(capacity);
      std::vector<double> kept;
      for (const double value : numbers<double>(kind, 80, random)) {
        kept.insert(std::upper_bound(kept.begin(), kept.end(), value, greater_number), value);
        const auto dropped = kept.size() > capacity ? std::optional(kept.back()) : std::nullopt;
        if (dropped) kept.pop_back();
        CHECK(same(heap.push(value), dropped));
        if (!kept.empty()) CHECK(same(heap.worst(), kept.back()));
      }
      CHECK(same(heap.sorted(), kept));
      for (; !kept.empty(); kept.pop_back()) CHECK(same(heap.pop(), kept.back()));
      CHECK(heap.empty());
    }
  }
}

TEST_CASE("a bounded heap takes a comparator and move-only values") {
  using box = std::unique_ptr<int>;
  const auto smaller_wins = [](const box& a, const box& b) { return *a > *b; };
  topn::bounded_heap<box, decltype(smaller_wins)> heap(1);
  CHECK(!heap.push(std::make_unique<int>(5)));
  CHECK(**heap.push(std::make_unique<int>(3)) == 5);
  CHECK(**heap.push(std::make_unique<int>(4)) == 4);
  CHECK(*std::move(heap).sorted().front() == 3);
  CHECK_THROWS_AS(topn::bounded_heap<int>(-1), topn::error);
}
