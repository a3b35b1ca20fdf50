#pragma once

#include <topn/core/column.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/parts.hpp>
#include <topn/core/queue.hpp>
#include <topn/core/shape.hpp>
#include <topn/core/storage.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// Calls `f(index)` for each index below `N`, in order.
template <std::size_t N, class F>
TOPN_INLINE void for_each_index(F&& f) {
  with_indices<N>([&](auto... i) TOPN_INLINE_LAMBDA { (f(i), ...); });
}

/// The tuple of `f(index)` for each index below `N`, evaluated in order.
template <std::size_t N, class F>
TOPN_INLINE auto tuple_of(F&& f) {
  return with_indices<N>([&](auto... i) { return std::tuple<decltype(f(i))...>{f(i)...}; });
}

/// Whether an aggregation must be handed a move-only row itself, not a look at it.
template <class Agg, class State, class Row>
concept takes_row = !deep_copyable<State> || !requires(const Agg& agg, State& state,
                                                       const Row& row) { agg.add(state, row); };

/// Calls `add(index, row)` for each aggregation. A move-only row goes last to the one that keeps
/// it.
template <class States, class... Aggs, class Given, class Add>
TOPN_INLINE void share_row(const std::tuple<Aggs...>& /*aggs*/, Given&& row, Add add) {
  using Row = std::remove_cvref_t<Given>;
  constexpr std::size_t count = sizeof...(Aggs);
  if constexpr (deep_copyable<Row> || std::is_lvalue_reference_v<Given>) {
    for_each_index<count>([&](auto i) TOPN_INLINE_LAMBDA { add(i, std::as_const(row)); });
  } else {
    const auto takes = []<std::size_t I>(std::integral_constant<std::size_t, I>) {
      return std::bool_constant<takes_row<std::tuple_element_t<I, std::tuple<Aggs...>>,
                                          std::tuple_element_t<I, States>, Row>>{};
    };
    with_indices<count>([&](auto... i) {
      static_assert((decltype(takes(i))::value + ...) <= 1,
                    "topn: only one aggregation in all() can keep a move-only row");
    });
    for_each_index<count>([&](auto i) {
      if constexpr (!decltype(takes(i))::value) add(i, std::as_const(row));
    });
    for_each_index<count>([&](auto i) {
      if constexpr (decltype(takes(i))::value) add(i, std::forward<Given>(row));
    });
  }
}

/// The `I`-th part of each cell.
template <std::size_t I, class Cells>
struct part_cells {
  Cells cells;
  TOPN_INLINE auto& operator()(group_id id) const { return get<I>(cells(id)); }
};

struct no_adder {
  TOPN_INLINE void operator()(auto& /*cell*/, group_id /*id*/, std::size_t /*i*/) const noexcept {}
};

/// An adder for the `I`-th part of a cell, and one for later parts.
template <std::size_t I, class Adder, class Later>
struct part_adder {
  Adder adder;
  Later later;

  TOPN_INLINE void operator()(auto& cell, group_id id, std::size_t i) const {
    adder(get<I>(cell), id, i);
    later(cell, id, i);
  }
};

/// A column for each aggregation of an `all`.
template <class Row, class... Aggs>
struct all_column {
  static constexpr std::size_t count = sizeof...(Aggs);
  using State = std::tuple<state_t<Aggs, Row>...>;
  using cell = std::tuple<typename column_t<Aggs, Row>::cell...>;
  std::tuple<column_t<Aggs, Row>...> columns;

  template <class Cells, class Rows>
  static constexpr bool shares_loop =
      (!has_own_loop<column_t<Aggs, Row>, Aggs, Cells, Rows> && ...);

