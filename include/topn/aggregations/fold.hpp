#pragma once

#include <topn/core/aggregation.hpp>

namespace topn {

/// The type of `fold(identity, op, value)`.
template <std::copyable T, projection Op, projection Value>
struct fold_t {
  T identity;
  [[no_unique_address]] Op op;
  [[no_unique_address]] Value value;

  [[nodiscard]] constexpr T start() const { return identity; }

  TOPN_INLINE constexpr void add(T& total, const auto& row) const {
    decltype(auto) term = detail::project(value, row);
    if (!detail::is_present(term)) return;
    // `op` sees only values of type T, as it does in a merge, or the cuts would show.
    if constexpr (std::same_as<detail::present_t<decltype(term)>, T>) {
      combine(total, detail::present(term));
    } else {
      // An explicit conversion would take a number for a container's size.
      static_assert(
          !requires(T& items) { items.size(); } ||
              !std::integral<detail::present_t<decltype(term)>>,
          "topn: fold needs values of its identity's type; pass a projection that makes one");
      combine(total, detail::reshape<T>(detail::present(term)));
    }
  }

  constexpr void merge(T& total, const T& later) const { combine(total, later); }
  [[nodiscard]] constexpr T result(T total) const { return total; }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("fold");
    shape.template type<T>();
  }

 private:
  constexpr void combine(T& total, const T& term) const {
    total = static_cast<T>(std::invoke(op, std::move(total), term));
  }
};

/// Combines the values with `op`, in order, starting from `identity`. `op` must be associative,
/// and `identity` must change nothing under it; `op` need not commute. Each value is converted to
/// the type of `identity`, and empty optionals are skipped.
template <class T, projection Op, projection Value = std::identity>
  requires std::invocable<const Op&, detail::owned_t<T>, const detail::owned_t<T>&>
[[nodiscard]] constexpr fold_t<detail::owned_t<T>, Op, Value> fold(T identity, Op op,
                                                                   Value value = {}) {
  return {detail::own(std::move(identity)), std::move(op), std::move(value)};
}

}  // namespace topn
