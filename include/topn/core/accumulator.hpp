#pragma once

#include <topn/core/assignable.hpp>
#include <topn/core/backlog.hpp>
#include <topn/core/feed.hpp>
#include <topn/core/shape.hpp>

namespace topn {

/// Runs one aggregation over rows of one type. If a callback or an allocation throws, it can still
/// be cleared, assigned to or destroyed.
template <class Row, aggregation<Row> Agg>
class accumulator {
 public:
  using row_type = Row;
  using aggregation_type = Agg;
  using state_type = state_t<Agg, Row>;
  using result_type = result_t<Agg, Row>;

  TOPN_ENTRY explicit accumulator(Agg agg)
      : agg_(std::move(agg)), state_(detail::start<Row>(*agg_)) {}

  /// Builds the aggregation from its k, as in `top_k<float> scores{10}`.
  template <std::integral Count>
    requires std::constructible_from<Agg, Count>
  TOPN_ENTRY explicit accumulator(Count k) : accumulator(Agg(k)) {}

  /// Takes over a state that `agg` made.
  accumulator(Agg agg, state_type state) : agg_(std::move(agg)), state_(std::move(state)) {}

  TOPN_ENTRY accumulator(const accumulator& other)
    requires detail::deep_copyable<state_type>
      : agg_(other.agg_), state_(other.state()) {}
  accumulator(accumulator&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  ~accumulator() = default;

  accumulator& operator=(accumulator other) {
    agg_ = std::move(other.agg_);
    state_ = std::move(other.state_);
    return *this;
  }

  /// Adds one row.
  TOPN_INLINE void add(const Row& row) { state_.add(*agg_, row); }
  TOPN_INLINE void add(Row&& row) { state_.add(*agg_, std::move(row)); }

  /// Adds every row of a range, on the batch and vector paths where its type allows.
  template <std::ranges::input_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<Range>, Row> ||
             (detail::text_like<Row> && detail::text_like<detail::row_t<Range>>) ||
             std::same_as<detail::row_t<Range>, Row>
  TOPN_ENTRY void add_range(Range&& rows) {
    if constexpr (detail::deferrable<Agg, Row> && detail::batch_range<Range, Row>) {
      if (const auto few = detail::as_batch(rows); few.size() <= detail::max_deferred_batch) {
        for (std::size_t i = 0; i < few.size(); ++i) add(few[i]);
        return;
      }
    }
    detail::feed<Row>(*agg_, state_.get(*agg_), std::forward<Range>(rows));
  }

  /// Adds the rows of `later`, as if they came after this one's. Throws `merge_error`, and changes
  /// nothing, if a k or capacity differs.
  TOPN_ENTRY void merge(const accumulator& later) {
    detail::check_alike<Row>(*agg_, *later.agg_);
    agg_->merge(state_.get(*agg_), state_type(later.state()));
  }

  /// The same without a copy. `later` is left empty.
  TOPN_ENTRY void merge(accumulator&& later) {
    if (&later == this) {
      if constexpr (detail::deep_copyable<state_type>) return merge(std::as_const(later));
      detail::fail<merge_error>("can't merge a state of move-only rows with itself");
    }
    detail::check_alike<Row>(*agg_, *later.agg_);
    agg_->merge(state_.get(*agg_), std::move(later.state_.get(*later.agg_)));
    later.clear();
  }

  /// The answer so far. Safe beside other const calls, and adding may go on afterwards.
  TOPN_ENTRY [[nodiscard]] result_type result() const& { return detail::result_of(*agg_, state()); }

  /// The answer, with the rows moved out. The accumulator is left empty.
  TOPN_ENTRY [[nodiscard]] result_type result() && {
    result_type answer = agg_->result(std::move(state_.get(*agg_)));
    clear();
    return answer;
  }

  /// Empties it, keeping its memory.
  TOPN_ENTRY void clear() { detail::clear<Row>(*agg_, state_.abandon()); }

  /// A new, empty accumulator of the same aggregation.
  TOPN_ENTRY [[nodiscard]] accumulator fresh() const { return accumulator(*agg_); }

  /// For `top` and `bottom`: false if a row with this key would be rejected.
  template <class Key>
  TOPN_ENTRY [[nodiscard]] bool may_keep(const Key& key) const
    requires requires(const Agg& agg, const state_type& state) { agg.may_keep(state, key); }
  {
    return agg_->may_keep(state(), key);
  }

  /// For `group_by`: one group's result, as an optional.
  template <class Key, class Self = Agg>
    requires requires(const Self& agg, const state_type& state, const Key& key) {
      agg.find(state, key);
    }
  TOPN_ENTRY [[nodiscard]] auto find(const Key& key) const {
    return agg_->find(state(), key);
  }

  /// For `group_by`: the number of groups.
  TOPN_ENTRY [[nodiscard]] std::size_t size() const
    requires requires(const Agg& agg, const state_type& state) { agg.size(state); }
  {
    return agg_->size(state());
  }

  [[nodiscard]] const Agg& aggregation() const noexcept { return *agg_; }
  [[nodiscard]] TOPN_INLINE const state_type& state() const { return state_.get(*agg_); }

 private:
  detail::assignable<Agg> agg_;
  detail::running_state<Row, Agg> state_;
};

/// An empty accumulator that runs `agg` over rows of type `Row`.
template <class Row, aggregation<Row> Agg>
TOPN_ENTRY [[nodiscard]] accumulator<Row, Agg> make_accumulator(Agg agg) {
  return accumulator<Row, Agg>(std::move(agg));
}

}  // namespace topn