  [[nodiscard]] cell start(const auto& all) const {
    return tuple_of<count>([&](auto i) { return get<i>(columns).start(get<i>(all.aggs)); });
  }
  [[nodiscard]] std::size_t start_cost(const auto& all) const {
    return with_indices<count>(
        [&](auto... i) { return (std::max)({get<i>(columns).start_cost(get<i>(all.aggs))...}); });
  }
  void grow(const auto& all, std::size_t groups) {
    for_each_index<count>([&](auto i) { get<i>(columns).grow(get<i>(all.aggs), groups); });
  }
  template <class Given>
  TOPN_INLINE void add(const auto& all, cell& own, group_id id, Given&& row) {
    const auto add_to = [&]<class R>(auto i, R&& shared) TOPN_INLINE_LAMBDA {
      get<i>(columns).add(get<i>(all.aggs), get<i>(own), id, std::forward<R>(shared));
    };
    share_row<State>(all.aggs, std::forward<Given>(row), add_to);
  }
  /// Where every column has an adder, they share one loop.
  template <class Cells, class Rows>
    requires(!shares_loop<Cells, Rows>)
  void add_batch(const auto& all, Cells cells, const group_id* ids, const Rows& rows) {
    for_each_index<count>([&]<std::size_t I>(std::integral_constant<std::size_t, I>) {
      add_to_groups(get<I>(columns), get<I>(all.aggs), part_cells<I, Cells>{cells}, ids, rows);
    });
  }
  void merge(const auto& all, cell& own, group_id id, State&& later) {
    for_each_index<count>([&](auto i) {
      get<i>(columns).merge(get<i>(all.aggs), get<i>(own), id, std::move(get<i>(later)));
    });
  }
  [[nodiscard]] State state(const auto& all, const cell& own, group_id id) const {
    return tuple_of<count>(
        [&](auto i) { return get<i>(columns).state(get<i>(all.aggs), get<i>(own), id); });
  }
  [[nodiscard]] State take(const auto& all, cell& own, group_id id) {
    return tuple_of<count>(
        [&](auto i) { return get<i>(columns).take(get<i>(all.aggs), get<i>(own), id); });
  }
  TOPN_INLINE void expect(group_id id) const noexcept {
    for_each_index<count>([&](auto i) TOPN_INLINE_LAMBDA { get<i>(columns).expect(id); });
  }
  void clear() noexcept {
    for_each_index<count>([&](auto i) { get<i>(columns).clear(); });
  }

  /// For the columns from `I` on.
  template <std::size_t I = 0, class Cells, class Rows>
  TOPN_INLINE auto adder(const auto& all, Cells cells, const Rows& rows) {
    if constexpr (I == count) {
      return no_adder{};
    } else {
      auto own = get<I>(columns).adder(get<I>(all.aggs), part_cells<I, Cells>{cells}, rows);
      auto later = adder<I + 1>(all, cells, rows);
      return part_adder<I, decltype(own), decltype(later)>{own, later};
    }
  }
};

/// A queue for each aggregation of an `all`.
template <class Row, class... Aggs>
struct all_queue {
  static constexpr std::size_t count = sizeof...(Aggs);
  std::tuple<queue_t<Aggs, Row>...> queues;

  TOPN_INLINE void push(const auto& all, const Row& row) {
    for_each_index<count>([&](auto i)
                              TOPN_INLINE_LAMBDA { get<i>(queues).push(get<i>(all.aggs), row); });
  }
  TOPN_INLINE void pop(const auto& all) {
    for_each_index<count>([&](auto i) TOPN_INLINE_LAMBDA { get<i>(queues).pop(get<i>(all.aggs)); });
  }
  [[nodiscard]] TOPN_INLINE auto result(const auto& all) const {
    return tuple_of<count>([&](auto i) { return get<i>(queues).result(get<i>(all.aggs)); });
  }
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `all(aggs...)`.
template <aggregation_like... Aggs>
struct all_t {
  std::tuple<Aggs...> aggs;

  template <class Row>
  static constexpr bool is_inert = (detail::inert<Aggs, Row> && ...);
  template <class Row>
  static constexpr bool prefers_batches = (detail::batch_minded<Aggs, Row> || ...);

