#pragma once

#include <topn/core/assignable.hpp>
#include <topn/core/shape.hpp>
#include <topn/run/window_queue.hpp>
#include <topn/run/window_span.hpp>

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
  [[nodiscard]] TOPN_INLINE result_type result() const {
    return (*agg_).result(rows_.state(*agg_));
  }

  /// The number of rows now in the window.
  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }

 private:
  friend Window;

  explicit basic_window(Agg agg) : agg_(std::move(agg)), rows_(*agg_) {}

  TOPN_INLINE void push(const Row& row) { rows_.push(*agg_, row); }
  TOPN_INLINE void pop() { rows_.pop(*agg_); }
  void drop_rows() { rows_ = window_queue<Row, Agg>(*agg_); }

  assignable<Agg> agg_;
  window_queue<Row, Agg> rows_;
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
    if (room_ != 0) {
      --room_;
    } else if (length_ != 0) {
      this->pop();
    } else {
      return;
    }
    this->push(row);
  }

  /// Empties it.
  TOPN_ENTRY void clear() {
    this->drop_rows();
    room_ = length_;
  }

 private:
  std::size_t length_;
  std::size_t room_ = length_;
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
    if (span_.has_expired(*now_, *now_)) return;
    this->push(row);
    times_.push_back(*now_);
  }

  /// Lets time pass with no row. Throws `error`, and changes nothing, if `now` is NaN or before a
  /// time that came earlier.
  TOPN_INLINE void advance(const time_type& now) {
    const tick ticks = detail::bare_number(now);
    if (detail::is_nan(ticks)) detail::fail("a window's time can't be NaN");
    if (now_ && ticks < *now_) fail_going_back(ticks);
    now_ = ticks;
    for (; oldest_ < times_.size() && span_.has_expired(times_[oldest_], ticks); ++oldest_) {
      this->pop();
    }
    if (oldest_ > times_.size() / 2) {
      times_.erase(times_.begin(), times_.end() - static_cast<std::ptrdiff_t>(this->size()));
      oldest_ = 0;
    }
  }

  /// Empties it, and forgets the time.
  TOPN_ENTRY void clear() {
    this->drop_rows();
    times_.clear();
    oldest_ = 0;
    now_.reset();
  }

 private:
  using tick = detail::bare_number_t<time_type>;

  TOPN_ENTRY [[noreturn]] TOPN_COLD void fail_going_back(tick ticks) const {
    detail::fail("a window's time can't go back: " + std::to_string(ticks) + " came after " +
                 std::to_string(*now_));
  }

  detail::span_of_ticks<time_type> span_;
  detail::assignable<TimeKey> time_key_;
  std::vector<tick> times_;  // Those before `oldest_` have left.
  std::size_t oldest_ = 0;
  std::optional<tick> now_;
};

/// A window over the latest `n` rows. Its memory is O(rows in it). Where the state has a bounded
/// size, as for `minmax`, `sum` and `count`, `add` and `result` cost amortised O(1); otherwise
/// `add` costs O(log n) and `result` merges O(log n) states. Throws if `n` is negative.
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
