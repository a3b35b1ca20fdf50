#pragma once

// A queue of rows that can give the state of all that it holds. Nothing is ever subtracted, so any
// aggregation will do and nothing drifts. Both kinds of queue are two stacks: new rows go on the
// back, beside their running state; when the front has run out, the back becomes the front.

#include <topn/core/feed.hpp>
#include <topn/core/fields.hpp>
#include <topn/core/memory.hpp>
#include <topn/core/number.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A state larger than this costs more to keep for each row than rows cost to add again.
inline constexpr std::size_t max_bounded_state_bytes = 256;

/// Whether a state's size has a bound, however many rows it takes. One that holds memory can say so
/// with `static constexpr bool is_bounded = true`.
template <class State>
constexpr bool has_bounded_size() {
  const auto all_bounded = []<template <class...> class List, class... Ts>(List<Ts...>*) {
    return (has_bounded_size<Ts>() && ...);
  };
  if constexpr (requires { State::is_bounded; }) {
    return State::is_bounded;
  } else if constexpr (std::is_trivially_destructible_v<State> && !tuple_like<State>) {
    return sizeof(State) <= max_bounded_state_bytes;
  } else if constexpr (tuple_like<State>) {
    return all_bounded(static_cast<State*>(nullptr));
  } else if constexpr (plain_struct<State>) {
    return all_bounded(static_cast<field_types_t<State>*>(nullptr));
  } else {
    return false;
  }
}

/// For bounded states. Each place in the front holds the state of the front's rows from there on,
/// so every operation costs amortised O(1).
template <class Row, class Agg>
class suffix_queue {
  using State = state_t<Agg, Row>;

 public:
  explicit suffix_queue(const Agg& agg) : front_(1, {start<Row>(agg)}), newest_(start<Row>(agg)) {}

  [[nodiscard]] std::size_t size() const noexcept { return front_left() + back_.size(); }

  TOPN_INLINE void push(const Agg& agg, const Row& row) {
    State alone = start<Row>(agg);
    agg.add(alone, row);
    agg.add(newest_, row);
    back_.push_back({std::move(alone)});
  }

  TOPN_INLINE void pop(const Agg& agg) {
    if (front_left() == 0) turn_over(agg);
    ++head_;
  }

  [[nodiscard]] TOPN_INLINE State state(const Agg& agg) const {
    State all = front_[head_].state;
    agg.merge(all, State(newest_));
    return all;
  }

 private:
  struct cell {  // Keeps std::vector<bool> out.
    State state;
  };

  [[nodiscard]] std::size_t front_left() const noexcept { return front_.size() - 1 - head_; }

  TOPN_NOINLINE void turn_over(const Agg& agg) {
    State later = start<Row>(agg);
    back_.push_back({later});
    for (std::size_t i = back_.size() - 1; i-- > 0;) {
      State suffix = std::move(back_[i].state);
      agg.merge(suffix, std::move(later));
      back_[i].state = suffix;
      later = std::move(suffix);
    }
    newest_ = start<Row>(agg);
    front_.swap(back_);
    back_.clear();
    back_.reserve(front_.size());
    head_ = 0;
  }

  large_vector<cell> front_;  // Ends with an empty state, for when it has run out.
  large_vector<cell> back_;
  State newest_;
  std::size_t head_ = 0;
};

/// Whether a `T` is sure to own all its data. `Depth` ends the search in a recursive struct.
template <class T, int Depth = 4>
constexpr bool owns_its_data() {
  const auto all_own = []<template <class...> class List, class... Ts>(List<Ts...>*) {
    return (owns_its_data<Ts, Depth - 1>() && ...);
  };
  if constexpr (std::is_arithmetic_v<T> || number_like<T> || std::same_as<T, std::string>) {
    return true;
  } else if constexpr (Depth == 0) {
    return false;
  } else if constexpr (optional_like<T> || instance_of<T, std::vector>) {
    return owns_its_data<typename T::value_type, Depth - 1>();
  } else if constexpr (tuple_like<T>) {
    return all_own(static_cast<T*>(nullptr));
  } else if constexpr (plain_struct<T>) {
    return all_own(static_cast<field_types_t<T>*>(nullptr));
  } else {
    return false;
  }
}

/// For states that grow with their rows, of which one for each place would take O(n²) memory. The
/// front is cut into blocks that double in size towards the back, each with its state. When a block
/// loses a row, the rest of it is cut likewise, so a row is added O(log n) times in all.
template <class Row, class Agg>
class block_queue {
  using State = state_t<Agg, Row>;
  /// A row that may point elsewhere is kept as the state of that one row.
  static constexpr bool keeps_rows =
      deep_copyable<Row> && owns_its_data<owned_t<Row>>() && !std::same_as<Row, bool>;
  using Item = std::conditional_t<keeps_rows, owned_t<Row>, State>;

 public:
  explicit block_queue(const Agg& agg) : newest_(start<Row>(agg)) {}

  [[nodiscard]] std::size_t size() const noexcept { return front_.size() - head_ + back_.size(); }

  void push(const Agg& agg, const Row& row) {
    if constexpr (keeps_rows) {
      back_.push_back(own(row));
    } else {
      agg.add(back_.emplace_back(start<Row>(agg)), row);
    }
    agg.add(newest_, row);
  }

  void pop(const Agg& agg) {
    if (head_ == front_.size()) {
      front_.swap(back_);
      back_.clear();
      clear<Row>(agg, newest_);
      head_ = 0;
    } else if (head_ == loose_end()) {
      blocks_.pop_back();
    }
    ++head_;
    while (loose_end() - head_ > max_loose_rows) {
      const std::size_t first = head_ + (loose_end() - head_) / 2;
      blocks_.push_back({first, state_of(agg, first, loose_end())});
    }
  }

  [[nodiscard]] State state(const Agg& agg) const {
    State all = state_of(agg, head_, loose_end());
    for (std::size_t i = blocks_.size(); i-- > 0;) agg.merge(all, State(blocks_[i].state));
    agg.merge(all, State(newest_));
    return all;
  }

 private:
  /// The oldest rows are in no block. Adding this many costs about as much as merging a state.
  static constexpr std::size_t max_loose_rows = 32;

  struct block {
    std::size_t first;
    State state;
  };

  [[nodiscard]] std::size_t loose_end() const noexcept {
    return blocks_.empty() ? front_.size() : blocks_.back().first;
  }

  [[nodiscard]] State state_of(const Agg& agg, std::size_t first, std::size_t end) const {
    State state = start<Row>(agg);
    if constexpr (keeps_rows && std::same_as<Item, Row>) {
      add_batch(agg, state, std::span<const Row>(front_.data() + first, end - first));
    } else if constexpr (keeps_rows) {
      for (std::size_t i = first; i < end; ++i) agg.add(state, reshape<Row>(front_[i]));
    } else {
      for (std::size_t i = first; i < end; ++i) agg.merge(state, State(front_[i]));
    }
    return state;
  }

  large_vector<Item> front_;
  large_vector<Item> back_;
  std::vector<block> blocks_;  // The oldest is last.
  State newest_;
  std::size_t head_ = 0;
};

template <class Row, class Agg>
using window_queue = std::conditional_t<has_bounded_size<state_t<Agg, Row>>(),
                                        suffix_queue<Row, Agg>, block_queue<Row, Agg>>;

}  // namespace topn::detail::inline TOPN_TARGET