  template <class Row>
    requires(aggregation<Aggs, Row> && ...)
  TOPN_ENTRY [[nodiscard]] auto start() const {
    return detail::tuple_of<count>([&](auto i) { return detail::start<Row>(get<i>(aggs)); });
  }

  template <class State, class Given>
  TOPN_INLINE void add(State& state, Given&& row) const {
    detail::share_row<State>(
        aggs, std::forward<Given>(row), [&]<class R>(auto i, R&& shared) TOPN_INLINE_LAMBDA {
          detail::add_row(get<i>(aggs), get<i>(state), std::forward<R>(shared));
        });
  }

  template <batch Rows>
  TOPN_ENTRY void add_batch(auto& state, const Rows& rows) const {
    const auto add_slice = [&](const Rows& slice, std::size_t /*offset*/) {
      detail::for_each_index<count>(
          [&](auto i) { detail::add_batch(get<i>(aggs), get<i>(state), slice); });
    };
    detail::for_each_block(rows, add_slice, slice_bytes / sizeof(detail::batch_row_t<Rows>) + 1);
  }

  template <class State>
  TOPN_ENTRY void merge(State& state, State later) const {
    detail::for_each_index<count>(
        [&](auto i) { get<i>(aggs).merge(get<i>(state), std::move(get<i>(later))); });
  }

  template <class State>
  TOPN_ENTRY [[nodiscard]] auto result(State&& state) const {
    return detail::tuple_of<count>([&](auto i) {
      if constexpr (std::is_lvalue_reference_v<State>) {
        return detail::result_of(get<i>(aggs), get<i>(state));
      } else {
        return get<i>(aggs).result(std::move(get<i>(state)));
      }
    });
  }

  template <class State>
  TOPN_ENTRY [[nodiscard]] auto result_of_parts(std::vector<State>& parts,
                                                std::size_t threads) const {
    return detail::tuple_of<count>([&](auto i) {
      std::vector<std::tuple_element_t<i, State>> own;
      own.reserve(parts.size());
      for (State& part : parts) own.push_back(std::move(get<i>(part)));
      return detail::result_of_parts(get<i>(aggs), own, threads);
    });
  }

  template <class Row>
  TOPN_ENTRY void clear(auto& state) const {
    detail::for_each_index<count>([&](auto i) { detail::clear<Row>(get<i>(aggs), get<i>(state)); });
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto column() const {
    return detail::all_column<Row, Aggs...>{
        detail::tuple_of<count>([&](auto i) { return detail::make_column<Row>(get<i>(aggs)); })};
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto queue() const {
    return detail::all_queue<Row, Aggs...>{
        detail::tuple_of<count>([&](auto i) { return detail::make_queue<Row>(get<i>(aggs)); })};
  }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("all");
    shape.parameter(count);
    detail::for_each_index<count>([&](auto i) { detail::describe<Row>(get<i>(aggs), shape); });
  }

  void save(auto& out, const auto& state) const {
    detail::for_each_index<count>([&](auto i) { detail::save(get<i>(aggs), out, get<i>(state)); });
  }

  template <class Row>
  [[nodiscard]] auto load(auto& in) const {
    return detail::tuple_of<count>([&](auto i) { return detail::load<Row>(get<i>(aggs), in); });
  }

 private:
  static constexpr std::size_t count = sizeof...(Aggs);
  /// Rows come from memory once; the other aggregations find them in the second-level cache.
  static constexpr std::size_t slice_bytes = std::size_t{128} << 10;
};

/// Several aggregations in one pass. The result is the `std::tuple` of theirs.
template <aggregation_like... Aggs>
  requires(sizeof...(Aggs) > 0)
[[nodiscard]] constexpr all_t<Aggs...> all(Aggs... aggs) {
  return {std::tuple<Aggs...>(std::move(aggs)...)};
}

}  // namespace topn
