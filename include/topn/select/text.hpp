#pragma once

// Text in words of eight bytes, which costs less than a call of memcmp for keys of common length.

#include <topn/core/config.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace topn::detail::inline TOPN_TARGET {

/// Text that agrees in this many bytes is left to memcmp, whose wider steps then pay.
inline constexpr std::size_t wordwise_bytes = 96;

/// Eight bytes as a number that orders as they do. Compilers make it a load and a swap.
TOPN_INLINE std::uint64_t word_at(const char* text) noexcept {
  const auto at = [text](int i) {
    return std::uint64_t{static_cast<unsigned char>(text[i])} << (56 - 8 * i);
  };
  return at(0) | at(1) | at(2) | at(3) | at(4) | at(5) | at(6) | at(7);
}

/// Eight bytes from `offset` on, padded with zeros, as a number that orders as they do.
TOPN_INLINE std::uint64_t text_word(std::string_view text, std::size_t offset) noexcept {
  if (offset >= text.size()) return 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data()) + offset;
  const std::size_t size = text.size() - offset;
  const auto four_at = [](const unsigned char* at) -> std::uint64_t {
    return std::uint32_t{at[0]} << 24 | std::uint32_t{at[1]} << 16 | std::uint32_t{at[2]} << 8 |
           at[3];
  };
  // Overlapping reads cover each length without a loop.
  if (size >= 4) [[likely]] {
    const std::size_t rest = (std::min<std::size_t>)(size, 8) - 4;
    return four_at(bytes) << 32 | four_at(bytes + rest) << (32 - 8 * rest);
  }
  const auto one_at = [&](std::size_t i) { return std::uint64_t{bytes[i]} << (56 - 8 * i); };
  return one_at(0) | one_at(size / 2) | one_at(size - 1);
}

/// `a < b`.
TOPN_INLINE bool text_less(std::string_view a, std::string_view b) noexcept {
  const std::size_t common = (std::min)(a.size(), b.size());
  const std::size_t words = (std::min)(common, wordwise_bytes) / 8;
  for (std::size_t offset = 0; offset != 8 * words; offset += 8) {
    if (std::memcmp(a.data() + offset, b.data() + offset, 8) != 0) {
      return word_at(a.data() + offset) < word_at(b.data() + offset);
    }
  }
  if (common > wordwise_bytes) return a < b;
  const std::uint64_t a_end = text_word(a, common / 8 * 8), b_end = text_word(b, common / 8 * 8);
  return a_end != b_end ? a_end < b_end : a.size() < b.size();
}

/// A guess at how some texts begin. Any guess keeps their order; a good one tells them apart
/// sooner.
class common_prefix {
 public:
  common_prefix() noexcept {}  // NOLINT(modernize-use-equals-default): the bytes stay unset.

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Cuts the prefix to what `text` shares of it. Returns false once that is less than a word,
  /// which is not worth skipping.
  bool share_with(std::string_view text) noexcept {
    if (size_ == 0) size_ = text.copy(bytes_, wordwise_bytes);
    const std::size_t most = (std::min)(size_, text.size());
    size_ = 0;
    while (size_ < most && bytes_[size_] == text[size_]) ++size_;
    if (size_ < 8) size_ = 0;
    return size_ != 0;
  }

  /// The word that follows the prefix. For a text that lacks it, the least or the greatest word.
  TOPN_INLINE std::uint64_t word_after(std::string_view text) const noexcept {
    if (size_ != 0 && !starts(text)) [[unlikely]] {
      return text < std::string_view(bytes_, size_) ? 0 : UINT64_MAX;
    }
    return text_word(text, size_);
  }

 private:
  [[nodiscard]] TOPN_INLINE bool starts(std::string_view text) const noexcept {
    if (text.size() < size_) return false;
    for (std::size_t offset = 0; offset + 8 < size_; offset += 8) {
      if (std::memcmp(text.data() + offset, bytes_ + offset, 8) != 0) return false;
    }
    return std::memcmp(text.data() + size_ - 8, bytes_ + size_ - 8, 8) == 0;
  }

  std::size_t size_ = 0;
  char bytes_[wordwise_bytes];
};

}  // namespace topn::detail::inline TOPN_TARGET
