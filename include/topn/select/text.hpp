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
  for (std::size_t offset = 0; offset + 8 <= (std::min)(common, wordwise_bytes); offset += 8) {
    if (std::memcmp(a.data() + offset, b.data() + offset, 8) != 0) {
      return text_word({a.data() + offset, 8}, 0) < text_word({b.data() + offset, 8}, 0);
    }
  }
  if (common > wordwise_bytes) return a < b;
  const std::uint64_t a_end = text_word(a, common / 8 * 8), b_end = text_word(b, common / 8 * 8);
  return a_end != b_end ? a_end < b_end : a.size() < b.size();
}

}  // namespace topn::detail::inline TOPN_TARGET
