#pragma once

// Each job as a good programmer writes it by hand, on any hash map.

#include "workload.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace bench {

struct extremes {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void add(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
};

struct statistics {
  std::uint64_t count = 0;
  double sum = 0;
  extremes range;
};

template <template <class, class> class Map, class Key>
class hand_written {
  using Row = row<Key>;
  /// Two 32-bit keys are fastest as one 64-bit key.
  using MapKey = std::conditional_t<std::same_as<Key, pair_key>, std::uint64_t, Key>;

 public:
  explicit hand_written(const std::vector<Row>& rows) : rows_(rows) {}

  [[nodiscard]] outcome run(task what) const {
    const auto itself = [](auto state) { return state; };
    switch (what.kind) {
      case job::count:
        return grouped<std::uint64_t>(count, itself);
      case job::sum:
        return grouped<double>([](double& sum, const Row& r) { sum += r.value; }, itself);
      case job::minmax:
        return grouped<extremes>([](extremes& range, const Row& r) { range.add(r.value); },
                                 [](extremes range) { return std::optional(range); });
      case job::top:
        return what.k == 1 ? best_row() : best_rows(what.k);
      case job::several:
        return several();
      default:
        return top_groups(what.k);
    }
  }

 private:
  static constexpr auto count = [](std::uint64_t& rows, const Row& /*row*/) { ++rows; };

  template <class State, class Add>
  [[nodiscard]] Map<MapKey, State> build(Add add) const {
    Map<MapKey, State> map;
    for (const Row& r : rows_) {
      if constexpr (std::same_as<Key, pair_key>) {
        add(map[std::bit_cast<std::uint64_t>(pair_key{r.region, r.shop})], r);
      } else {
        add(map[r.key], r);
      }
    }
    state_is_built();
    return map;
  }

  template <class State, class Add, class Finish>
  [[nodiscard]] outcome grouped(Add add, Finish finish) const {
    return timed([&] {
      auto map = build<State>(add);
      std::vector<std::pair<MapKey, decltype(finish(State()))>> groups;
      groups.reserve(map.size());
      for (auto& [key, state] : map) groups.emplace_back(key, finish(std::move(state)));
      return groups;
    });
  }

  [[nodiscard]] outcome best_row() const {
    using Best = std::optional<Row>;
    const auto add = [](Best& best, const Row& r) {
      if (!best || r.value > best->value) best = r;
    };
    return grouped<Best>(add, [](Best best) {
      std::vector<Row> one;
      one.push_back(std::move(*best));
      return one;
    });
  }

  /// A priority queue for each group, as its vector, so that the result can take it over.
  [[nodiscard]] outcome best_rows(std::size_t k) const {
    using Heap = std::vector<Row>;
    const auto better = [](const Row& a, const Row& b) { return a.value > b.value; };
    const auto add = [=](Heap& heap, const Row& r) {
      if (heap.size() < k) {
        heap.push_back(r);
      } else if (better(r, heap.front())) {
        std::pop_heap(heap.begin(), heap.end(), better);
        heap.back() = r;
      } else {
        return;
      }
      std::push_heap(heap.begin(), heap.end(), better);
    };
    return grouped<Heap>(add, [=](Heap heap) {
      std::sort(heap.begin(), heap.end(), better);
      return heap;
    });
  }

  [[nodiscard]] outcome several() const {
    const auto add = [](statistics& all, const Row& r) {
      ++all.count;
      all.sum += r.value;
      all.range.add(r.value);
    };
    return grouped<statistics>(add, [](const statistics& all) {
      return std::tuple(all.count, all.sum, std::optional(all.range));
    });
  }

  [[nodiscard]] outcome top_groups(std::size_t k) const {
    return timed([&] {
      const auto map = build<std::uint64_t>(count);
      std::vector<std::pair<MapKey, std::uint64_t>> best(std::min(k, map.size()));
      std::partial_sort_copy(
          map.begin(), map.end(), best.begin(), best.end(), [](const auto& a, const auto& b) {
            return a.second != b.second ? a.second > b.second : a.first < b.first;
          });
      return best;
    });
  }

  const std::vector<Row>& rows_;
};

/// Each peer's `Map` needs a name of its own: GCC 12 gives aliases of one name the same symbol,
/// even in unnamed namespaces, and every peer would then run the same map.
template <template <class, class> class Map>
outcome run_by_hand(const table& rows, task what) {
  const auto run = [&]<class Key>(const std::vector<row<Key>>& typed) {
    return hand_written<Map, Key>(typed).run(what);
  };
  return std::visit(run, rows);
}

}  // namespace bench
