#pragma once

#include <topn/combinators/threaded_grouping.hpp>
#include <topn/select/bounded_heap.hpp>

namespace topn {

/// The type of `top_groups(...)` if `Top`, else of `bottom_groups(...)`.
template <bool Top, projection Key, aggregation_like Agg, projection By, comparator Comp>
class top_groups_t
    : public detail::threaded_grouping<top_groups_t<Top, Key, Agg, By, Comp>, Key, Agg> {
  using base = detail::threaded_grouping<top_groups_t, Key, Agg>;

 public:
  constexpr top_groups_t(std::size_t k, Key key, Agg agg, By by, Comp comp)
      : base(std::move(key), std::move(agg)), k_(k), ranking_{std::move(by), std::move(comp)} {}

  template <class State>
  [[nodiscard]] auto result_of_groups(std::size_t /*count*/, auto for_each) const {
    auto best = start_heap<State>();
    if (k_ == 0) return std::move(best).sorted();
    for_each([&](auto make_key, auto value) TOPN_INLINE_LAMBDA {
      if (!is_ranked(value)) return;
      // Most groups lose on their result alone, and never need their key built.
      if (best.full() && result_before(best.worst().second, value)) return;
      best.push({make_key(), std::move(value)});
    });
    return std::move(best).sorted();
  }

  template <class State>
  [[nodiscard]] auto result_on_threads(std::size_t count, std::size_t threads,
                                       auto for_each) const {
    auto lists = detail::results_of_tasks(threads, [&](std::size_t thread) {
      return result_of_groups<State>(
          count, [&](auto take) { for_each(thread, detail::without_position(take)); });
    });
    auto best = start_heap<State>();
    for (auto& list : lists) {
      for (auto& entry : list) best.push(std::move(entry));
    }
    return std::move(best).sorted();
  }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind(Top ? "top_groups" : "bottom_groups");
    shape.parameter(k_);
    this->template describe_groups<Row>(shape);
  }

 private:
  /// False for a result whose ranking key is an empty optional, or lies inside one.
  template <class Result>
  [[nodiscard]] bool is_ranked(const Result& value) const {
    if (detail::follows_pointer<By> && !detail::is_present(value)) return false;
    return detail::is_present(ranking_.template key_of<Result>(value));
  }

  template <class Result>
  [[nodiscard]] bool result_before(const Result& a, const Result& b) const {
    return ranking_.template before<Result>(ranking_.template key_of<Result>(a),
                                            ranking_.template key_of<Result>(b));
  }

  template <class State>
  [[nodiscard]] auto start_heap() const {
    using Entry = typename State::entry;
    const auto worse = [this](const Entry& a, const Entry& b) {
      if (result_before(b.second, a.second)) return true;
      return !result_before(a.second, b.second) &&
             detail::ranks_before<detail::direction::least>(State::marked(b.first),
                                                            State::marked(a.first));
    };
    return bounded_heap<Entry, std::remove_const_t<decltype(worse)>>(k_, worse);
  }

  std::size_t k_;
  detail::ranking<Top ? detail::direction::greatest : detail::direction::least, By, Comp> ranking_;
};

/// The k groups whose results are greatest, best first, as `std::pair<Key, Result>`. `by` projects
/// a result to its ranking key, and the smaller group key wins a tie. It is exact, so its state
/// holds every group. Throws if k is negative.
template <projection Key = std::identity, aggregation_like Agg, projection By = std::identity,
          comparator Comp = std::ranges::less>
[[nodiscard]] constexpr top_groups_t<true, Key, Agg, By, Comp> top_groups(auto k, Key key, Agg agg,
                                                                          By by = {},
                                                                          Comp comp = {}) {
  return {detail::checked_count(k, "k"), std::move(key), std::move(agg), std::move(by),
          std::move(comp)};
}

/// The same for the k groups whose results are least.
template <projection Key = std::identity, aggregation_like Agg, projection By = std::identity,
          comparator Comp = std::ranges::less>
[[nodiscard]] constexpr top_groups_t<false, Key, Agg, By, Comp> bottom_groups(auto k, Key key,
                                                                              Agg agg, By by = {},
                                                                              Comp comp = {}) {
  return {detail::checked_count(k, "k"), std::move(key), std::move(agg), std::move(by),
          std::move(comp)};
}

}  // namespace topn
