#pragma once

#include <topn/core/memory.hpp>

#include <utility>

namespace topn::detail::inline TOPN_TARGET {

/// A first-in, first-out array whose memory follows its size. An item's position is the number of
/// items that were pushed before it.
template <class T>
class ring {
 public:
  [[nodiscard]] std::uint64_t head() const noexcept { return head_; }
  [[nodiscard]] std::uint64_t tail() const noexcept { return tail_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return tail_ - head_; }

  T& operator[](std::uint64_t position) noexcept { return places_[place_of(position)].item; }
  const T& operator[](std::uint64_t position) const noexcept {
    return places_[place_of(position)].item;
  }

  TOPN_INLINE void push(T item) {
    if (size() == capacity_) [[unlikely]] {
      move_to(capacity_ == 0 ? min_capacity : 2 * capacity_);
    }
    (*this)[tail_++] = std::move(item);
  }

  TOPN_INLINE T pop() {
    T oldest = std::move((*this)[head_]);
    drop(1);
    return oldest;
  }

  TOPN_INLINE void drop(std::size_t count) {
    head_ += count;
    if (size() + min_capacity < capacity_ / max_slack) [[unlikely]] {
      move_to(capacity_ / 2);
    }
  }

 private:
  static constexpr std::size_t min_capacity = 4;
  /// Far enough from the point of growing that a size which swings does not keep moving the items.
  static constexpr std::size_t max_slack = 8;

  struct place {  // Keeps std::vector<bool> out.
    T item;
  };

  [[nodiscard]] std::size_t place_of(std::uint64_t position) const noexcept {
    return static_cast<std::size_t>(position) & (capacity_ - 1);
  }

  TOPN_NOINLINE void move_to(std::size_t capacity) {
    large_vector<place> places(capacity);
    for (std::uint64_t at = head_; at != tail_; ++at) {
      places[static_cast<std::size_t>(at) & (capacity - 1)].item = std::move((*this)[at]);
    }
    places_.swap(places);
    capacity_ = capacity;
  }

  large_vector<place> places_;
  std::size_t capacity_ = 0;  // A power of two.
  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
