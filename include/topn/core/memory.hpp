#pragma once

// Large arrays that are read at random. With ordinary pages most such reads also miss the TLB, and
// each first touch is a page fault, so large blocks ask the system for huge pages.

#include <topn/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace topn::detail::inline TOPN_TARGET {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

#if defined(__linux__)
/// Advises on the whole pages of the given size within a block. The system may do nothing.
inline void advise(void* block, std::size_t bytes, std::size_t page, int advice) noexcept {
  const std::size_t skip = (0 - reinterpret_cast<std::uintptr_t>(block)) % page;
  if (bytes < skip + page) return;
  madvise(static_cast<char*>(block) + skip, (bytes - skip) / page * page, advice);
}
#endif

inline void advise_huge_pages([[maybe_unused]] void* block,
                              [[maybe_unused]] std::size_t bytes) noexcept {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
  advise(block, bytes, huge_page_bytes, MADV_HUGEPAGE);
#endif
}

/// Has the system map a block's pages in one call, which costs less than a fault for each.
inline void populate([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) noexcept {
#if defined(__linux__) && defined(MADV_POPULATE_WRITE)
  constexpr std::size_t page_bytes = 4096, worthwhile_bytes = 16 * page_bytes;
  if (bytes >= worthwhile_bytes) advise(block, bytes, page_bytes, MADV_POPULATE_WRITE);
#endif
}

/// Readies a block that is about to be filled.
inline void prepare_pages(void* block, std::size_t bytes) noexcept {
  bytes < huge_page_bytes ? populate(block, bytes) : advise_huge_pages(block, bytes);
}

// A result is a plain std::vector, whose members the linker would share between files built under
// different flags (config.hpp). The functions that fill one are flattened, and so call none.

/// Reserves room in a vector that is about to be filled.
template <class T>
TOPN_FLATTEN void reserve_large(std::vector<T>& items, std::size_t count) {
  items.reserve(count);
  if constexpr (!std::is_same_v<T, bool>) prepare_pages(items.data(), count * sizeof(T));
}

template <class T, class... Arguments>
TOPN_FLATTEN void append(std::vector<T>& items, Arguments&&... arguments) {
  items.emplace_back(std::forward<Arguments>(arguments)...);
}

template <class T>
TOPN_FLATTEN void resize(std::vector<T>& items, std::size_t count) {
  items.resize(count);
}

/// operator new, with blocks of a huge page or more aligned to huge pages.
template <class T>
struct large_allocator {
  using value_type = T;

  large_allocator() = default;
  template <class U>
  large_allocator(const large_allocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    void* block = bytes < huge_page_bytes
                      ? std::allocator<T>().allocate(count)
                      : ::operator new(bytes, std::align_val_t{huge_page_bytes});
    prepare_pages(block, bytes);
    return static_cast<T*>(block);
  }

  void deallocate(T* block, std::size_t count) noexcept {
    if (count * sizeof(T) < huge_page_bytes) return std::allocator<T>().deallocate(block, count);
    ::operator delete(block, std::align_val_t{huge_page_bytes});
  }

  friend bool operator==(large_allocator, large_allocator) = default;
};

template <class T>
using large_vector = std::vector<T, large_allocator<T>>;

/// A value that a move resets, as it does the vectors that the value describes.
template <class T>
class emptied_by_move {
 public:
  emptied_by_move(T value = {}) noexcept : value_(value) {}
  emptied_by_move(const emptied_by_move&) = default;
  emptied_by_move(emptied_by_move&& other) noexcept : value_(std::exchange(other.value_, {})) {}
  emptied_by_move& operator=(emptied_by_move other) noexcept {
    value_ = other.value_;
    return *this;
  }
  ~emptied_by_move() = default;
  operator T() const noexcept { return value_; }

 private:
  T value_;
};

}  // namespace topn::detail::inline TOPN_TARGET
