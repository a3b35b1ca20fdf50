#pragma once

// What `group_by` and `top_groups` share: everything but the result.

#include <topn/combinators/group_queue.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/shape.hpp>
#include <topn/core/storage.hpp>
#include <topn/table/key_table.hpp>

#include <ranges>

namespace topn::detail::inline TOPN_TARGET {

template <class Row, class Key, class Agg>
struct grouped_state {
  using row_type = Row;
  using key_type = owned_t<key_t<Key, Row>>;
  using inner_state = state_t<Agg, Row>;
  using holds = std::tuple<key_type, inner_state>;
  /// One group in a result.
  using entry = std::pair<plain_t<key_type>, result_t<Agg, Row>>;

  key_table<key_type, typename column_t<Agg, Row>::cell> table;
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

template <class Key, class Agg>
class grouping {
 public:
  template <class Row>
  static constexpr bool is_inert = is_inert_key<Key, Row> && inert<Agg, Row>;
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
    for_each_block(rows, [&](const Rows& block, std::size_t /*offset*/) {
      group_id ids[block_rows];
      add_block(state, block, ids);
    });
  }

  /// Adds at most `block_rows` rows, and leaves their groups in `ids`.
  template <class State, batch Rows>
  void add_block(State& state, const Rows& rows, group_id* ids) const {
    auto& table = state.table;
    if constexpr (outlives_key<projected_t<Key, batch_row_t<Rows>>>) {
      open_block(state, rows.size(), ids, prober<State, Rows>{key_, rows, table.seed()});
    } else {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        ids[i] = open(state, project(key_, read_ahead(rows, i)));
      }
    }
    state.column.add_batch(agg_, table.cells(), ids, rows);
  }

  template <class State>
  void merge(State& state, State later) const {
    if (state.size() == 0) {
      state = std::move(later);
      return;
    }
    for (group_id first = 0; first < later.size(); first += block_rows) {
      const group_id last = (std::min<group_id>)(first + block_rows, later.size());
      group_id ids[block_rows];
      merge_block(state, later, std::views::iota(first, last), ids);
    }
  }

  /// Moves at most `block_rows` groups out of `later`, and leaves their new ids in `ids`.
  template <class State>
  void merge_block(State& state, State& later, const auto& groups, group_id* ids) const {
    const std::size_t count = groups.size();
    const auto group = [&](std::size_t i) { return groups.begin()[static_cast<int>(i)]; };
    open_block(state, count, ids, [&](std::size_t i) { return later.table.recall(group(i)); });
    for (std::size_t i = 0; i < count; ++i) {
      state.merge_into(agg_, ids[i], later.take(agg_, group(i)));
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
    std::vector<std::optional<Read>> keys((std::min)(groups, block_rows));
    while (state.size() < groups) {
      const std::size_t before = state.size();
      const std::size_t count = (std::min)(block_rows, groups - before);
      for (std::optional<Read>& key : std::span(keys).first(count)) {
        if constexpr (text_like<Plain>) {
          key = in.read_text();
        } else {
          key.emplace(in.template read<Plain>());
        }
      }
      state.table.intern_new_block(
          count, [&](std::size_t i) { return state.table.prepare(*keys[i]); },
          [&] { return state.column.start(agg_); });
      in.require(state.size() == before + count, "a group's key is repeated");
    }
    state.column.grow(agg_, groups);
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
  template <class State, class Rows>
  struct prober {
    held_t<Key> key;
    Rows rows;
    std::uint64_t seed;

    TOPN_INLINE auto operator()(std::size_t i) const {
      return key_form<typename State::key_type>::prepare(project(key, read_ahead(rows, i)), seed);
    }
  };

  /// The id of a key's group, which is added if it is new.
  template <class State>
  TOPN_INLINE group_id open(State& state, const auto& key) const {
    return state.table.intern(state.table.prepare(key), [&] {
      state.column.grow(agg_, state.table.size() + 1);
      return state.column.start(agg_);
    });
  }

  template <class State>
  void open_block(State& state, std::size_t count, group_id* ids, const auto& probe_at) const {
    state.table.intern_block(count, ids, probe_at, [&] { return state.column.start(agg_); });
    state.column.grow(agg_, state.size());
  }

  [[no_unique_address]] Key key_;
  [[no_unique_address]] Agg agg_;
};

}  // namespace topn::detail::inline TOPN_TARGET
