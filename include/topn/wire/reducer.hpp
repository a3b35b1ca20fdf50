#pragma once

#include <topn/wire/encode.hpp>

namespace topn {

/// Merges the encoded states of a known number of parts in the parts' order, however they arrive.
/// They merge up a fixed binary tree as soon as both halves are in, so even an approximate result
/// does not depend on the arrivals, and parts that come in order leave O(log parts) states held.
template <class Row, aggregation<Row> Agg>
class reducer {
 public:
  using accumulator_type = accumulator<Row, Agg>;
  using result_type = result_t<Agg, Row>;

  TOPN_ENTRY reducer(Agg agg, std::size_t parts, std::string_view tag = {})
      : empty_(std::move(agg)), parts_(parts), tag_(tag) {}

  /// Adds part number `part`, from 0. A repeat is checked, then ignored, and gives false. Throws
  /// `merge_error` if there is no such part and `decode_error` for bad bytes, and changes nothing.
  template <std::integral Index, byte_range Bytes = std::span<const std::byte>>
  TOPN_ENTRY bool add(Index part, const Bytes& bytes) {
    if (std::cmp_less(+part, 0) || std::cmp_greater_equal(+part, parts_)) {
      detail::fail<merge_error>("there is no part " + std::to_string(part) + " among " +
                                std::to_string(parts_) + ", numbered from 0");
    }
    accumulator_type state = decode<Row>(empty_.aggregation(), bytes, tag_);
    return place(root_, parts_, static_cast<std::size_t>(part), state);
  }

  /// Whether every part has come.
  [[nodiscard]] bool complete() const noexcept { return parts_ == 0 || root_.state.has_value(); }

  /// The state of all parts, to encode for a further round. Throws `merge_error`, naming a part,
  /// while one is missing.
  TOPN_ENTRY [[nodiscard]] const accumulator_type& merged() const {
    require_complete();
    return root_.state ? *root_.state : empty_;
  }

  /// The answer over all parts. Throws as `merged` does.
  TOPN_ENTRY [[nodiscard]] result_type result() const& { return merged().result(); }

  /// The same, with the rows moved out. The reducer then waits for every part again.
  TOPN_ENTRY [[nodiscard]] result_type result() && {
    require_complete();
    return std::exchange(root_.state, std::nullopt).value_or(empty_.fresh()).result();
  }

 private:
  /// Some consecutive parts: all in `state`, some in the two `halves`, or none come yet.
  struct node {
    std::optional<accumulator_type> state;
    std::vector<node> halves;
  };

  /// Puts `state` at `index` among the `parts` of `at`, unless it is there already.
  TOPN_ENTRY static bool place(node& at, std::size_t parts, std::size_t index,
                               accumulator_type& state) {
    if (at.state) return false;
    if (parts == 1) {
      at.state.emplace(std::move(state));
      return true;
    }
    if (at.halves.empty()) at.halves = std::vector<node>(2);
    const std::size_t half = parts / 2;
    const bool is_new = index < half ? place(at.halves[0], half, index, state)
                                     : place(at.halves[1], parts - half, index - half, state);
    if (at.halves[0].state && at.halves[1].state) {
      // Taken out first, so that a merge that throws leaves these parts missing, not damaged.
      std::vector<node> halves = std::exchange(at.halves, {});
      halves[0].state->merge(std::move(*halves[1].state));
      at.state.emplace(std::move(*halves[0].state));
    }
    return is_new;
  }

  static std::size_t first_missing(const node& at, std::size_t parts) noexcept {
    if (at.halves.empty()) return 0;
    const std::size_t half = parts / 2;
    return at.halves[0].state ? half + first_missing(at.halves[1], parts - half)
                              : first_missing(at.halves[0], half);
  }

  TOPN_ENTRY void require_complete() const {
    if (complete()) return;
    detail::fail<merge_error>("part " + std::to_string(first_missing(root_, parts_)) + " of " +
                              std::to_string(parts_) + " is missing");
  }

  accumulator_type empty_;
  std::size_t parts_;
  std::string tag_;
  node root_;
};

/// A reducer for `parts` states of `agg` that were encoded with `tag`. Throws if `parts` is
/// negative.
template <class Row, aggregation<Row> Agg, std::integral Count>
TOPN_ENTRY [[nodiscard]] reducer<Row, Agg> make_reducer(Agg agg, Count parts,
                                                        std::string_view tag = {}) {
  return {std::move(agg), detail::checked_count(parts, "the number of parts"), tag};
}

}  // namespace topn
