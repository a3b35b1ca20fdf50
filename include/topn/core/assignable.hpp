#pragma once

#include <topn/core/config.hpp>

#include <optional>
#include <utility>

namespace topn::detail::inline TOPN_TARGET {

/// Holds a value that can be assigned even if, like a lambda with captures, it has no assignment.
template <class T>
class assignable {
 public:
  /// Holds nothing until it is assigned to.
  assignable() = default;
  explicit assignable(T value) : value_(std::in_place, std::move(value)) {}
  assignable(const assignable&) = default;
  assignable(assignable&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  ~assignable() = default;
  assignable& operator=(assignable other) {
    value_.reset();
    if (other.value_) value_.emplace(std::move(*other.value_));
    return *this;
  }

  const T& operator*() const noexcept { return *value_; }
  const T* operator->() const noexcept { return &*value_; }

 private:
  std::optional<T> value_;
};

}  // namespace topn::detail::inline TOPN_TARGET
