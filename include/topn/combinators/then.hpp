#pragma once

#include <topn/combinators/adaptor.hpp>

namespace topn {

/// The type of `then(agg, f)`.
template <aggregation_like Agg, projection F>
class then_t : public detail::adaptor<detail::pass_step, Agg> {
  using base = detail::adaptor<detail::pass_step, Agg>;

 public:
  constexpr then_t(Agg agg, F f) : base({}, std::move(agg)), f_(std::move(f)) {}

  template <class State>
  TOPN_ENTRY [[nodiscard]] auto result(State&& state) const {
    return finish(base::result(std::forward<State>(state)));
  }

  TOPN_ENTRY [[nodiscard]] auto result_of_parts(auto& parts, std::size_t threads) const {
    return finish(base::result_of_parts(parts, threads));
  }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto result_of_rows(const auto& rows, std::size_t threads) const {
    return finish(detail::result_of_rows<Row>(this->inner(), rows, threads));
  }

  /// What `f` gives may point into the inner result, which ends here, so it is made to own.
  template <class Result>
  TOPN_ENTRY [[nodiscard]] auto finish(Result inner) const {
    if constexpr (std::invocable<const F&, Result>) {
      return detail::own(std::invoke(f_, std::move(inner)));
    } else {
      return detail::own(std::invoke(f_, inner));
    }
  }

 private:
  [[no_unique_address]] F f_;
};

/// `f` of the result of `agg`. The state, and so merging and encoding, are those of `agg`.
template <aggregation_like Agg, projection F>
[[nodiscard]] constexpr then_t<Agg, F> then(Agg agg, F f) {
  return {std::move(agg), std::move(f)};
}

}  // namespace topn
