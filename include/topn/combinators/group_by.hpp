#pragma once

#include <topn/combinators/sort_groups.hpp>
#include <topn/combinators/threaded_grouping.hpp>

namespace topn {

/// The order of the groups in a result.
enum class group_order : std::uint8_t { first_seen, by_key };

/// The type of `group_by(key, agg)`.
template <projection Key, aggregation_like Agg, group_order Order = group_order::first_seen>
class group_by_t : public detail::threaded_grouping<group_by_t<Key, Agg, Order>, Key, Agg> {
 public:
  using detail::threaded_grouping<group_by_t, Key, Agg>::threaded_grouping;

  /// The same groups, least key first. NaN and an empty optional come last.
  [[nodiscard]] constexpr group_by_t<Key, Agg, group_order::by_key> sorted() const {
    return {this->key(), this->inner()};
  }

  template <class State>
  [[nodiscard]] auto result_of_groups(std::size_t count, auto for_each) const {
    std::vector<typename State::entry> groups;
    detail::reserve_large(groups, count);
    for_each([&](auto make_key, auto&& value) TOPN_INLINE_LAMBDA {
      detail::append(groups, make_key(), std::forward<decltype(value)>(value));
    });
    if constexpr (Order == group_order::by_key) detail::sort_groups<State>(groups);
    return groups;
  }

  template <class State>
  [[nodiscard]] auto result_on_threads(std::size_t count, std::size_t threads,
                                       auto for_each) const {
    using Entry = typename State::entry;
    if constexpr (std::default_initializable<Entry> && std::movable<Entry>) {
      std::vector<Entry> groups = detail::vector_on_threads<Entry>(count, threads);
      detail::run_tasks(threads, [&](std::size_t thread) {
        for_each(thread, [&](std::size_t position, auto make_key, auto&& value) TOPN_INLINE_LAMBDA {
          groups[position] = Entry(make_key(), std::forward<decltype(value)>(value));
        });
      });
      if constexpr (Order == group_order::by_key) detail::sort_groups<State>(groups);
      return groups;
    } else {
      return result_of_groups<State>(count, [&](auto take) {
        for (std::size_t thread = 0; thread < threads; ++thread) {
          for_each(thread, detail::without_position(take));
        }
      });
    }
  }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("group_by");
    this->template describe_groups<Row>(shape);
  }
};

/// `agg` for each distinct key, as a `std::vector<std::pair<Key, Result>>` in order of first
/// appearance. Costs O(1) a row, and memory for each group. Throws `error` past 2^30 groups.
template <projection Key = std::identity, aggregation_like Agg>
[[nodiscard]] constexpr group_by_t<Key, Agg> group_by(Key key, Agg agg) {
  return {std::move(key), std::move(agg)};
}

}  // namespace topn
