#pragma once

// What `group_by` and `top_groups` share: everything but the result.

#include <topn/combinators/group_queue.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/shape.hpp>
#include <topn/core/storage.hpp>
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
  [[nodiscard]] inner_state take(const Agg& agg, group_id id) {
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

/// A state of a word or two is best updated as it is found. More work than that, waiting on each
/// cell, would hold up the look-ups, so it gets a loop of its own.
template <class Column>
inline constexpr bool is_light = false;
template <class Row, class Agg>
inline constexpr bool is_light<state_column<Row, Agg>> =
    light_row<state_t<Agg, Row>> && sizeof(state_t<Agg, Row>) <= 16;

/// Whether a projection holds data, such as a captured default, to which its keys might refer.
template <class Key>
inline constexpr bool holds_data = std::is_class_v<Key> && !std::is_empty_v<Key>;
template <class... Keys>
inline constexpr bool holds_data<by_t<Keys...>> = (holds_data<Keys> || ...);
template <class Key>
inline constexpr bool holds_data<reversed_t<Key>> = holds_data<Key>;

template <class Key, class Agg>
class grouping {
 public:
  template <class Row>
  static constexpr bool is_inert = is_inert_key<Key, Row> && inert<Agg, Row>;
  template <class Row>
  static constexpr bool prefers_batches = true;

  constexpr grouping(Key key, Agg agg) : key_(std::move(key)), agg_(std::move(agg)) {}

  template <class Row>
    requires aggregation<Agg, Row>
  [[nodiscard]] grouped_state<Row, Key, Agg> start() const {
    return {{}, make_column<Row>(agg_)};
  }

  template <class State, class Given>
  TOPN_INLINE void add(State& state, Given&& row) const {
    const group_id id = open(state, project(key_, row));
    state.column.add(agg_, state.table.cell(id), id, std::forward<Given>(row));
  }

  template <class State, batch Rows>
  void add_batch(State& state, const Rows& rows) const {
    const auto add = [&](const Rows& block, std::size_t /*offset*/) {
      if constexpr (is_light<decltype(state.column)>) {
        visit_groups(state, block, adder<Rows>{agg_, block});
      } else {
        group_id ids[lookup_rows];
        add_block(state, block, ids);
      }
    };
    for_each_block(rows, add, lookup_rows);
  }

  /// Adds at most `lookup_rows`, and leaves their groups in `ids`.
  template <class State, batch Rows>
  void add_block(State& state, const Rows& rows, group_id* ids) const {
    visit_groups(state, rows, note_ids{ids});
    state.column.add_batch(agg_, state.table.cells(), ids, rows);
  }

  template <class State>
  void merge(State& state, State later) const {
    if (state.size() == 0) {
      state = std::move(later);
      return;
    }
    for (group_id first = 0; first < later.size(); first += lookup_rows) {
      const std::size_t count = (std::min<std::size_t>)(lookup_rows, later.size() - first);
      group_id groups[lookup_rows], ids[lookup_rows];
      for (group_id i = 0; i < count; ++i) groups[i] = first + i;
      merge_block(state, later, {groups, count}, ids);
    }
  }

  /// Moves at most `lookup_rows` groups out of `later`, and leaves their new ids in `ids`.
  template <class State>
  void merge_block(State& state, State& later, std::span<const group_id> groups,
                   group_id* ids) const {
    state.table.intern_block(
        groups.size(), [&](std::size_t i) { return later.table.recall(groups[i]); },
        starter<State>{agg_, state}, ids);
    for (std::size_t i = 0; i < groups.size(); ++i) state.column.expect(ids[i]);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      state.merge_into(agg_, ids[i], later.take(agg_, groups[i]));
    }
  }

  template <class State>
  void clear(State& state) const {
    state.table.clear();
    state.column.clear();
  }

  template <class State>
  [[nodiscard]] std::size_t size(const State& state) const noexcept {
    return state.size();
  }

  template <class State, class Given>
    requires std::convertible_to<const Given&, viewed_t<plain_t<typename State::key_type>>>
  [[nodiscard]] auto find(const State& state, const Given& given) const {
    using Result = std::optional<typename State::entry::second_type>;
    const group_id id = id_of<plain_t<typename State::key_type>>(state.table, given);
    return id == state.table.absent ? Result() : Result(std::in_place, result_at(state, id));
  }

  /// The id of a key in a table of `Plain` keys, or its `absent`.
  template <class Plain>
  [[nodiscard]] static group_id id_of(const auto& table, const auto& given) {
    if (!converts_exactly<viewed_t<Plain>>(given)) return table.absent;
    return table.find(table.prepare(static_cast<const viewed_t<Plain>&>(given)));
  }

  template <class Row>
  [[nodiscard]] static auto queue() {
    return group_queue<grouped_state<Row, Key, Agg>, Agg>();
  }

  /// `count` states with disjoint keys; `piece_of(key)` says which one takes a key.
  template <class State, class PieceOf>
  [[nodiscard]] std::vector<State> split(const State& state, std::size_t count,
                                         const PieceOf& piece_of) const {
    std::vector<State> pieces;
    pieces.reserve(count);
    while (pieces.size() < count) pieces.push_back(start<typename State::row_type>());
    for (group_id id = 0; id < state.size(); ++id) {
      const auto key = state.table.key(id);
      State& piece = pieces[piece_of(key)];
      const group_id place = open(piece, key);
      piece.merge_into(agg_, place, typename State::inner_state(state.state_at(agg_, id)));
    }
    return pieces;
  }

  template <class State>
  void save(auto& out, const State& state) const {
    out.write_varint(state.size());
    for (group_id id = 0; id < state.size(); ++id) out.write(state.table.key(id));
    for (group_id id = 0; id < state.size(); ++id) {
      detail::save(agg_, out, state.state_at(agg_, id));
    }
  }

  template <class Row>
  [[nodiscard]] auto load(auto& in) const {
    auto state = start<Row>();
    using Plain = plain_t<typename decltype(state)::key_type>;
    using Read = std::conditional_t<text_like<Plain>, std::string_view, Plain>;
    const std::size_t groups = in.read_count();
    using Entry = std::pair<Plain, typename decltype(state.column)::cell>;
    state.table.reserve(in.template affordable<Entry>(groups));
    std::vector<std::optional<Read>> keys((std::min)(groups, lookup_rows));
    while (state.size() < groups) {
      const std::size_t before = state.size();
      const std::size_t count = (std::min)(lookup_rows, groups - before);
      for (std::optional<Read>& key : std::span(keys).first(count)) {
        if constexpr (text_like<Plain>) {
          key = in.read_text();
        } else {
          key.emplace(in.template read<Plain>());
        }
      }
      group_id ids[lookup_rows];
      state.table.intern_block(
          count, [&](std::size_t i) { return state.table.prepare(*keys[i]); },
          starter<decltype(state)>{agg_, state}, ids);
      in.require(state.size() == before + count, "a group's key is repeated");
    }
    for (group_id id = 0; id < groups; ++id) {
      state.merge_into(agg_, id, detail::load<Row>(agg_, in));
    }
    return state;
  }

  [[nodiscard]] const Key& key() const noexcept { return key_; }
  [[nodiscard]] const Agg& inner() const noexcept { return agg_; }

 protected:
  template <class Row>
  void describe_groups(auto& shape) const {
    shape.template type<owned_t<key_t<Key, Row>>>();
    detail::describe<Row>(agg_, shape);
  }

  /// One group's result, moved out unless `State` is const.
  template <class State>
  [[nodiscard]] TOPN_INLINE auto result_at(State& state, group_id id) const {
    if constexpr (!std::is_const_v<State>) {
      return agg_.result(state.take(agg_, id));
    } else if constexpr (std::is_reference_v<decltype(state.state_at(agg_, id))>) {
      return result_of(agg_, state.state_at(agg_, id));
    } else {
      return agg_.result(state.state_at(agg_, id));
    }
  }

 private:
  // Lambdas would do for these, but a lambda's name repeats those of all the templates around it.

  template <class Form, class Rows>
  struct prober {
    // Probes outlive copies of the prober, and so must not point into one.
    std::conditional_t<holds_data<Key> && !std::integral<typename Form::probe>, const Key&,
                       held_t<Key>>
        key;
    Rows rows;
    std::uint64_t seed;

    TOPN_INLINE auto operator()(std::size_t i) const {
      return Form::prepare(project(key, read_ahead(rows, i)), seed);
    }
  };

  /// Gives the cell of the next group.
  template <class State>
  struct starter {
    const Agg& agg;
    State& state;

    TOPN_INLINE auto operator()() const {
      state.column.grow(agg, state.table.size() + 1);
      return state.column.start(agg);
    }
  };

  template <class Rows>
  struct adder {
    held_t<Agg> agg;
    Rows rows;

    TOPN_INLINE void operator()(auto& state, group_id /*id*/, std::size_t i) const {
      add_row(agg, state, rows[i]);
    }
  };

  /// The id of a key's group, which is added if it is new.
  template <class State>
  TOPN_INLINE group_id open(State& state, const auto& key) const {
    return state.table.intern(state.table.prepare(key), starter<State>{agg_, state});
  }

  /// Calls `visit(cell, id, i)` for each row.
  template <class State, class Rows>
  void visit_groups(State& state, const Rows& rows, const auto& visit) const {
    if constexpr (outlives_key<projected_t<Key, batch_row_t<Rows>>>) {
      if (!state.table.is_young()) {
        const prober<key_form<typename State::key_type>, Rows> probe_at{key_, rows,
                                                                        state.table.seed()};
        return state.table.visit_block(rows.size(), probe_at, starter<State>{agg_, state}, visit);
      }
    }
    group_id ids[lookup_rows];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ids[i] = open(state, project(key_, read_ahead(rows, i)));
    }
    const auto cells = state.table.cells();
    for (std::size_t i = 0; i < rows.size(); ++i) visit(cells(ids[i]), ids[i], i);
  }

  [[no_unique_address]] Key key_;
  [[no_unique_address]] Agg agg_;
};

}  // namespace topn::detail::inline TOPN_TARGET
