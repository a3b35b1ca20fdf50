#include "contender.hpp"

#include <topn/topn.hpp>

namespace bench {
namespace {

template <class Row>
constexpr auto best(std::size_t k) {
  if constexpr (std::same_as<Row, order_row>) {
    return topn::top(k, &order_row::fee);
  } else {
    return topn::top(k);
  }
}

template <class Row>
double one_call(std::span<Row> rows, std::size_t k) {
  return digest_of(topn::aggregate(rows, best<Row>(k)));
}

template <class T>
double indices(std::span<T> rows, std::size_t k) {
  const std::vector<std::size_t> found = topn::top_indices(rows, k);
  return digest_of(k, [&](std::size_t i) { return rows[found[i]]; });
}

template <class T>
double zipped(std::span<T> rows, std::size_t k) {
  const auto found =
      topn::aggregate(topn::zip(rows, ids(rows.size())), topn::top(k, topn::element<0>));
  return digest_of(k, [&](std::size_t i) { return std::get<0>(found[i]); });
}

template <class T>
double in_batches(std::span<T> rows, std::size_t k) {
  topn::top_k<T> kept{k};
  for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
    kept.add_range(rows.subspan(first, std::min(batch_rows, rows.size() - first)));
  }
  return digest_of(std::move(kept).result());
}

template <class T>
double one_by_one(std::span<T> rows, std::size_t k) {
  topn::top_k<T> kept{k};
  for (const T row : rows) kept.add(row);
  return digest_of(std::move(kept).result());
}

template <class T>
double in_place(std::span<T> rows, std::size_t k) {
  topn::partial_sort(rows, k, std::greater<>());
  return digest_of(rows.first(k));
}

template <class T>
double both_ends(std::span<T> rows, std::size_t /*k*/) {
  const auto [least, greatest] = *topn::aggregate(rows, topn::minmax());
  return digest(least) + 2 * digest(greatest);
}

template <class T>
double least(std::span<T> rows, std::size_t /*k*/) {
  return digest(*topn::aggregate(rows, topn::min_by()));
}

template <class T>
double greatest(std::span<T> rows, std::size_t /*k*/) {
  return digest(*topn::aggregate(rows, topn::max_by()));
}

}  // namespace

void add_topn(roster& all) {
  for_each_number_type([&]<class T>(T) {
    all.add<T>({{"top"}, "topn", one_call<T>});
    all.add<T>({{"indices"}, "topn", indices<T>});
    all.add<T>({{"zip"}, "topn", zipped<T>});
    all.add<T>({{"batches"}, "topn", in_batches<T>});
    all.add<T>({{"add"}, "topn", one_by_one<T>});
    all.add<T>({{"partial_sort"}, "topn", in_place<T>});
    all.add<T>({{"minmax"}, "topn", both_ends<T>});
    all.add<T>({{"min_by"}, "topn", least<T>});
    all.add<T>({{"max_by"}, "topn", greatest<T>});
  });
  all.add<order_row>({{"rows"}, "topn", one_call<order_row>});
  all.add<tuple_row>({{"rows"}, "topn", one_call<tuple_row>});
  all.add<std::string>({{"rows"}, "topn", one_call<std::string>});
}

}  // namespace bench
