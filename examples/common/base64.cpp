#include "base64.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace jobs {
namespace {

constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::uint8_t not_a_digit = 64;

constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (std::uint8_t i = 0; i < 64; ++i) values[static_cast<unsigned char>(alphabet[i])] = i;
  return values;
}();

}  // namespace

std::string to_base64(std::span<const std::byte> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t from = 0, to = 0; from < bytes.size(); from += 3, to += 4) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - from);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < count; ++i) {
      group |= std::to_integer<std::uint32_t>(bytes[from + i]) << (16 - 8 * i);
    }
    for (std::size_t i = 0; i <= count; ++i) text[to + i] = alphabet[group >> (18 - 6 * i) & 63];
  }
  return text;
}

std::optional<std::vector<std::byte>> from_base64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  std::vector<std::byte> bytes(text.size() * 3 / 4);
  std::byte* next = bytes.data();
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char digit : text) {
    const std::uint8_t value = digit_values[static_cast<unsigned char>(digit)];
    if (value == not_a_digit) return std::nullopt;
    bits = bits << 6 | value;
    count += 6;
    if (count >= 8) *next++ = static_cast<std::byte>(bits >> (count -= 8));
  }
  if (bits % (1U << count) != 0) return std::nullopt;
  return bytes;
}

}  // namespace jobs
