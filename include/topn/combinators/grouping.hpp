#pragma once

// What `group_by` and `top_groups` share: everything but the result.

#include <topn/combinators/draft.hpp>
#include <topn/combinators/fused_adder.hpp>
#include <topn/combinators/group_queue.hpp>
#include <topn/combinators/grouped_state.hpp>
#include <topn/combinators/key_sample.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/shape.hpp>
#include <topn/core/storage.hpp>
#include <topn/core/threads.hpp>

namespace topn::detail::inline TOPN_TARGET {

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
    const group_id id = open_group(state, agg_, project(key_, row));
    state.column.add(agg_, state.table.cell(id), id, std::forward<Given>(row));
  }

  template <class State, batch Rows>
  void add_batch(State& state, const Rows& rows) const {
    // Groups that have rows already turn most new ones away, which a draft would not.
    if constexpr (has_draft<Key, Agg, typename State::row_type, Rows>) {
      if (state.size() == 0 && rows.size() >= min_drafted_rows) {
        const auto first_pass = drafted<typename State::row_type>();
        auto drafts = first_pass.template start<typename State::row_type>();
        drafts.table = std::move(state.table);  // It may have memory from before a `clear`.
        first_pass.add_batch(drafts, rows);
        return finish_drafts(state, agg_, std::move(drafts));
      }
    }
    bool may_sample = state.size() < sampled_groups && rows.size() > 4 * sampled_groups;
    std::exception_ptr sample_error;  // It waits, as an earlier row may throw too.
    const auto add = [&](const Rows& block, std::size_t /*offset*/) {
      if (may_sample && state.size() >= sampled_groups) {
        sample_error = catch_any([&] { reserve_by_sample(state.table, key_, rows); });
        may_sample = false;
      }
      if constexpr (is_fused<State, Agg, Rows>) {
        visit_groups(state, key_, agg_, block, fused_adder(state, agg_, block));
      } else {
        group_id ids[lookup_rows];
        add_block(state, block, ids);
      }
    };
    for_each_block(rows, add, lookup_rows);
    if (sample_error) std::rethrow_exception(sample_error);
  }

  /// Adds at most `lookup_rows`, and leaves their groups in `ids`.
  template <class State, batch Rows>
  void add_block(State& state, const Rows& rows, group_id* ids) const {
    visit_groups(state, key_, agg_, rows, note_ids{ids});
    add_to_groups(state.column, agg_, state.table.cells(), ids, rows);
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
        starter<State, Agg>{agg_, state}, ids);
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
      const group_id place = open_group(piece, agg_, key);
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
          starter<decltype(state), Agg>{agg_, state}, ids);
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
  /// The same grouping, of the inner aggregation's draft.
  template <class Row>
  [[nodiscard]] auto drafted() const {
    return grouping<Key, decltype(drafting<Row>(agg_))>(key_, drafting<Row>(agg_));
  }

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
  [[no_unique_address]] Key key_;
  [[no_unique_address]] Agg agg_;
};

}  // namespace topn::detail::inline TOPN_TARGET
