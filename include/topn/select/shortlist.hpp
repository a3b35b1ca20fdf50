#pragma once

// Selection works on positions, so that only the rows that win are ever copied.

#include <topn/core/memory.hpp>

#include <algorithm>
#include <cstdint>

namespace topn::detail::inline TOPN_TARGET {

/// A row that may be among the best: the rank of its lead, and where it is.
struct candidate {
  std::uint64_t rank;
  std::size_t position;
};

/// Candidates, with as much scratch space again for sorting them. It allocates only when it
/// outgrows the room that it was lent.
class shortlist {
 public:
  shortlist(candidate* room, std::size_t capacity) noexcept : items_(room), capacity_(capacity) {}
  shortlist(const shortlist&) = delete;
  shortlist& operator=(const shortlist&) = delete;
  ~shortlist() { release(); }

  void reserve(std::size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  /// Within the capacity. The caller sets the new items.
  void resize(std::size_t size) noexcept { size_ = size; }
  void push_back(const candidate& item) noexcept {
    items_[size_].rank = item.rank;
    items_[size_].position = item.position;
    ++size_;
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] candidate* begin() const noexcept { return items_; }
  [[nodiscard]] candidate* end() const noexcept { return items_ + size_; }
  [[nodiscard]] candidate* scratch() const noexcept { return items_ + capacity_; }
  candidate& operator[](std::size_t i) const noexcept { return items_[i]; }

 private:
  TOPN_NOINLINE void grow(std::size_t capacity) {
    candidate* const items = std::allocator<candidate>().allocate(2 * capacity);
    advise_huge_pages(items, 2 * capacity * sizeof(candidate));
    std::copy_n(items_, size_, items);
    release();
    items_ = items;
    capacity_ = capacity;
    allocated_ = true;
  }

  void release() noexcept {
    if (allocated_) std::allocator<candidate>().deallocate(items_, 2 * capacity_);
  }

  candidate* items_;
  std::size_t capacity_;
  std::size_t size_ = 0;
  bool allocated_ = false;
};

/// Spare candidates beyond 2k, so that a small k is not cut back after every few rows.
inline constexpr std::size_t shortlist_slack = 128;

/// A shortlist that selects up to `K` rows without allocating. The default takes 12 KiB of stack.
template <std::size_t K = 128>
class local_shortlist : public shortlist {
 public:
  local_shortlist() noexcept : shortlist(room_, room) {}

 private:
  static constexpr std::size_t room = 2 * K + shortlist_slack;
  candidate room_[2 * room];
};

}  // namespace topn::detail::inline TOPN_TARGET
