#pragma once

// The state of a grouping, and how rows find their groups in it.

#include <topn/table/block_table.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Key, class Agg>
struct grouped_state {
  using row_type = Row;
  using key_type = owned_t<key_t<Key, Row>>;
  using inner_state = state_t<Agg, Row>;
  using holds = std::tuple<key_type, inner_state>;
  /// One group in a result.
  using entry = std::pair<plain_t<key_type>, result_t<Agg, Row>>;

  block_table<key_type, typename column_t<Agg, Row>::cell> table;
  column_t<Agg, Row> column;

  [[nodiscard]] group_id size() const noexcept { return static_cast<group_id>(table.size()); }

  [[nodiscard]] decltype(auto) state_at(const Agg& agg, group_id id) const {
    return column.state(agg, table.cell(id), id);
  }
  [[nodiscard]] TOPN_INLINE inner_state take(const Agg& agg, group_id id) {
    return column.take(agg, table.cell(id), id);
  }
  void merge_into(const Agg& agg, group_id id, inner_state&& later) {
    column.merge(agg, table.cell(id), id, std::move(later));
  }

  /// A result's key with the marks of `reversed` back on, so that it orders as the user asked.
  static decltype(auto) marked(const plain_t<key_type>& key) {
    if constexpr (std::same_as<key_type, plain_t<key_type>>) {
      return (key);
    } else {
      return reshape<viewed_t<key_type>>(key);
    }
  }
};

/// Whether a projection holds data, such as a captured default, to which its keys might refer.
template <class Key>
inline constexpr bool holds_data = std::is_class_v<Key> && !std::is_empty_v<Key>;
template <class... Keys>
inline constexpr bool holds_data<by_t<Keys...>> = (holds_data<Keys> || ...);
template <class Key>
inline constexpr bool holds_data<reversed_t<Key>> = holds_data<Key>;

/// Gives the probe for the i-th row's key.
template <class Form, class Key, class Rows>
struct prober {
  // Probes outlive copies of the prober, and so must not point into one.
  std::conditional_t<holds_data<Key> && !std::integral<typename Form::probe>, const Key&,
                     held_t<Key>>
      key;
  Rows rows;
  std::uint64_t seed;

  TOPN_INLINE auto operator()(std::size_t i) const {
    return Form::prepare(project(key, rows[i]), seed);
  }
  TOPN_INLINE void ask_ahead(std::size_t i) const { read_four_ahead(rows, i); }
};

/// Gives the cell of the next group.
template <class State, class Agg>
struct starter {
  const Agg& agg;
  State& state;

  TOPN_INLINE auto operator()() const {
    state.column.grow(agg, state.table.size() + 1);
    return state.column.start(agg);
  }
};

/// The id of a key's group, which is added if it is new.
template <class State, class Agg>
TOPN_INLINE group_id open_group(State& state, const Agg& agg, const auto& key) {
  return state.table.intern_key(key, starter<State, Agg>{agg, state});
}

/// Calls `visit(cell, id, i)` for each of at most `lookup_rows`.
template <class State, class Key, class Agg, class Rows>
void visit_groups(State& state, const Key& key, const Agg& agg, const Rows& rows,
                  const auto& visit) {
  if constexpr (outlives_key<projected_t<Key, batch_row_t<Rows>>>) {
    if (!state.table.is_young()) {
      using Form = key_form<typename State::key_type>;
      const prober<Form, Key, Rows> probe_at{key, rows, state.table.seed()};
      return state.table.visit_block(rows.size(), probe_at, starter<State, Agg>{agg, state}, visit);
    }
  }
  group_id ids[lookup_rows];
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ids[i] = open_group(state, agg, project(key, read_ahead(rows, i)));
  }
  const auto cells = state.table.cells();
  for (std::size_t i = 0; i < rows.size(); ++i) visit(cells(ids[i]), ids[i], i);
}

}  // namespace topn::detail::inline TOPN_TARGET
