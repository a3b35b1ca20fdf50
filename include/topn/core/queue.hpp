#pragma once

// A queue holds the rows of a window, and gives their result:
//
//   push(agg, row)      pop(agg)      result(agg)
//
// It may add `pop_many(agg, count)`, if that is faster than one by one, and `find(agg, key)`.
//
// An aggregation may offer a queue of its own from `queue<Row>()`. The two defaults subtract
// nothing, so any aggregation will do and nothing drifts. Both are two stacks: new rows go on the
// back, beside their running state; when the front has run out, the back becomes the front.

#include <topn/core/aggregation.hpp>
#include <topn/core/fields.hpp>
#include <topn/core/memory.hpp>
#include <topn/core/number.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Whether `test.operator()<Part>()` holds for each part of a tuple or a plain struct.
template <class T>
constexpr bool all_parts(auto test) {
  if constexpr (tuple_like<T>) {
    return [&]<template <class...> class List, class... Parts>(List<Parts...>*) {
      return (test.template operator()<Parts>() && ...);
    }(static_cast<T*>(nullptr));
  } else if constexpr (plain_struct<T>) {
    return all_parts<field_types_t<T>>(test);
  } else {
    return false;
  }
}

/// Makes the back stack the front one. The new back is empty, with room for about as much again.
template <class Stack>
void swap_stacks(Stack& front, Stack& back) {
  constexpr std::size_t max_slack = 4;
  front.swap(back);
  back.clear();
  if (back.capacity() > max_slack * (front.size() + max_slack)) back = Stack();
  back.reserve(front.size());
}

/// A state larger than this costs more to keep for each row than rows cost to add again.
inline constexpr std::size_t max_bounded_state_bytes = 256;

/// Whether a state's size has a bound, however many rows it takes. One that holds memory can say so
/// with `static constexpr bool is_bounded = true`.
template <class State>
constexpr bool has_bounded_size() {
  if constexpr (requires { State::is_bounded; }) {
    return State::is_bounded;
  } else if constexpr (std::is_trivially_destructible_v<State> && !tuple_like<State>) {
    return sizeof(State) <= max_bounded_state_bytes;
  } else {
    return all_parts<State>([]<class Part>() { return has_bounded_size<Part>(); });
  }
}

/// For bounded states. Each place in the front holds the state of the front's rows from there on,
/// so every operation costs amortised O(1).
template <class Row, class Agg>
class suffix_queue {
  using State = state_t<Agg, Row>;

 public:
  explicit suffix_queue(const Agg& agg) : front_(1, {start<Row>(agg)}), newest_(start<Row>(agg)) {}

  TOPN_INLINE void push(const Agg& agg, const Row& row) {
    State alone = start<Row>(agg);
    agg.add(alone, row);
    agg.add(newest_, row);
    back_.push_back({std::move(alone)});
  }

  TOPN_INLINE void pop(const Agg& agg) { pop_many(agg, 1); }

  TOPN_INLINE void pop_many(const Agg& agg, std::size_t count) {
    head_ += count;
    if (head_ >= front_.size()) turn_over(agg);
  }

  [[nodiscard]] TOPN_INLINE auto result(const Agg& agg) const {
    State all = front_[head_].state;
    agg.merge(all, State(newest_));
    return agg.result(std::move(all));
  }

 private:
  struct cell {  // Keeps std::vector<bool> out.
    State state;
  };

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
    head_ -= front_.size() - 1;
    swap_stacks(front_, back_);
  }

  large_vector<cell> front_;  // Ends with an empty state, for when it has run out.
  large_vector<cell> back_;
  State newest_;
  std::size_t head_ = 0;
};

/// Whether a `T` is sure to own all its data. `Depth` ends the search in a recursive struct.
template <class T, int Depth = 4>
constexpr bool owns_its_data() {
  if constexpr (std::is_arithmetic_v<T> || number_like<T> || std::same_as<T, std::string>) {
    return true;
  } else if constexpr (Depth == 0) {
    return false;
  } else if constexpr (optional_like<T> || instance_of<T, std::vector>) {
    return owns_its_data<typename T::value_type, Depth - 1>();
  } else {
    return all_parts<T>([]<class Part>() { return owns_its_data<Part, Depth - 1>(); });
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
      swap_stacks(front_, back_);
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

  [[nodiscard]] auto result(const Agg& agg) const {
    State all = state_of(agg, head_, loose_end());
    for (std::size_t i = blocks_.size(); i-- > 0;) agg.merge(all, State(blocks_[i].state));
    agg.merge(all, State(newest_));
    return agg.result(std::move(all));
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
auto make_queue(const Agg& agg) {
  if constexpr (requires { agg.template queue<Row>(); }) {
    return agg.template queue<Row>();
  } else if constexpr (has_bounded_size<state_t<Agg, Row>>()) {
    return suffix_queue<Row, Agg>(agg);
  } else {
    return block_queue<Row, Agg>(agg);
  }
}

template <class Agg, class Row>
using queue_t = decltype(make_queue<Row>(std::declval<const Agg&>()));

}  // namespace topn::detail::inline TOPN_TARGET
