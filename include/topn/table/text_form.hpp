#pragma once

// Text as a table key: two words. They hold a short text whole, so that hashing and comparing it
// take no loop and no visit to other memory. For a long text they hold its hash and its place in
// the table's arena.

#include <topn/core/memory.hpp>
#include <topn/core/traits.hpp>
#include <topn/simd/baseline.hpp>
#include <topn/simd/vec.hpp>
#include <topn/table/hash.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The long texts of one table, each after its length.
using text_arena = large_vector<char>;

struct text_form {
  /// The low byte of `tail` is the length of a short text, or `long_mark`. Above that mark stands
  /// the place in the arena or, in a probe, the length.
  struct stored {
    std::uint64_t head;
    std::uint64_t tail;
  };
  struct probe {
    stored words;
    const char* text;  // Set for a long text only.
  };

  static constexpr std::size_t max_short = 15;
  static constexpr std::uint64_t long_mark = 0xFF;

  TOPN_INLINE static probe prepare(const text_like auto& key, std::uint64_t seed) noexcept {
    const std::string_view text = as_text(key);
    const char* const bytes = text.data();
    const std::size_t size = text.size();
    if (size - 4 <= max_short - 4) [[likely]] {
      // Four overlapping reads cover 4 to 15 bytes with no branch on the length. The first byte of
      // the third is always read twice, so the length takes its place.
      const std::size_t step = size / 8 * 4;
      const std::uint64_t head = quad(bytes) | quad(bytes + step) << 32;
      const std::uint64_t tail = quad(bytes + size - 4 - step) | quad(bytes + size - 4) << 32;
      return {{head, (tail & ~long_mark) | size}, {}};
    }
    if (size > max_short) {
      return {{seed == no_seed ? 0 : hash_long_text(text, seed), size << 8 | long_mark}, bytes};
    }
    if (size == 0) return {};
    return {{octet(bytes, 0) | octet(bytes, size / 2) << 8 | octet(bytes, size - 1) << 16, size},
            {}};
  }

  TOPN_INLINE static void absorb(hasher& hash, const probe& key) noexcept {
    hash.absorb(key.words.head, key.words.tail);
  }

  TOPN_INLINE static bool equal(const stored& kept, const probe& key,
                                const text_arena& arena) noexcept {
    if (!is_long(key.words)) [[likely]] {
      return ((kept.head ^ key.words.head) | (kept.tail ^ key.words.tail)) == 0;
    }
    return kept.head == key.words.head && is_long(kept) &&
           same_long(text_of(kept, arena), text_of(key));
  }

  /// `equal` for a probe that was prepared with `no_seed`.
  TOPN_INLINE static bool equal_unhashed(const stored& kept, const probe& key,
                                         const text_arena& arena) noexcept {
    return equal(kept, is_long(key.words) ? probe{{kept.head, key.words.tail}, key.text} : key,
                 arena);
  }

  TOPN_INLINE static bool same(const probe& a, const probe& b) noexcept {
    const bool same_words = ((a.words.head ^ b.words.head) | (a.words.tail ^ b.words.tail)) == 0;
    return !is_long(a.words) ? same_words : same_words && same_long(text_of(a), text_of(b));
  }

  TOPN_INLINE static void prefetch_text(const stored& kept, const text_arena& arena) noexcept {
    if (!is_long(kept)) return;
    const char* const entry = arena.data() + (kept.tail >> 8);
    prefetch(entry);
    prefetch_ahead(entry, 48);  // Most long texts straddle two cache lines.
  }

  static stored store(const probe& key, text_arena& arena) {
    if (!is_long(key.words)) return key.words;
    const std::uint64_t offset = arena.size();
    const std::size_t size = text_of(key).size();
    arena.resize(arena.size() + sizeof size + size);
    std::memcpy(&arena[offset], &size, sizeof size);
    std::memcpy(&arena[offset + sizeof size], key.text, size);
    return {key.words.head, offset << 8 | long_mark};
  }

  TOPN_INLINE static probe recall(const stored& kept, const text_arena& arena) noexcept {
    if (!is_long(kept)) return {kept, {}};
    const std::string_view text = text_of(kept, arena);
    return {{kept.head, text.size() << 8 | long_mark}, text.data()};
  }

  static std::string load(const stored& kept, const text_arena& arena) {
    if (is_long(kept)) return std::string(text_of(kept, arena));
    const std::size_t size = kept.tail & long_mark;
    char bytes[max_short + 1] = {};
    const auto put = [&](std::size_t at, std::uint64_t word, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) bytes[at + i] = static_cast<char>(word >> 8 * i);
    };
    if (size >= 4) {
      const std::size_t step = size / 8 * 4;
      put(size - 4 - step, kept.tail, 4);
      put(size - 4, kept.tail >> 32, 4);
      put(0, kept.head, 4);
      put(step, kept.head >> 32, 4);
    } else if (size > 0) {
      put(0, kept.head, 3);
      put(size - 1, kept.head >> 16, 1);
    }
    return {bytes, size};
  }

 private:
  TOPN_INLINE static std::uint64_t octet(const char* bytes, std::size_t i) noexcept {
    return static_cast<unsigned char>(bytes[i]);
  }

  /// Four bytes, the first lowest.
  TOPN_INLINE static std::uint64_t quad(const char* bytes) noexcept {
    if constexpr (std::endian::native == std::endian::little) {
      return read_word<std::uint32_t>(bytes);
    } else {
      return octet(bytes, 0) | octet(bytes, 1) << 8 | octet(bytes, 2) << 16 | octet(bytes, 3) << 24;
    }
  }

  static bool is_long(const stored& kept) noexcept { return (kept.tail & long_mark) == long_mark; }

  static std::string_view text_of(const probe& key) noexcept {
    return {key.text, static_cast<std::size_t>(key.words.tail >> 8)};
  }

  static std::string_view text_of(const stored& kept, const text_arena& arena) noexcept {
    const char* const entry = arena.data() + (kept.tail >> 8);
    return {entry + sizeof(std::size_t), read_word<std::size_t>(entry)};
  }

  TOPN_INLINE static bool same_long(std::string_view a, std::string_view b) noexcept {
    if (a.size() != b.size()) return false;
    using V = vec<std::uint32_t, baseline_isa>;
    V difference = V::splat(0);
    for_each_piece(a.size(), [&](std::size_t piece) TOPN_INLINE_LAMBDA {
      for (std::size_t at = piece; at != piece + 16; at += sizeof(V)) {
        difference = difference | (V::load(&a[at]) ^ V::load(&b[at]));
      }
    });
    return (difference == V::splat(0)).bits() == (1U << V::lanes) - 1;
  }
};

}  // namespace topn::detail::inline TOPN_TARGET
