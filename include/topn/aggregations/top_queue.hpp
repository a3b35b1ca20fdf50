#pragma once

// The queue of `top` and `bottom`: two stacks of rows, each with a sorted list of its best k.
//
// The front's list is made from its newest row to its oldest, and each change is logged. As a row
// leaves, its change, if it made one, is undone. Most rows so cost two comparisons in all.

#include <topn/core/order.hpp>
#include <topn/core/queue.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A change to a list moves up to k positions. Beyond this k, the default queue costs less.
inline constexpr std::size_t max_listed_rows = 1024;

/// `Top` is a `top_t` in which the earliest row wins a tie.
template <class Row, class Top>
class top_queue {
  using Kept = owned_t<Row>;

 public:
  explicit top_queue(const Top& top) {
    if (top.k() > max_listed_rows) general_.emplace(top);
  }

  TOPN_INLINE void push(const Top& top, const Row& row) {
    if (general_) [[unlikely]] {
      return general_->push(top, row);
    }
    back_.rows.push_back(own(row));
    const auto is_ahead = [&](const Kept& listed) {
      return !before(top, back_.rows.back(), listed);
    };
    if (back_.admits(top, back_.rows.back(), is_ahead)) {
      back_.list(top, back_.rows.size() - 1, is_ahead);
    }
  }

  TOPN_INLINE void pop(const Top& top) {
    if (general_) [[unlikely]] {
      return general_->pop(top);
    }
    if (head_ == front_.rows.size()) turn_over(top);
    if (!log_.empty() && log_.back().row == head_) {
      front_.undo(log_.back());
      log_.pop_back();
    }
    ++head_;
  }

  [[nodiscard]] auto result(const Top& top) const {
    if (general_) return general_->result(top);
    const std::size_t count = (std::min)(top.k(), front_.best.size() + back_.best.size());
    auto next_best = [&, early = front_.best.begin(),
                      late = back_.best.begin()]() mutable -> const Kept& {
      const bool late_wins =
          early == front_.best.end() ||
          (late != back_.best.end() && before(top, back_.rows[*late], front_.rows[*early]));
      return late_wins ? back_.rows[*late++] : front_.rows[*early++];
    };
    if constexpr (state_t<Top, Row>::is_fixed) {
      auto state = start<Row>(top);
      for (std::size_t i = 0; i < count; ++i) top.add(state, next_best());
      return top.result(std::move(state));
    } else {
      std::vector<Kept> rows;
      reserve_large(rows, count);
      for (std::size_t i = 0; i < count; ++i) append(rows, next_best());
      return top.result(top.template state_of_sorted<Row>(std::move(rows)));
    }
  }

 private:
  static constexpr std::size_t no_row = ~std::size_t{0};

  struct change {
    std::size_t row;
    std::size_t place;
    std::size_t evicted;
  };

  /// `is_ahead(listed)` says whether a listed row ranks above the one that is offered.
  struct stack {
    large_vector<Kept> rows;
    large_vector<std::size_t> best;  // Positions in `rows`.

    TOPN_INLINE bool admits(const Top& top, const Kept& row, auto is_ahead) const {
      if (!is_present(top.ranking().template key_of<Row>(row))) return false;
      return best.size() < top.k() || (!best.empty() && !is_ahead(rows[best.back()]));
    }

    change list(const Top& top, std::size_t row, auto is_ahead) {
      const bool is_full = best.size() == top.k();
      const std::size_t evicted = is_full ? best.back() : no_row;
      if (is_full) best.pop_back();
      const auto place = std::partition_point(best.begin(), best.end(),
                                              [&](std::size_t at) { return is_ahead(rows[at]); });
      const change made{row, static_cast<std::size_t>(place - best.begin()), evicted};
      best.insert(place, row);
      return made;
    }

    void undo(const change& made) {
      best.erase(best.begin() + static_cast<std::ptrdiff_t>(made.place));
      if (made.evicted != no_row) best.push_back(made.evicted);
    }
  };

  TOPN_INLINE static bool before(const Top& top, const Kept& a, const Kept& b) {
    const auto& order = top.ranking();
    return order.template before<Row>(order.template key_of<Row>(a), order.template key_of<Row>(b));
  }

  TOPN_NOINLINE void turn_over(const Top& top) {
    swap_stacks(front_.rows, back_.rows);
    back_.best.clear();
    if (log_.capacity() > 2 * front_.rows.capacity()) log_.shrink_to_fit();
    head_ = 0;
    for (std::size_t row = front_.rows.size(); row-- > 0;) {
      const auto is_ahead = [&](const Kept& listed) {
        return before(top, listed, front_.rows[row]);
      };
      if (front_.admits(top, front_.rows[row], is_ahead)) {
        log_.push_back(front_.list(top, row, is_ahead));
      }
    }
  }

  stack front_;
  stack back_;
  std::vector<change> log_;
  std::size_t head_ = 0;
  std::optional<block_queue<Row, Top>> general_;
};

}  // namespace topn::detail::inline TOPN_TARGET
