#pragma once

// Rows that come one at a time, held back so that they can take the batch path. For a hash table
// or an exact sum that is two to three times as fast.

#include <topn/core/aggregation.hpp>
#include <topn/core/inert.hpp>

#include <atomic>
#include <memory>
#include <thread>

namespace topn::detail::inline TOPN_TARGET {

/// A state that takes each row as it comes.
template <class Row, class Agg>
class prompt_state {
  using State = state_t<Agg, Row>;

 public:
  explicit prompt_state(State state) : state_(std::move(state)) {}

  template <class Given>
  TOPN_INLINE void add(const Agg& agg, Given&& row) {
    agg.add(state_, std::forward<Given>(row));
  }
  State& get(const Agg& /*agg*/) noexcept { return state_; }
  [[nodiscard]] const State& get(const Agg& /*agg*/) const noexcept { return state_; }
  State& abandon() noexcept { return state_; }

 private:
  State state_;
};

/// A state with a backlog, which starts after a long streak of single rows and ends as soon as
/// anything looks at the state. So a program that looks after every row hardly ever has one.
template <class Row, class Agg>
class deferring_state {
  using State = state_t<Agg, Row>;

 public:
  explicit deferring_state(State state) : state_(std::move(state)) {}
  deferring_state(deferring_state&& other) noexcept : state_(std::move(other.state_)) {
    take_backlog(other);
  }
  deferring_state& operator=(deferring_state&& other) noexcept {
    state_ = std::move(other.state_);
    take_backlog(other);
    return *this;
  }
  ~deferring_state() = default;

  template <class Given>
  TOPN_INLINE void add(const Agg& agg, Given&& row) {
    Row* place = next_;
    if (place != end_) [[likely]] {
      // A struct mostly lies in an array. A number or a temporary may have no address to take.
      if constexpr (std::is_class_v<Row> && std::is_lvalue_reference_v<Given>) {
        prefetch_ahead(std::addressof(row), read_ahead_bytes);
      }
      std::construct_at(place++, std::as_const(row));
    } else if (streak_ >= min_streak) [[unlikely]] {
      place = start_backlog(agg, row);
    } else {
      ++streak_;
      agg.add(state_, Row(row));
    }
    next_ = place;  // Last on every path, so that the caller's loop need not read it back.
  }

  /// The state with every row in it. Safe beside other calls of itself: one settles the backlog
  /// while the others wait.
  State& get(const Agg& agg) const {
    if (phase_.load(std::memory_order_acquire) != phase::settled) settle(agg);
    return state_;
  }

  /// The state, for a caller that will empty it.
  State& abandon() noexcept {
    end_backlog();
    return state_;
  }

 private:
  enum class phase : std::uint8_t { settled, holding, settling };
  /// Few enough that their successors arrive from memory while they are added.
  static constexpr std::size_t capacity = 256;
  static constexpr std::size_t min_streak = capacity;

  /// Returns the place for the next row.
  TOPN_NOINLINE Row* start_backlog(const Agg& agg, Row row) {
    if (!backlog_) backlog_ = std::make_unique<row_block<Row, capacity>>();
    if (phase_.load(std::memory_order_relaxed) == phase::holding) {
      add_batch(agg, state_, held());
    }
    phase_.store(phase::holding, std::memory_order_relaxed);
    end_ = backlog_->data() + capacity;
    return std::construct_at(backlog_->data(), row) + 1;
  }

  TOPN_NOINLINE void settle(const Agg& agg) const {
    for (phase seen = phase::holding; !phase_.compare_exchange_weak(seen, phase::settling);
         seen = phase::holding) {
      if (seen == phase::settled) return;
      std::this_thread::yield();
    }
    const auto finish = [](const deferring_state* self) { self->end_backlog(); };
    const std::unique_ptr<const deferring_state, decltype(finish)> even_on_throw(this, finish);
    add_batch(agg, state_, held());
  }

  [[nodiscard]] std::span<const Row> held() const noexcept { return {backlog_->data(), next_}; }

  void end_backlog() const noexcept {
    next_ = end_ = nullptr;
    streak_ = 0;
    phase_.store(phase::settled, std::memory_order_release);
  }

  void take_backlog(deferring_state& other) noexcept {
    backlog_ = std::move(other.backlog_);
    next_ = other.next_;
    end_ = other.end_;
    streak_ = other.streak_;
    phase_.store(other.phase_.load(std::memory_order_relaxed), std::memory_order_relaxed);
    other.end_backlog();
  }

  mutable State state_;
  std::unique_ptr<row_block<Row, capacity>> backlog_;
  // Pointers, as a row might alias a count, which would then be read again after each one.
  mutable Row* next_ = nullptr;
  mutable Row* end_ = nullptr;
  mutable std::size_t streak_ = 0;
  mutable std::atomic<phase> phase_ = phase::settled;
};

/// A batch this short is best held back too.
inline constexpr std::size_t max_deferred_batch = 16;

template <class Agg, class Row>
concept deferrable =
    batch_minded<Agg, Row> && inert<Agg, Row> && light_row<Row> && std::same_as<owned_t<Row>, Row>;

template <class Row, class Agg>
using running_state =
    std::conditional_t<deferrable<Agg, Row>, deferring_state<Row, Agg>, prompt_state<Row, Agg>>;

}  // namespace topn::detail::inline TOPN_TARGET
