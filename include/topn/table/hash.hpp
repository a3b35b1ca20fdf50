#pragma once

// Seeded hashing for tables in this process. Nothing that is stored or sent depends on it.

#include <topn/core/uint128.hpp>

#include <atomic>
#include <cstddef>
#include <cstring>
#include <ctime>
#include <string_view>
#include <type_traits>

namespace topn {

namespace detail {

/// A secret of this process, so that colliding keys can't be prepared in advance; 0 until it is
/// first needed. Files built under different flags share it.
inline constinit std::atomic<std::uint64_t> process_seed{0};

}  // namespace detail

namespace detail::inline TOPN_TARGET {

/// Odd numbers with no pattern in their bits: 2^64 over the golden ratio, and over the root of 3.
inline constexpr std::uint64_t golden_multiplier = 0x9E37'79B9'7F4A'7C15;
inline constexpr std::uint64_t root3_multiplier = 0x93CD'3A2C'8198'E269;

/// In place of a seed, for probes that are only compared with each other and so need no hash.
inline constexpr std::uint64_t no_seed = 0;

/// Both halves of the full product, so that every bit of the inputs reaches every bit.
TOPN_INLINE constexpr std::uint64_t fold_multiply(std::uint64_t a, std::uint64_t b) noexcept {
#if TOPN_GNU && defined(__x86_64__)
  // In a busy loop, GCC passes a 128-bit product through the stack.
  if (!std::is_constant_evaluated()) {
    __asm__("mul %1" : "+a"(a), "+d"(b) : : "cc");
    return a ^ b;
  }
#endif
  const uint128 product = multiply(a, b);
  return product.low ^ product.high;
}

/// A fresh odd multiplier, for when keys crowd under the last one.
constexpr std::uint64_t next_multiplier(std::uint64_t last) noexcept {
  return fold_multiply(last + root3_multiplier, golden_multiplier) | 1;
}

/// The time and two randomised addresses make the secret, unless another thread was first.
TOPN_COLD inline std::uint64_t draw_process_seed() noexcept {
  std::uint64_t unset = 0;
  const std::uint64_t sources[] = {
      reinterpret_cast<std::uintptr_t>(&unset), reinterpret_cast<std::uintptr_t>(&process_seed),
      static_cast<std::uint64_t>(std::time(nullptr)), static_cast<std::uint64_t>(std::clock())};
  std::uint64_t seed = 0;
  for (const std::uint64_t source : sources) {
    seed = fold_multiply(fold_multiply(seed ^ source, golden_multiplier), root3_multiplier) | 1;
  }
  return process_seed.compare_exchange_strong(unset, seed) ? seed : unset;
}

inline std::uint64_t hash_seed() noexcept {
  const std::uint64_t seed = process_seed.load(std::memory_order_relaxed);
  return seed != 0 ? seed : draw_process_seed();
}

/// Takes in the words of a key, one or two at a time.
class hasher {
 public:
  constexpr explicit hasher(std::uint64_t seed) noexcept : seed_(seed), state_(seed) {}

  [[nodiscard]] constexpr std::uint64_t seed() const noexcept { return seed_; }

  /// A word is mixed only when another follows, which saves a multiplication for each key.
  TOPN_INLINE constexpr void absorb(std::uint64_t word) noexcept {
    state_ = mixed() ^ word;
    pending_ = true;
  }

  /// Both factors hide behind the seed, or a chosen word could zero the product.
  TOPN_INLINE constexpr void absorb(std::uint64_t a, std::uint64_t b) noexcept {
    state_ = fold_multiply(mixed() ^ a, std::rotl(seed_, 32) ^ b);
    pending_ = false;
  }

  /// A number that differs for different keys, but may keep their pattern.
  [[nodiscard]] TOPN_INLINE constexpr std::uint64_t word() const noexcept { return state_; }

  /// A hash with no pattern, whose high bits are the best. One multiplication leaves keys in
  /// arithmetic progression clustered for some steps; a second does not.
  [[nodiscard]] TOPN_INLINE constexpr std::uint64_t finish() const noexcept {
    return mixed() * root3_multiplier;
  }

 private:
  [[nodiscard]] TOPN_INLINE constexpr std::uint64_t mixed() const noexcept {
    return pending_ ? fold_multiply(state_, golden_multiplier) : state_;
  }

  std::uint64_t seed_;
  std::uint64_t state_;
  bool pending_ = false;
};

template <class Word>
TOPN_INLINE Word read_word(const char* bytes) noexcept {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Calls `f(offset)` for 16-byte pieces that cover `size` bytes, at least 16. They may overlap, so
/// that the branches tell apart only multiples of 32.
template <class F>
TOPN_INLINE void for_each_piece(std::size_t size, F f) noexcept {
  f(0);
  if (size > 32) {
    f(16);
    for (std::size_t offset = 32; offset + 32 < size; offset += 32) {
      f(offset);
      f(offset + 16);
    }
    f(size - 32);
  }
  f(size - 16);
}

TOPN_INLINE std::uint64_t hash_long_text(std::string_view text, std::uint64_t seed) noexcept {
  hasher hash(seed + 2 * text.size());
  for_each_piece(text.size(), [&](std::size_t at) TOPN_INLINE_LAMBDA {
    hash.absorb(read_word<std::uint64_t>(&text[at]), read_word<std::uint64_t>(&text[at + 8]));
  });
  return hash.word();
}

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
