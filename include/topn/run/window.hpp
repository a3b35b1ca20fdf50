#pragma once

#include <topn/core/assignable.hpp>
#include <topn/core/queue.hpp>
#include <topn/core/ring.hpp>
#include <topn/core/shape.hpp>
#include <topn/run/window_span.hpp>

#include <ranges>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// What both kinds of window share. `Window` decides which rows leave.
template <class Window, class Row, class Agg>
class basic_window {
  static_assert(
      deep_copyable<state_t<Agg, Row>>,
      "topn: a window copies the rows that it keeps; keep a copyable part with transform");

 public:
  using row_type = Row;
  using result_type = result_t<Agg, Row>;

  /// Adds each row of a range in turn.
  template <std::ranges::input_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<Range>, const Row&>
  void add_range(Range&& rows) {
    for (auto&& row : rows) static_cast<Window&>(*this).add(row);
  }

  /// What `aggregate` would give for the rows now in the window. Safe beside other const calls.
  [[nodiscard]] TOPN_INLINE result_type result() const { return rows_.result(*agg_); }

  /// For `group_by`: one group's result over the window, as an optional, without the others.
  template <class Key>
  TOPN_ENTRY [[nodiscard]] auto find(const Key& key) const
    requires requires(const Agg& agg, const queue_t<Agg, Row>& rows) { rows.find(agg, key); }
  {
    return rows_.find(*agg_, key);
  }

  /// The number of rows now in the window.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  friend Window;

  explicit basic_window(Agg agg) : agg_(std::move(agg)), rows_(make_queue<Row>(*agg_)) {}

  TOPN_INLINE void push(const Row& row) {
    rows_.push(*agg_, row);
    ++size_;
  }
  TOPN_INLINE void pop() {
    --size_;
    rows_.pop(*agg_);
  }
  static constexpr bool pops_many =
      requires(queue_t<Agg, Row>& rows, const Agg& agg) { rows.pop_many(agg, 0); };
  TOPN_INLINE void pop_many(std::size_t count) {
    size_ -= count;
    rows_.pop_many(*agg_, count);
  }
  void drop_rows() {
    rows_ = make_queue<Row>(*agg_);
    size_ = 0;
  }

  assignable<Agg> agg_;
  queue_t<Agg, Row> rows_;
  std::size_t size_ = 0;
};

}  // namespace detail::inline TOPN_TARGET

/// An aggregation over the latest rows of a stream; see `make_window`.
template <class Row, aggregation<Row> Agg>
class row_window : public detail::basic_window<row_window<Row, Agg>, Row, Agg> {
 public:
  TOPN_ENTRY row_window(std::size_t length, Agg agg)
      : row_window::basic_window(std::move(agg)), length_(length) {}

  /// Adds a row. The oldest one leaves if the window was full.
  TOPN_INLINE void add(const Row& row) {
    if (length_ == 0) return;
    if (this->size() == length_) this->pop();
    this->push(row);
  }

  /// Empties it.
  TOPN_ENTRY void clear() { this->drop_rows(); }

 private:
  std::size_t length_;
};

/// An aggregation over the latest span of time in a stream; see `make_window`.
template <class Row, projection TimeKey, aggregation<Row> Agg>
class time_window : public detail::basic_window<time_window<Row, TimeKey, Agg>, Row, Agg> {
 public:
  using time_type = detail::present_t<detail::key_t<TimeKey, Row>>;

  template <time_span Span>
  TOPN_ENTRY time_window(const Span& span, TimeKey time_key, Agg agg)
      : time_window::basic_window(std::move(agg)), span_(span), time_key_(std::move(time_key)) {}

  /// Advances to the row's time and adds it. A row with an empty optional for a time is skipped.
  TOPN_INLINE void add(const Row& row) {
    const auto time = detail::project(*time_key_, row);
    if (!detail::is_present(time)) return;
    advance(detail::present(time));
    if (span_.has_expired(now_, now_)) return;
    this->push(row);
    times_.push(now_);
  }

  /// Lets time pass with no row. Throws `error`, and changes nothing, if `now` is NaN or before a
  /// time that came earlier.
  TOPN_INLINE void advance(const time_type& now) {
    const tick ticks = detail::bare_number(now);
    if (detail::is_nan(ticks)) detail::fail("a window's time can't be NaN");
    if (ticks < now_ && now_ != no_time) fail_going_back(ticks);
    now_ = ticks;
    if constexpr (time_window::pops_many) {
      for (std::size_t count = glance; count == glance && times_.size() != 0;) {
        count = expired_at_a_glance(ticks);
        times_.drop(count);
        this->pop_many(count);
      }
    } else {
      while (times_.size() != 0 && span_.has_expired(times_[times_.head()], ticks)) {
        times_.drop(1);
        this->pop();
      }
    }
  }

  /// Empties it, and forgets the time.
  TOPN_ENTRY void clear() {
    this->drop_rows();
    times_ = {};
    now_ = no_time;
  }

 private:
  using tick = detail::bare_number_t<time_type>;

  static constexpr tick no_time = std::numeric_limits<tick>::lowest();
  /// How many rows leave at once is hard to predict, but seldom reaches this.
  static constexpr std::size_t glance = 4;

  /// How many of the oldest `glance` rows have expired, found with no branch.
  [[nodiscard]] TOPN_INLINE std::size_t expired_at_a_glance(tick now) const noexcept {
    return detail::with_indices<glance>([&](auto... i) TOPN_INLINE_LAMBDA {
      return ((std::size_t{i < times_.size()} &
               std::size_t{span_.has_expired(times_[times_.head() + i], now)}) +
              ...);
    });
  }

  TOPN_ENTRY [[noreturn]] TOPN_COLD void fail_going_back(tick ticks) const {
    detail::fail("a window's time can't go back: " + std::to_string(ticks) + " came after " +
                 std::to_string(now_));
  }

  detail::span_of_ticks<time_type> span_;
  detail::assignable<TimeKey> time_key_;
  detail::ring<tick> times_;
  tick now_ = no_time;
};

/// A window over the latest `n` rows. Its memory is O(n). `add` costs amortised O(1) for
/// the extremes, sums and counts, also by group, and at most O(log n) merges or additions for any
/// aggregation. Throws if `n` is negative.
template <class Row, class Count, aggregation<Row> Agg>
TOPN_ENTRY [[nodiscard]] row_window<Row, Agg> make_window(Count n, Agg agg) {
  return {detail::checked_count(n, "a window's length"), std::move(agg)};
}

/// A window over the rows whose `time_key` lies in (now - span, now], where now is the latest time
/// added or advanced to. Costs are as above. Throws if `span` is negative or NaN.
template <class Row, time_span Span, projection TimeKey = std::identity, aggregation<Row> Agg>
TOPN_ENTRY [[nodiscard]] time_window<Row, TimeKey, Agg> make_window(const Span& span,
                                                                    TimeKey time_key, Agg agg) {
  return {span, std::move(time_key), std::move(agg)};
}

}  // namespace topn
