#include "contender.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace bench {
namespace {

template <class T>
struct with_id {
  T key;
  std::int64_t id;
};

// Local to this file, so that the linker can't swap in an algorithm built with other flags.
struct better {
  bool operator()(const auto& a, const auto& b) const { return b < a; }
  bool operator()(const order_row& a, const order_row& b) const { return b.fee < a.fee; }
  template <class T>
  bool operator()(const with_id<T>& a, const with_id<T>& b) const {
    return b.key < a.key;
  }
};

template <class Row>
void select_and_sort(std::span<Row> rows, std::size_t k, auto before) {
  const auto middle = rows.begin() + static_cast<std::ptrdiff_t>(k);
  std::nth_element(rows.begin(), middle - 1, rows.end(), before);
  std::sort(rows.begin(), middle - 1, before);
}

/// The best k of `make(0)` to `make(size - 1)`, by the usual loop over a heap.
template <class Row>
std::vector<Row> by_queue(std::size_t size, std::size_t k, const auto& make) {
  std::priority_queue<Row, std::vector<Row>, better> heap;
  std::size_t i = 0;
  for (; i < k; ++i) heap.push(make(i));
  for (; i < size; ++i) {
    if (!better()(make(i), heap.top())) [[likely]] {
      continue;
    }
    heap.pop();
    heap.push(make(i));
  }
  std::vector<Row> best(k);
  for (; !heap.empty(); heap.pop()) best[heap.size() - 1] = heap.top();
  return best;
}

template <class Row>
double queue(std::span<Row> rows, std::size_t k) {
  return digest_of(
      by_queue<Row>(rows.size(), k, [rows](std::size_t i) -> const Row& { return rows[i]; }));
}

template <class T>
double queue_with_ids(std::span<T> rows, std::size_t k) {
  const auto best = by_queue<with_id<T>>(rows.size(), k, [rows](std::size_t i) {
    return with_id<T>{rows[i], static_cast<std::int64_t>(i)};
  });
  return digest_of(k, [&](std::size_t i) { return rows[static_cast<std::size_t>(best[i].id)]; });
}

template <class Row>
double partial_sort_copy(std::span<Row> rows, std::size_t k) {
  std::vector<Row> best(k);
  std::partial_sort_copy(rows.begin(), rows.end(), best.begin(), best.end(), better());
  return digest_of(best);
}

template <class Row>
double partial_sort(std::span<Row> rows, std::size_t k) {
  std::partial_sort(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(k), rows.end(),
                    better());
  return digest_of(rows.first(k));
}

template <class Row>
double nth_in_place(std::span<Row> rows, std::size_t k) {
  select_and_sort(rows, k, better());
  return digest_of(rows.first(k));
}

template <class Row>
double nth_on_copy(std::span<Row> rows, std::size_t k) {
  const std::span<Row> copy = scratch<Row>(rows.size());
  std::ranges::copy(rows, copy.begin());
  select_and_sort(copy, k, better());
  return digest_of(std::vector<Row>(copy.data(), copy.data() + k));
}

template <class Row>
double nth_on_pointers(std::span<Row> rows, std::size_t k) {
  const std::span<const Row*> pointers = scratch<const Row*>(rows.size());
  std::iota(pointers.begin(), pointers.end(), rows.data());
  select_and_sort(pointers, k, [](const Row* a, const Row* b) { return better()(*a, *b); });
  std::vector<Row> best;
  best.reserve(k);
  for (const Row* row : pointers.first(k)) best.push_back(*row);
  return digest_of(best);
}

template <class T>
double nth_with_ids(std::span<T> rows, std::size_t k) {
  const std::span<with_id<T>> pairs = scratch<with_id<T>>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) pairs[i] = {rows[i], static_cast<std::int64_t>(i)};
  select_and_sort(pairs, k, better());
  return digest_of(k, [&](std::size_t i) { return rows[static_cast<std::size_t>(pairs[i].id)]; });
}

/// Streams through a buffer of 2k rows that nth_element halves whenever it is full.
template <class T>
double nth_on_buffer(std::span<T> rows, std::size_t k) {
  std::vector<T> kept(rows.data(), rows.data() + k);
  kept.reserve(2 * k);
  T worst = std::ranges::min(kept);
  for (const T row : rows.subspan(k)) {
    if (row <= worst) [[likely]] {
      continue;
    }
    kept.push_back(row);
    if (kept.size() < 2 * k) continue;
    std::nth_element(kept.data(), kept.data() + k - 1, kept.data() + 2 * k, better());
    kept.resize(k);
    worst = kept.back();
  }
  return nth_in_place<T>(kept, k);
}

template <class T>
double both_ends(std::span<T> rows, std::size_t /*k*/) {
  const auto [least, greatest] = std::ranges::minmax(rows);
  return digest(least) + 2 * digest(greatest);
}

template <class T, class Order>
double first_in(std::span<T> rows, std::size_t /*k*/) {
  return digest(*std::min_element(rows.begin(), rows.end(), Order()));
}

template <class Row>
void add_for_any_row(roster& all) {
  all.add<Row>({{"top", "rows"}, "std::partial_sort_copy", partial_sort_copy<Row>});
  all.add<Row>({{"top", "rows", "batches", "add"}, "std::priority_queue", queue<Row>});
  all.add<Row>({{"top", "rows"}, "std::nth_element", nth_on_copy<Row>});
  all.add<Row>({{"rows"}, "std::nth_element on pointers", nth_on_pointers<Row>});
}

}  // namespace

void add_standard_library(roster& all) {
  for_each_number_type([&]<class T>(T) {
    add_for_any_row<T>(all);
    all.add<T>({{"indices", "zip"}, "std::priority_queue", queue_with_ids<T>});
    all.add<T>({{"indices", "zip"}, "std::nth_element", nth_with_ids<T>});
    all.add<T>({{"batches"}, "std::nth_element", nth_on_buffer<T>});
    all.add<T>({{"partial_sort"}, "std::partial_sort", partial_sort<T>});
    all.add<T>({{"partial_sort"}, "std::nth_element", nth_in_place<T>});
    all.add<T>({{"minmax"}, "std::ranges::minmax", both_ends<T>});
    all.add<T>({{"min_by"}, "std::min_element", first_in<T, std::less<>>});
    all.add<T>({{"max_by"}, "std::max_element", first_in<T, better>});
  });
  add_for_any_row<order_row>(all);
  add_for_any_row<tuple_row>(all);
  add_for_any_row<std::string>(all);
}

}  // namespace bench
