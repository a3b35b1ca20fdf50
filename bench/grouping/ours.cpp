#include "workload.hpp"

#include <topn/topn.hpp>

namespace bench {
namespace {

enum class way : std::uint8_t { range, one_at_a_time, two_threads };

template <class Row, class Agg>
outcome run(way how, const std::vector<Row>& rows, const Agg& agg) {
  return timed([&] {
    if (how == way::two_threads) return topn::aggregate(topn::parallel{2}, rows, agg);
    auto acc = topn::make_accumulator<Row>(agg);
    if (how == way::range) {
      acc.add_range(rows);
    } else {
      for (const Row& row : rows) acc.add(row);
    }
    (void)acc.size();
    state_is_built();
    return std::move(acc).result();
  });
}

template <class Key>
outcome run_task(way how, const std::vector<row<Key>>& rows, task what) {
  using namespace topn;
  const auto key = [] {
    if constexpr (std::same_as<Key, pair_key>) {
      return by(&row<Key>::region, &row<Key>::shop);
    } else {
      return &row<Key>::key;
    }
  }();
  const auto value = &row<Key>::value;
  switch (what.kind) {
    case job::count:
      return run(how, rows, group_by(key, count()));
    case job::sum:
      return run(how, rows, group_by(key, sum(value)));
    case job::minmax:
      return run(how, rows, group_by(key, minmax(value)));
    case job::top:
      return run(how, rows, group_by(key, top(what.k, value)));
    case job::several:
      return run(how, rows, group_by(key, all(count(), sum(value), minmax(value))));
    default:
      return run(how, rows, top_groups(what.k, key, count()));
  }
}

contender in_way(way how) {
  return [how](const table& rows, task what) {
    return std::visit([&](const auto& typed) { return run_task(how, typed, what); }, rows);
  };
}

const bool entered = enter("topn", in_way(way::range)) &&
                     enter("topn-add", in_way(way::one_at_a_time)) &&
                     enter("topn-threads", in_way(way::two_threads));

}  // namespace
}  // namespace bench
