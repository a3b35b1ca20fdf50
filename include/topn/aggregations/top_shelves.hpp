#pragma once

// Room for a few light rows of every group, in one array. A group then costs no allocation, and
// where its rows lie is known without a look at memory.

#include <topn/core/column.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Row>
class shelves {
 public:
  /// One group's rows, with the members of a vector that they need.
  struct shelf {
    Row* rows;
    std::uint8_t& count;

    [[nodiscard]] std::size_t size() const noexcept { return count; }
    Row& operator[](std::size_t i) const noexcept { return rows[i]; }
    void push_back(const Row& row) const noexcept { std::construct_at(rows + count++, row); }
  };

  /// Whether `width` rows are so few that a group which fills only one place wastes little.
  static constexpr bool suit(std::size_t width) noexcept {
    return width <= max_bytes / sizeof(Row);
  }

  [[nodiscard]] std::size_t size() const noexcept { return counts_.size(); }

  void grow(std::size_t groups, std::size_t width) {
    width_ = width;
    places_.resize(groups * width);
    counts_.resize(groups);
  }

  TOPN_INLINE shelf operator[](group_id id) noexcept {
    return {reinterpret_cast<Row*>(places_.data()) + id * width_, counts_[id]};
  }

  [[nodiscard]] std::span<const Row> rows_of(group_id id) const noexcept {
    return {reinterpret_cast<const Row*>(places_.data()) + id * width_, counts_[id]};
  }

  TOPN_INLINE void expect(group_id id) const noexcept {
    prefetch(counts_.data() + id);
    prefetch_lines(places_.data() + id * width_, width_ * sizeof(Row));
  }

  void clear() noexcept {
    places_.clear();
    counts_.clear();
  }

 private:
  static constexpr std::size_t max_bytes = 255;

  struct place {
    alignas(Row) std::byte bytes[sizeof(Row)];
  };

  large_vector<place> places_;
  large_vector<std::uint8_t> counts_;
  std::size_t width_ = 0;
};

}  // namespace topn::detail::inline TOPN_TARGET
