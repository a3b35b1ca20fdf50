#pragma once

// Finds where the fields of a block of text end, 64 bytes at a time with one bit for each byte.

#include <topn/io/record.hpp>
#include <topn/simd/vec.hpp>

#include <array>
#include <span>

namespace topn::detail::inline TOPN_TARGET::files {

/// A position within a block of text.
using block_offset = std::uint16_t;

/// What a scan met on its way.
struct scan_report {
  std::size_t records = 0;
  std::size_t quoted_lines = 0;  ///< Line feeds inside quotes.
  bool is_plain = true;
  bool has_returns = false;
  bool has_quotes = false;
  bool has_escapes = false;
  /// A lone CR, or a quote in the middle of a field: the careful path must decide.
  bool is_irregular = false;
};

/// Moves each mask on by one byte, from one word into the next.
class previous_byte {
 public:
  explicit previous_byte(bool before_first = false) noexcept : carry_(before_first) {}

  TOPN_INLINE std::uint64_t operator()(std::uint64_t mask) noexcept {
    return mask << 1 | std::exchange(carry_, mask >> 63);
  }
  [[nodiscard]] bool is_pending() const noexcept { return carry_ != 0; }

 private:
  std::uint64_t carry_;
};

/// Follows quotes and carriage returns from word to word.
class quote_tracker {
 public:
  /// The bytes inside quotes. `starts` marks those that follow a separator or a line feed.
  TOPN_INLINE std::uint64_t follow(std::uint64_t quotes, std::uint64_t returns, std::uint64_t feeds,
                                   std::uint64_t ends, std::uint64_t starts, std::uint64_t valid,
                                   scan_report& report) noexcept {
    std::uint64_t faults = after_return_(returns) & ~feeds;
    report.has_returns |= returns != 0;
    std::uint64_t inside = quotes;
    if (quotes != 0 || inside_ != 0 || after_close_.is_pending()) {
      TOPN_UNROLL
      for (int step = 1; step < 64; step *= 2) inside ^= inside << step;
      inside ^= inside_;
      inside_ = 0 - (inside >> 63);
      const std::uint64_t opens = quotes & inside;
      const std::uint64_t after_close = after_close_(quotes & ~inside);
      faults |= (opens & ~(starts | after_close)) | (after_close & ~(ends | returns | opens));
      report.has_quotes = true;
      report.has_escapes |= (opens & after_close) != 0;
      report.quoted_lines += static_cast<std::size_t>(std::popcount(feeds & inside));
    }
    report.is_irregular |= (faults & valid) != 0;
    return inside;
  }

 private:
  std::uint64_t inside_ = 0;
  previous_byte after_close_;
  previous_byte after_return_;
};

/// For each byte, the positions of its set bits.
alignas(64) inline constexpr auto bit_positions = [] {
  std::array<std::array<block_offset, 8>, 256> table{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::size_t count = 0;
    for (block_offset bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// `write_positions` may write this many past the last.
inline constexpr std::size_t scan_slack = 8;

/// Writes the position just past each set bit of `masks`, and returns how many there are.
template <class Isa>
TOPN_INLINE std::size_t write_positions(std::span<const std::uint64_t> masks,
                                        block_offset* const out) noexcept {
  block_offset* next = out;
  if constexpr (Isa::vector_bytes == 0) {
    for (std::size_t word = 0; word < masks.size(); ++word) {
      for (std::uint64_t bits = masks[word]; bits != 0; bits &= bits - 1) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(bits));
        *next++ = static_cast<block_offset>(64 * word + bit + 1);
      }
    }
  } else {
    // All eight for each byte, and the next byte's overwrite the spare ones: there is no branch.
    using eight = typename raw_vector<block_offset, Isa::vector_bytes != 0 ? 16 : 0>::type;
    eight offset = eight{} + 1;
    for (const std::uint64_t& mask : masks) {
      TOPN_UNROLL
      for (std::size_t i = 0; i < 8; ++i, offset += 8) {
        const std::size_t byte = reinterpret_cast<const unsigned char*>(&mask)[i];
        eight positions;
        std::memcpy(&positions, &bit_positions[byte], sizeof positions);
        positions += offset;
        std::memcpy(next, &positions, sizeof positions);
        next += std::popcount(byte);
      }
    }
  }
  return static_cast<std::size_t>(next - out);
}

/// Sets a bit in `masks` for the separator or line feed that ends each field of `text`, which
/// begins with a record.
///
/// A `Plain` scan has half the work: it only notices quotes, CRs, and the tabs and runs of spaces
/// in an aligned file, and then its report is void but for `is_plain`.
template <class Isa, bool Plain>
TOPN_INLINE scan_report scan_fields(std::string_view text, char separator,
                                    std::uint64_t* masks) noexcept {
  using bytes = vec<std::uint8_t, Isa>;
  const bytes separators = bytes::splat(static_cast<std::uint8_t>(separator));
  const bytes other_gap =
      bytes::splat(separator == aligned ? '\t' : static_cast<std::uint8_t>(separator));
  const bytes feed = bytes::splat('\n');
  const bytes carriage_return = bytes::splat('\r');
  const bytes quote = bytes::splat(separator == unseparated ? '\r' : '"');
  const bytes rare_gap = separator == aligned ? other_gap : quote;
  const std::uint64_t runs_are_one = separator == aligned ? ~std::uint64_t{0} : 0;
  scan_report report;
  quote_tracker tracker;
  previous_byte after_gap(true);
  bytes rare = bytes::splat(0);
  std::uint64_t runs = 0;
  const auto scan_word = [&](std::size_t at, std::uint64_t valid) TOPN_KERNEL {
    const auto find = [&](const bytes& one, const bytes& other) TOPN_KERNEL {
      return valid & bits_of_64<std::uint8_t, Isa>(
                         text.data() + at,
                         [&](const bytes& v) TOPN_KERNEL { return (v == one) | (v == other); });
    };
    std::uint64_t feeds =
        valid & bits_of_64<std::uint8_t, Isa>(text.data() + at, [&](const bytes& v) TOPN_KERNEL {
          rare = rare | (v == quote) | (v == carriage_return) | (v == rare_gap);
          return v == feed;
        });
    const std::uint64_t gaps = find(separators, Plain ? separators : other_gap);
    std::uint64_t field_ends = gaps | feeds;
    const std::uint64_t starts = after_gap(field_ends);
    runs |= gaps & starts;
    if constexpr (!Plain) {
      field_ends &= ~(gaps & starts & runs_are_one);
      const std::uint64_t returns = find(carriage_return, carriage_return);
      const std::uint64_t inside = tracker.follow(find(quote, quote) & ~returns, returns, feeds,
                                                  field_ends, starts, valid, report);
      feeds &= ~inside;
      field_ends &= ~inside;
    }
    report.records += static_cast<std::size_t>(std::popcount(feeds));
    masks[at / 64] = field_ends;
  };
  const std::size_t whole = text.size() / 64 * 64;
  for (std::size_t at = 0; at < whole; at += 64) scan_word(at, ~std::uint64_t{0});
  if (whole != text.size()) scan_word(whole, (std::uint64_t{1} << text.size() % 64) - 1);

  report.is_plain = rare.bits() == 0 && (runs & runs_are_one) == 0;
  return report;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
