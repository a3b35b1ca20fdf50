#pragma once

// What `where`, `transform` and `then` share: their state is that of the aggregation inside them.

#include <topn/core/column.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/parts.hpp>
#include <topn/core/queue.hpp>
#include <topn/core/ring.hpp>
#include <topn/core/shape.hpp>
#include <topn/core/storage.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A step says what an adaptor does to rows on their way in. This one does nothing.
struct pass_step {
  static constexpr bool drops_rows = false;

  /// The type of the rows that come out.
  template <class Row>
  using output = Row;
  template <class Row>
  static constexpr bool is_inert = true;

  /// Calls `next(row)` with what comes of one row, if anything does.
  template <class Given>
  TOPN_INLINE void one(Given&& row, const auto& next) const {
    next(std::forward<Given>(row));
  }

  /// Calls `next(ids, batch)` with what comes of a batch. `ids` holds each row's group, or is
  /// nullptr outside a column.
  void many(auto ids, const auto& rows, const auto& next) const { next(ids, rows); }
};

/// The inner aggregation's column, behind a step.
template <class Column>
struct adapted_column {
  using cell = typename Column::cell;
  [[no_unique_address]] Column inner;

  [[nodiscard]] cell start(const auto& outer) const { return inner.start(outer.inner()); }
  [[nodiscard]] std::size_t start_cost(const auto& outer) const {
    return inner.start_cost(outer.inner());
  }
  void grow(const auto& outer, std::size_t groups) { inner.grow(outer.inner(), groups); }
  template <class Given>
  TOPN_INLINE void add(const auto& outer, cell& own, group_id id, Given&& row) {
    outer.step().one(std::forward<Given>(row), [&]<class R>(R&& output) TOPN_INLINE_LAMBDA {
      inner.add(outer.inner(), own, id, std::forward<R>(output));
    });
  }
  template <class Outer, class Rows>
  void add_batch(const Outer& outer, auto cells, const group_id* ids, const Rows& rows) {
    if constexpr (Outer::template is_batchable<batch_row_t<Rows>>) {
      outer.step().many(ids, rows, [&](const group_id* own_ids, const auto& output) {
        add_to_groups(inner, outer.inner(), cells, own_ids, output);
      });
    } else {
      for (std::size_t i = 0; i < rows.size(); ++i) add(outer, cells(ids[i]), ids[i], rows[i]);
    }
  }
  template <class State>
  void merge(const auto& outer, cell& own, group_id id, State&& later) {
    inner.merge(outer.inner(), own, id, std::forward<State>(later));
  }
  [[nodiscard]] decltype(auto) state(const auto& outer, const cell& own, group_id id) const {
    return inner.state(outer.inner(), own, id);
  }
  [[nodiscard]] auto take(const auto& outer, cell& own, group_id id) {
    return inner.take(outer.inner(), own, id);
  }
  TOPN_INLINE void expect(group_id id) const noexcept { inner.expect(id); }
  void clear() noexcept { inner.clear(); }
};

/// The inner aggregation's queue, behind a step.
template <class Queue, bool DropsRows>
struct adapted_queue {
  Queue inner;
  [[no_unique_address]] std::conditional_t<DropsRows, ring<bool>, std::tuple<>> passed;

  TOPN_INLINE void push(const auto& outer, const auto& row) {
    [[maybe_unused]] bool passes = false;
    outer.step().one(row, [&](const auto& output) TOPN_INLINE_LAMBDA {
      inner.push(outer.inner(), output);
      passes = true;
    });
    if constexpr (DropsRows) passed.push(passes);
  }
  TOPN_INLINE void pop(const auto& outer) {
    if constexpr (DropsRows) {
      if (!passed.pop()) return;
    }
    inner.pop(outer.inner());
  }
  [[nodiscard]] TOPN_INLINE auto result(const auto& outer) const {
    return outer.finish(inner.result(outer.inner()));
  }
  template <class Inner = Queue>
  [[nodiscard]] auto find(const auto& outer, const auto& key) const
      -> decltype(std::declval<const Inner&>().find(outer.inner(), key)) {
    return inner.find(outer.inner(), key);
  }
};

template <class Step, class Agg>
class adaptor {
  template <class Row>
  using inner_row = typename Step::template output<Row>;

 public:
  template <class Row>
  static constexpr bool is_inert = Step::template is_inert<Row> && inert<Agg, inner_row<Row>>;
  template <class Row>
  static constexpr bool prefers_batches = batch_minded<Agg, inner_row<Row>>;

