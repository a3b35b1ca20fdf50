#pragma once

// The exact floating sums of many groups. They share one lowest place, so a group's cell is a bare
// 128-bit total. What does not fit there goes to a `float_sum` of the group's own, which most
// groups never need.

#include <topn/aggregations/exact/total.hpp>
#include <topn/core/column.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// `Total` is an `exact_total`, and the aggregation's projection is its `value`.
template <class Total>
class float_column {
 public:
  /// The total plus `bias`, so that it has room for another term while its top bit is clear.
  using cell = uint128;

  static cell start(const auto& /*agg*/) noexcept { return bias; }
  static std::size_t start_cost(const auto& /*agg*/) noexcept { return usual_start_cost; }
  void grow(const auto& /*agg*/, std::size_t groups) noexcept { groups_ = groups; }

  TOPN_INLINE void add(const auto& agg, cell& own, group_id id, const auto& row) {
    add_bits(term_maker(place_), own, id, bits_of(project(agg.value, row)));
  }

  template <class Agg, class Rows>
  struct term_adder {
    float_column* column;
    term_maker term;
    held_t<Agg> agg;
    Rows rows;

    TOPN_INLINE void operator()(cell& own, group_id id, std::size_t i) const {
      column->add_bits(term, own, id, bits_of(project(agg.value, rows[i])));
    }
  };

  template <class Agg, class Rows>
  TOPN_INLINE term_adder<Agg, Rows> adder(const Agg& agg, auto cells, const Rows& rows) {
    if (misfits_ > misfits_per_move * groups_ + block_rows) move_place(cells);
    for (std::size_t i = 0; place_ == no_place && i < rows.size(); ++i) {
      offer_place(bits_of(project(agg.value, rows[i])));
    }
    return {this, term_maker(place_), agg, rows};
  }

  void merge(const auto& /*agg*/, cell& own, group_id id, Total&& later) {
    const std::optional<scaled> total = later.exact.narrow_total();
    if (total && total->magnitude.is_zero()) return;
    if (total && place_ == no_place) choose_place(total->top() - fraction_bits - 1);
    if (!total || total->bottom() < place_ || total->top() > place_ + max_term_width) {
      return rest_of(id).merge(later.exact);
    }
    add_term(own, id, total->signed_at(place_));
  }

  [[nodiscard]] TOPN_INLINE Total state(const auto& /*agg*/, const cell& own, group_id id) const {
    Total total{float_sum(own + -bias, place_)};
    if (id < rests_.size()) total.exact.merge(rests_[id]);
    return total;
  }

  [[nodiscard]] TOPN_INLINE Total take(const auto& agg, cell& own, group_id id) const {
    return state(agg, own, id);
  }

  static void expect(group_id /*id*/) noexcept {}

  void clear() noexcept {
    rests_.clear();
    place_ = no_place;
    groups_ = misfits_ = 0;
  }

 private:
  static constexpr uint128 bias{0, half_room};
  static constexpr int max_term_width = 125;
  /// Later values may be 2^36 times smaller than the one that set the place, or 2^26 times larger.
  static constexpr int usual_shift = 36;

  /// Moving the place costs about as much as a misfit for each group, and may not help.
  static constexpr std::size_t misfits_per_move = 8;

  /// An empty optional adds as zero does.
  TOPN_INLINE static std::uint64_t bits_of(const auto& value) noexcept {
    return is_present(value) ? double_bits(bare_number(present(value))) : 0;
  }

  TOPN_INLINE void add_bits(term_maker term, cell& own, group_id id, std::uint64_t bits) {
    if (!term.fits(bits)) [[unlikely]] {
      own = with_misfit(own, id, bits);
    } else {
      add_term(own, id, term(bits));
    }
  }

  TOPN_INLINE void add_term(cell& own, group_id id, uint128 term) {
    if (add_in_place(own, term)) [[unlikely]] {
      own = spilled(own, id);
    }
  }

  TOPN_NOINLINE cell with_misfit(cell own, group_id id, std::uint64_t bits) {
    if (is_either_zero(bits)) return own;
    if (place_ == no_place) offer_place(bits);
    if (const term_maker term(place_); term.fits(bits)) {
      add_term(own, id, term(bits));
    } else {
      misfits_ += exponent_of(bits) != special_exponent;
      rest_of(id).add_bits(bits);
    }
    return own;
  }

  TOPN_NOINLINE cell spilled(cell own, group_id id) {
    rest_of(id).add_scaled(scaled::from_signed(own + -bias, place_));
    return bias;
  }

  void offer_place(std::uint64_t bits) noexcept {
    const int exponent = exponent_of(bits);
    if (!is_either_zero(bits) && exponent != special_exponent) choose_place(exponent);
  }

  void choose_place(int exponent) noexcept {
    place_ = std::clamp(exponent - usual_shift, 1, max_place);
  }

  /// Lets the next value choose the place anew.
  TOPN_NOINLINE void move_place(auto cells) {
    for (group_id id = 0; id < groups_; ++id) cells(id) = spilled(cells(id), id);
    place_ = no_place;
    misfits_ = 0;
  }

  float_sum& rest_of(group_id id) {
    if (id >= rests_.size()) rests_.resize(std::size_t{id} + 1);
    return rests_[id];
  }

  large_vector<float_sum> rests_;
  std::size_t groups_ = 0;
  std::size_t misfits_ = 0;
  int place_ = no_place;
};

}  // namespace topn::detail::inline TOPN_TARGET
