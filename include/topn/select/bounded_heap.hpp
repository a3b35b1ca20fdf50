#pragma once

#include <topn/core/order.hpp>
#include <topn/core/shape.hpp>

#include <algorithm>
#include <vector>

namespace topn {

/// Keeps the greatest values under `Compare`, up to a capacity. Unlike `top_k`, it knows its worst
/// value at all times and hands back each one that it drops, at O(log capacity) a push. Of values
/// that tie, the earlier stays; NaN ranks last. Values are kept as they are given.
template <std::movable T, comparator Compare = std::less<>>
class bounded_heap {
 public:
  using value_type = T;

  /// Allocates nothing. Throws `error` if the capacity is negative.
  template <std::integral Count>
  explicit bounded_heap(Count capacity, Compare comp = {})
      : comp_(std::move(comp)), capacity_(detail::checked_count(capacity, "the capacity")) {}

  /// Offers a value, and returns the one for which there is no room: nothing until the heap is
  /// full, then the former worst, or `value` itself if it is no better.
  std::optional<T> push(T value) {
    if (!would_keep(value)) return value;
    entry added{std::move(value), arrivals_++};
    if (!full()) {
      entries_.push_back(std::move(added));
      std::push_heap(entries_.begin(), entries_.end(), by_rank());
      return std::nullopt;
    }
    std::optional<T> evicted(std::move(entries_.front().value));
    replace_worst(std::move(added));
    return evicted;
  }

  /// Whether `push(value)` would keep it.
  [[nodiscard]] bool would_keep(const T& value) const {
    return !full() || (!empty() && better(value, worst()));
  }

  /// The value that would be evicted next. The heap must not be empty.
  [[nodiscard]] const T& worst() const noexcept { return entries_.front().value; }

  /// Removes the worst value and returns it. The heap must not be empty.
  T pop() {
    std::pop_heap(entries_.begin(), entries_.end(), by_rank());
    T value = std::move(entries_.back().value);
    entries_.pop_back();
    return value;
  }

  /// The values, best first.
  [[nodiscard]] std::vector<T> sorted() const& { return bounded_heap(*this).sorted(); }

  /// The same without a copy. The heap is left empty.
  [[nodiscard]] std::vector<T> sorted() && {
    std::vector<T> values;
    values.reserve(size());
    std::sort_heap(entries_.begin(), entries_.end(), by_rank());
    for (entry& kept : entries_) values.push_back(std::move(kept.value));
    clear();
    return values;
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] bool full() const noexcept { return size() == capacity_; }

  /// Empties it, keeping its memory.
  void clear() noexcept { entries_.clear(); }

 private:
  struct entry {
    T value;
    std::uint64_t arrival;
  };

  [[nodiscard]] bool better(const T& a, const T& b) const {
    using Order = detail::ranking<detail::direction::greatest, std::identity, Compare>;
    if constexpr (!detail::calls_comparator<Compare, T>) {
      return detail::ranks_before<Order::best>(a, b);
    } else {
      return std::invoke(comp_, b, a);
    }
  }

  /// With better entries as the lesser, the standard heap has the worst on top.
  [[nodiscard]] auto by_rank() const {
    return [this](const entry& a, const entry& b) {
      const bool a_is_earlier = a.arrival < b.arrival;
      return better(a_is_earlier ? b.value : a.value, a_is_earlier ? a.value : b.value) !=
             a_is_earlier;
    };
  }

  /// One sift from the top, where a pop and a push would take two.
  void replace_worst(entry added) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size(); child = 2 * hole + 1) {
      child += child + 1 < size() && by_rank()(entries_[child], entries_[child + 1]);
      if (!better(added.value, entries_[child].value)) break;
      entries_[hole] = std::move(entries_[child]);
      hole = child;
    }
    entries_[hole] = std::move(added);
  }

  [[no_unique_address]] Compare comp_;
  std::size_t capacity_;
  std::uint64_t arrivals_ = 0;
  std::vector<entry> entries_;
};

}  // namespace topn
