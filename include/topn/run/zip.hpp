#pragma once

#include <topn/core/error.hpp>
#include <topn/core/keys.hpp>

#include <compare>
#include <ranges>

namespace topn {

/// Columns of equal length as one batch, whose rows are tuples of const references. It is cheap to
/// copy, and refers to the columns.
template <std::random_access_iterator... Iterators>
class zip_batch {
  template <class Iterator>
  using member_t =
      std::conditional_t<std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>,
                         const std::iter_value_t<Iterator>&, std::iter_value_t<Iterator>>;

 public:
  using reference = std::tuple<member_t<Iterators>...>;

  zip_batch() = default;
  explicit zip_batch(std::size_t size, Iterators... firsts) : firsts_(firsts...), size_(size) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  TOPN_INLINE reference operator[](std::size_t i) const {
    return std::apply([i](const auto&... first) { return reference(*advanced(first, i)...); },
                      firsts_);
  }

  [[nodiscard]] zip_batch subspan(std::size_t offset, std::size_t count) const {
    return std::apply(
        [&](const auto&... first) { return zip_batch(count, advanced(first, offset)...); },
        firsts_);
  }

  /// A contiguous column as an array, for the vector paths.
  template <std::size_t I>
    requires std::contiguous_iterator<std::tuple_element_t<I, std::tuple<Iterators...>>>
  [[nodiscard]] const auto* column(element_t<I> /*key*/) const noexcept {
    return std::to_address(std::get<I>(firsts_));
  }

 private:
  template <class Iterator>
  TOPN_INLINE static Iterator advanced(const Iterator& first, std::size_t count) {
    return first + static_cast<std::iter_difference_t<Iterator>>(count);
  }

  std::tuple<Iterators...> firsts_;
  std::size_t size_ = 0;
};

/// What `zip` returns: a random-access range of std::tuple. Iterating it copies each row, but
/// aggregations read the columns in place.
template <std::ranges::view... Columns>
class zip_view : public std::ranges::view_interface<zip_view<Columns...>> {
  using batch_type = zip_batch<std::ranges::iterator_t<const Columns>...>;

 public:
  class iterator {
   public:
    using value_type = std::tuple<std::ranges::range_value_t<Columns>...>;
    using difference_type = std::ptrdiff_t;
    using iterator_concept = std::random_access_iterator_tag;
    using iterator_category = std::input_iterator_tag;

    iterator() = default;
    iterator(batch_type all, difference_type index) : rows_(all), index_(index) {}

    value_type operator*() const { return rows_[static_cast<std::size_t>(index_)]; }
    value_type operator[](difference_type n) const { return *(*this + n); }

    iterator& operator+=(difference_type n) noexcept {
      index_ += n;
      return *this;
    }
    iterator& operator-=(difference_type n) noexcept { return *this += -n; }
    iterator& operator++() noexcept { return *this += 1; }
    iterator& operator--() noexcept { return *this -= 1; }
    iterator operator++(int) { return std::exchange(*this, *this + 1); }
    iterator operator--(int) { return std::exchange(*this, *this - 1); }

    friend iterator operator+(iterator at, difference_type n) { return at += n; }
    friend iterator operator+(difference_type n, iterator at) { return at += n; }
    friend iterator operator-(iterator at, difference_type n) { return at -= n; }
    friend difference_type operator-(const iterator& a, const iterator& b) {
      return a.index_ - b.index_;
    }
    friend bool operator==(const iterator& a, const iterator& b) { return a.index_ == b.index_; }
    friend auto operator<=>(const iterator& a, const iterator& b) { return a.index_ <=> b.index_; }

   private:
    batch_type rows_;
    difference_type index_ = 0;
  };

  /// Throws `error` if the columns' lengths differ.
  TOPN_ENTRY explicit zip_view(Columns... columns) : columns_(std::move(columns)...) {
    (void)size();
  }

  /// Checks the lengths each time, as a column may have been resized since.
  TOPN_ENTRY [[nodiscard]] std::size_t size() const {
    const auto first = static_cast<std::size_t>(std::ranges::size(std::get<0>(columns_)));
    const auto check = [first](const auto& column) {
      const auto length = static_cast<std::size_t>(std::ranges::size(column));
      if (length == first) return;
      detail::fail("zip needs columns of equal length, but they have " + std::to_string(first) +
                   " and " + std::to_string(length) + " rows");
    };
    std::apply([&](const auto&... column) { (check(column), ...); }, columns_);
    return first;
  }

  /// A key must outlive the row that it came from, so this is not offered where a column makes
  /// values that a key could refer to. Such rows are taken one at a time.
  [[nodiscard]] batch_type batch() const
    requires(detail::is_proxy<typename batch_type::reference> &&
             ((std::is_lvalue_reference_v<std::ranges::range_reference_t<const Columns>> ||
               detail::scalar_like<std::ranges::range_value_t<Columns>>) &&
              ...))
  {
    return rows();
  }

  [[nodiscard]] iterator begin() const { return {rows(), 0}; }
  [[nodiscard]] iterator end() const { return {rows(), static_cast<std::ptrdiff_t>(size())}; }

 private:
  [[nodiscard]] batch_type rows() const {
    return std::apply(
        [&](const auto&... column) { return batch_type(size(), std::ranges::begin(column)...); },
        columns_);
  }

  std::tuple<Columns...> columns_;
};

/// Columns of equal length as a range of tuples: `aggregate(zip(scores, ids), top(10,
/// element<0>))`. A key that is an `element<I>` is read at vector speed. It refers to each lvalue
/// column, and owns each rvalue. Throws `error` if the lengths differ.
template <std::ranges::viewable_range... Columns>
  requires(sizeof...(Columns) > 0 &&
           ((std::ranges::random_access_range<const std::views::all_t<Columns>> &&
             std::ranges::sized_range<const std::views::all_t<Columns>>) &&
            ...))
TOPN_ENTRY [[nodiscard]] auto zip(Columns&&... columns) {
  return zip_view<std::views::all_t<Columns>...>(
      std::views::all(std::forward<Columns>(columns))...);
}

}  // namespace topn
