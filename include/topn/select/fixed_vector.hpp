#pragma once

#include <topn/core/config.hpp>

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace topn {

/// Up to `Capacity` values in place: a contiguous range that never allocates. It is the result of
/// `top<K>` and `bottom<K>`. Its members act as those of std::vector do, within the capacity.
template <class T, std::size_t Capacity>
class fixed_vector {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  fixed_vector() noexcept {}  // NOLINT(modernize-use-equals-default): the values stay unset.

  fixed_vector(const fixed_vector& other)
    requires std::is_copy_constructible_v<T>
      : fixed_vector() {
    for (const T& value : other) push_back(value);
  }

  fixed_vector(fixed_vector&& other) noexcept(std::is_nothrow_move_constructible_v<T>)
      : fixed_vector() {
    for (T& value : other) push_back(std::move(value));
  }

  fixed_vector& operator=(const fixed_vector& other)
    requires std::is_copy_constructible_v<T>
  {
    if (this != &other) *this = fixed_vector(other);
    return *this;
  }

  fixed_vector& operator=(fixed_vector&& other) noexcept(std::is_nothrow_move_constructible_v<T>) {
    if (this == &other) return *this;
    clear();
    for (T& value : other) push_back(std::move(value));
    return *this;
  }

  ~fixed_vector() { clear(); }

  [[nodiscard]] static constexpr std::size_t capacity() noexcept { return Capacity; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  [[nodiscard]] T* data() noexcept { return values_; }
  [[nodiscard]] const T* data() const noexcept { return values_; }
  [[nodiscard]] T* begin() noexcept { return values_; }
  [[nodiscard]] const T* begin() const noexcept { return values_; }
  [[nodiscard]] T* end() noexcept { return values_ + size_; }
  [[nodiscard]] const T* end() const noexcept { return values_ + size_; }
  T& operator[](std::size_t i) noexcept { return values_[i]; }
  const T& operator[](std::size_t i) const noexcept { return values_[i]; }
  [[nodiscard]] T& front() noexcept { return values_[0]; }
  [[nodiscard]] const T& front() const noexcept { return values_[0]; }
  [[nodiscard]] T& back() noexcept { return values_[size_ - 1]; }
  [[nodiscard]] const T& back() const noexcept { return values_[size_ - 1]; }

  template <class Value = T>
  void push_back(Value&& value) {
    ::new (static_cast<void*>(values_ + size_)) T(std::forward<Value>(value));
    ++size_;
  }

  void pop_back() noexcept { values_[--size_].~T(); }

  void erase(T* first, T* last) {
    if (first == last) return;
    for (const T* const kept_end = std::move(last, end(), first); end() != kept_end;) pop_back();
  }

  void clear() noexcept {
    while (size_ != 0) pop_back();
  }

  friend bool operator==(const fixed_vector& a, const fixed_vector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::size_t size_ = 0;
  union {  // Keeps the values from being constructed.
    T values_[Capacity == 0 ? 1 : Capacity];
  };
};

}  // namespace topn