  /// Whether what comes of such rows can be handed on by const reference.
  template <class Row>
  static constexpr bool is_batchable =
      std::same_as<inner_row<Row>, Row> || deep_copyable<inner_row<Row>>;

  constexpr adaptor(Step step, Agg agg) : step_(std::move(step)), agg_(std::move(agg)) {}

  template <class Row>
    requires aggregation<Agg, inner_row<Row>>
  [[nodiscard]] auto start() const {
    return detail::start<inner_row<Row>>(agg_);
  }

  template <class Given>
  TOPN_INLINE void add(auto& state, Given&& row) const {
    step_.one(std::forward<Given>(row), [&]<class R>(R&& output) TOPN_INLINE_LAMBDA {
      add_row(agg_, state, std::forward<R>(output));
    });
  }

  /// Without a batch path inside, a step that keeps every row is best fused into the plain loop.
  template <class State, batch Rows>
    requires is_batchable<batch_row_t<Rows>> &&
             (Step::drops_rows ||
              has_add_batch<Agg, State, std::span<const inner_row<batch_row_t<Rows>>>>)
  void add_batch(State& state, const Rows& rows) const {
    if constexpr (requires { agg_.add_batch_if(state, rows, step_.test()); }) {
      agg_.add_batch_if(state, rows, step_.test());
    } else {
      step_.many(nullptr, rows, [&](std::nullptr_t, const auto& output) {
        detail::add_batch(agg_, state, output);
      });
    }
  }

  template <class State>
  void merge(State& state, State later) const {
    agg_.merge(state, std::move(later));
  }

  template <class State>
  [[nodiscard]] auto result(State&& state) const {
    if constexpr (std::is_lvalue_reference_v<State>) {
      return result_of(agg_, state);
    } else {
      return agg_.result(std::forward<State>(state));
    }
  }

  /// What becomes of the inner result.
  [[nodiscard]] static auto finish(auto inner) { return inner; }

  [[nodiscard]] auto result_of_parts(auto& parts, std::size_t threads) const {
    return detail::result_of_parts(agg_, parts, threads);
  }

  template <class Row>
  void clear(auto& state) const {
    detail::clear<inner_row<Row>>(agg_, state);
  }

  template <class Row>
  [[nodiscard]] auto column() const {
    return adapted_column<column_t<Agg, inner_row<Row>>>{make_column<inner_row<Row>>(agg_)};
  }

  template <class Row>
  [[nodiscard]] auto queue() const {
    using Queue = adapted_queue<queue_t<Agg, inner_row<Row>>, Step::drops_rows>;
    return Queue{make_queue<inner_row<Row>>(agg_), {}};
  }

  template <class Row>
  void describe(auto& shape) const {
    detail::describe<inner_row<Row>>(agg_, shape);
  }

  void save(auto& out, const auto& state) const { detail::save(agg_, out, state); }

  template <class Row>
  [[nodiscard]] auto load(auto& in) const {
    return detail::load<inner_row<Row>>(agg_, in);
  }

  // Questions about the state pass through, wherever the inner aggregation answers them.

  template <class Inner = Agg>
  [[nodiscard]] auto size(const auto& state) const
      -> decltype(std::declval<const Inner&>().size(state)) {
    return agg_.size(state);
  }

  template <class Inner = Agg>
  [[nodiscard]] auto find(const auto& state, const auto& key) const
      -> decltype(std::declval<const Inner&>().find(state, key)) {
    return agg_.find(state, key);
  }

  template <class Inner = Agg>
  [[nodiscard]] auto may_keep(const auto& state, const auto& key) const
      -> decltype(std::declval<const Inner&>().may_keep(state, key)) {
    return agg_.may_keep(state, key);
  }

  template <class Inner = Agg>
  [[nodiscard]] auto split(const auto& state, std::size_t count, const auto& piece_of) const
      -> decltype(std::declval<const Inner&>().split(state, count, piece_of)) {
    return agg_.split(state, count, piece_of);
  }

  [[nodiscard]] const Step& step() const noexcept { return step_; }
  [[nodiscard]] const Agg& inner() const noexcept { return agg_; }

 private:
  [[no_unique_address]] Step step_;
  [[no_unique_address]] Agg agg_;
};

}  // namespace topn::detail::inline TOPN_TARGET
