#pragma once

#include <topn/aggregations/minmax_state.hpp>
#include <topn/core/column.hpp>
#include <topn/core/inert.hpp>
#include <topn/select/extreme_rows.hpp>

namespace topn {

/// The result of `minmax`.
template <class T>
struct minmax_result {
  T min;
  T max;

  friend bool operator==(const minmax_result&, const minmax_result&) = default;
};

namespace detail::inline TOPN_TARGET {

/// The n-th row of a group changes its bounds about twice in n times. Where groups are small, a
/// test for that is too often mispredicted, and every row updates them with no branch instead.
template <class Row, class Agg>
class bounds_column : public state_column<Row, Agg> {
 public:
  template <class Rows>
  struct bounds_adder {
    held_t<Agg> agg;
    Rows rows;
    std::size_t* changes;  // Null if rows go untested.

    TOPN_INLINE void operator()(auto& state, group_id /*id*/, std::size_t i) const {
      const auto value = agg.template value_of<Row>(rows[i]);
      if (changes != nullptr) {
        if (state.bounds.contains(value)) [[likely]] {
          return;
        }
        ++*changes;
      }
      state.bounds.add_early(value);
    }
  };

  template <class Rows>
  TOPN_INLINE bounds_adder<Rows> adder(const Agg& agg, auto /*cells*/, const Rows& rows) {
    if (std::exchange(changes_, 0) * rows_per_rare_change > std::exchange(rows_, rows.size())) {
      untested_blocks_ = blocks_between_tests;
    }
    const bool is_tested = untested_blocks_ == 0;
    untested_blocks_ -= !is_tested;
    return {agg, rows, is_tested ? &changes_ : nullptr};
  }

 private:
  static constexpr std::size_t rows_per_rare_change = 16;
  static constexpr int blocks_between_tests = 32;
  std::size_t changes_ = 0, rows_ = 0;  // In the last block.
  int untested_blocks_ = 0;
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `minimum(value)`, `maximum(value)` and, with both ends, `minmax(value)`.
template <projection Projection, detail::direction... Ends>
class minmax_t {
  static constexpr bool wants_least = ((Ends == detail::direction::least) || ...);
  static constexpr bool wants_greatest = ((Ends == detail::direction::greatest) || ...);

  template <class Row>
  using value_t = detail::owned_t<detail::present_t<detail::key_t<Projection, Row>>>;
  template <class Row, class Value>
  using state = detail::minmax_state<Row, Value>;

 public:
  constexpr explicit minmax_t(Projection value) : order_{std::move(value), {}} {}

  template <class Row>
  static constexpr bool is_inert = detail::is_inert_key<Projection, Row>;

  template <class Row>
  [[nodiscard]] state<Row, value_t<Row>> start() const noexcept {
    return {};
  }

  template <class Row, class Value>
  TOPN_INLINE void add(state<Row, Value>& kept, const auto& row) const {
    const auto& value = order_.template key_of<Row>(row);
    if (detail::is_present(value)) take(kept, detail::present(value));
  }

  template <class Row>
  [[nodiscard]] TOPN_INLINE decltype(auto) value_of(const auto& row) const {
    return order_.template key_of<Row>(row);
  }

  template <class Row>
    requires detail::number_like<detail::key_t<Projection, Row>>
  TOPN_ENTRY [[nodiscard]] static auto column() {
    return detail::bounds_column<Row, minmax_t>();
  }

  template <class Row, class Value, batch Rows>
    requires detail::number_like<detail::key_t<Projection, Row>>
  TOPN_ENTRY void add_batch(state<Row, Value>& kept, const Rows& rows) const {
    detail::for_each_extreme<Row, Ends...>(
        order_, rows, [&](auto number) { take(kept, std::bit_cast<Value>(number)); });
  }

  template <class Row, class Value>
  TOPN_INLINE static void merge(state<Row, Value>& kept, const state<Row, Value>& later) {
    kept.bounds.merge(later.bounds);
  }

  template <class Row, class Value>
  [[nodiscard]] TOPN_INLINE static auto result(const state<Row, Value>& kept) {
    using Shown = detail::plain_t<Value>;
    const auto& bounds = kept.bounds;
    if constexpr (wants_least && wants_greatest) {
      using Result = std::optional<minmax_result<Shown>>;
      if (bounds.empty()) return Result();
      return Result(
          {detail::reshape<Shown>(bounds.least()), detail::reshape<Shown>(bounds.greatest())});
    } else {
      if (bounds.empty()) return std::optional<Shown>();
      return std::optional(
          detail::reshape<Shown>(wants_least ? bounds.least() : bounds.greatest()));
    }
  }

  template <class Row>
  static void describe(auto& shape) {
    shape.kind(!wants_greatest ? "minimum" : !wants_least ? "maximum" : "minmax");
    shape.template type<value_t<Row>>();
  }

  template <class Row, class Value>
  TOPN_ENTRY static void save(auto& out, const state<Row, Value>& kept) {
    out.write(!kept.bounds.empty());
    if (kept.bounds.empty()) return;
    if constexpr (wants_least) out.write(kept.bounds.least());
    if constexpr (wants_greatest) out.write(kept.bounds.greatest());
  }

  template <class Row>
  [[nodiscard]] TOPN_INLINE static state<Row, value_t<Row>> load(auto& in) {
    using Value = value_t<Row>;
    using enum detail::direction;
    state<Row, Value> kept;
    if (!in.template read<bool>()) return kept;
    const Value first = in.template read<Value>();
    take(kept, first);
    if constexpr (wants_least && wants_greatest) {
      const Value second = in.template read<Value>();
      in.require(!detail::ranks_before<least>(second, first) &&
                     !detail::ranks_before<greatest>(first, second),
                 "the minimum is above the maximum");
      take(kept, second);
      if constexpr (detail::number_like<Value>) {
        using Bits = detail::bits_t<Value>;
        in.require(std::bit_cast<Bits>(kept.bounds.greatest()) == std::bit_cast<Bits>(second),
                   "the minimum and the maximum tie, but are not the same value");
      }
    }
    return kept;
  }

 private:
  TOPN_INLINE static void take(auto& kept, const auto& value) {
    kept.bounds.template add<wants_least, wants_greatest>(value);
  }

  [[no_unique_address]] detail::ranking<detail::direction::greatest, Projection, std::less<>>
      order_;
};

/// The least value, as a std::optional that is empty if there is none. Empty optionals are skipped,
/// and the result is NaN only if every value is. Takes one pass, in vectors for numbers.
template <projection Value = std::identity>
[[nodiscard]] constexpr auto minimum(Value value = {}) {
  return minmax_t<Value, detail::direction::least>(std::move(value));
}

/// Likewise the greatest value.
template <projection Value = std::identity>
[[nodiscard]] constexpr auto maximum(Value value = {}) {
  return minmax_t<Value, detail::direction::greatest>(std::move(value));
}

/// Both from one pass, as a std::optional of a `minmax_result`.
template <projection Value = std::identity>
[[nodiscard]] constexpr auto minmax(Value value = {}) {
  return minmax_t<Value, detail::direction::least, detail::direction::greatest>(std::move(value));
}

}  // namespace topn
