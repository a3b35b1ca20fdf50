#pragma once

// The ways to a grouping's result, threaded ones too.

#include <topn/combinators/interleave.hpp>
#include <topn/combinators/linked_parts.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A share of a merge is worth starting a thread for once it costs as much as this many rows.
inline constexpr std::size_t min_merge_cost = 8192 * usual_start_cost;

/// A vector of `count` new values. Threads share the cost of mapping its pages.
template <class T>
std::vector<T> vector_on_threads(std::size_t count, std::size_t threads) {
  std::vector<T> values;
  reserve_large(values, count);
  if (count * sizeof(T) > threads * huge_page_bytes) {
    run_tasks(threads, [&](std::size_t thread) {
      const std::size_t first = share_begin(count, threads, thread);
      populate(values.data() + first,
               (share_begin(count, threads, thread + 1) - first) * sizeof(T));
    });
  }
  detail::resize(values, count);
  return values;
}

/// Makes a `take` of the first kind below into one of the second.
template <class Take>
auto without_position(const Take& take) {
  return [&take]<class Result>(std::size_t /*position*/, auto make_key, Result&& result)
             TOPN_INLINE_LAMBDA { take(make_key, std::forward<Result>(result)); };
}

/// `Self` adds two members, which make its result from `count` groups:
///
///   result_of_groups<State>(count, for_each)
///   result_on_threads<State>(count, threads, for_each)
///
/// `for_each(take)` calls `take(make_key, result)` for each group, oldest first. On threads,
/// `for_each(thread, take)` calls `take(position, make_key, result)` for consecutive shares of
/// them.
template <class Self, class Key, class Agg>
class threaded_grouping : public grouping<Key, Agg> {
 public:
  using grouping<Key, Agg>::grouping;

  template <class Given>
  [[nodiscard]] auto result(Given&& state) const {
    using State = std::remove_cvref_t<Given>;
    std::conditional_t<std::is_lvalue_reference_v<Given>, const State, State>& source = state;
    return self().template result_of_groups<State>(source.size(), [&](auto take) {
      for (group_id id = 0; id < source.size(); ++id) {
        if (id + prefetch_rows < source.size()) source.column.expect(id + prefetch_rows);
        take([&] { return source.table.key(id); }, this->result_at(source, id));
      }
    });
  }

  template <class State>
  [[nodiscard]] auto result_of_parts(std::vector<State>& parts, std::size_t threads) const {
    std::size_t later_groups = 0;
    for (std::size_t part = 1; part < parts.size(); ++part) later_groups += parts[part].size();
    const std::size_t min_groups = min_merge_cost / parts[0].column.start_cost(this->inner()) + 1;
    const std::size_t count = (std::min)(threads, later_groups / min_groups);
    if (count < 2) return result(merge_parts(self(), parts));
    if (parts.size() <= max_linked_parts) return result_of_links(parts, count);
    return result_of_shards(shards_of_parts(*this, parts, count));
  }

  template <class Row, class Rows>
  [[nodiscard]] auto result_of_rows(const Rows& rows, std::size_t threads) const {
    decltype(sharded<Row>(rows, threads)) shards;
    const std::exception_ptr error = catch_any([&] {
      if (rows_suit_shards<Row>(*this, rows, threads)) shards = sharded<Row>(rows, threads);
    });
    if (!shards.empty()) return result_of_shards(std::move(shards));
    // A sample and shards meet rows out of order. If one threw, slices find the earliest that does.
    auto answer = result_of_slices<Row>(self(), rows, threads);
    if (error) std::rethrow_exception(error);
    return answer;
  }

 private:
  friend Self;
  [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }

  template <class Row, class Rows>
  [[nodiscard]] auto sharded(const Rows& rows, std::size_t threads) const {
    if constexpr (has_draft<Key, Agg, Row, Rows>) {
      auto drafts = shards_of_rows<Row>(this->template drafted<Row>(), rows, threads);
      return build_shards<Row>(*this, threads, [&](auto& own, std::size_t index) {
        own.origins = std::move(drafts[index].origins);
        finish_drafts(own.state, this->inner(), std::move(drafts[index].state));
      });
    } else {
      return shards_of_rows<Row>(*this, rows, threads);
    }
  }

  template <class State>
  [[nodiscard]] auto result_of_links(std::vector<State>& parts, std::size_t threads) const {
    linked_parts<State> linked(parts, threads);
    const auto for_each = [&](std::size_t thread, const auto& take) {
      const auto visit = [&](std::size_t position, const State& part, group_id id, auto& merged) {
        const auto make_key = [&] { return part.table.key(id); };
        take(position, make_key, this->inner().result(std::move(merged)));
      };
      linked.for_each(this->inner(), thread, threads, visit);
    };
    auto answer = self().template result_on_threads<State>(linked.size(), threads, for_each);
    destroy_on_threads(parts);
    return answer;
  }

  template <class State>
  [[nodiscard]] auto result_of_shards(std::vector<shard<State>> shards) const {
    std::size_t groups = 0;
    for (const shard<State>& piece : shards) groups += piece.state.size();
    const auto for_each = [&](std::size_t thread, const auto& take) {
      const auto visit = [&](std::size_t position, State& state, group_id id) {
        take(position, [&] { return state.table.key(id); }, this->result_at(state, id));
      };
      interleave(shards, thread, shards.size(), visit);
    };
    auto answer = self().template result_on_threads<State>(groups, shards.size(), for_each);
    destroy_on_threads(shards);
    return answer;
  }
};

}  // namespace topn::detail::inline TOPN_TARGET
