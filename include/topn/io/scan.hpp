#pragma once

// Finds where the fields of a block of text end, 64 bytes at a time with one bit for each byte.

#include <topn/io/record.hpp>
#include <topn/simd/vec.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// What a scan met on its way.
struct scan_report {
  std::size_t fields = 0;
  std::size_t records = 0;
  std::size_t quoted_lines = 0;  ///< Line feeds inside quotes.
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

/// Follows quotes and carriage returns through the words that have any.
class quote_tracker {
 public:
  [[nodiscard]] bool is_idle() const noexcept {
    return inside_ == 0 && !after_close_.is_pending() && !after_return_.is_pending();
  }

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

/// Writes the position of each set bit, and up to `expected + 3` values in all. Always writing the
/// expected number keeps the loop's branch predictable.
TOPN_INLINE std::uint32_t* write_positions(std::uint64_t bits, std::uint32_t base, int expected,
                                           std::uint32_t* out) noexcept {
  const int count = std::popcount(bits);
  const std::uint32_t* const stop = out + (std::max)(count, expected);
  for (std::uint32_t* next = out; next < stop; next += 4) {
    TOPN_UNROLL
    for (int i = 0; i < 4; ++i, bits &= bits - 1) {
      next[i] = base + static_cast<std::uint32_t>(std::countr_zero(bits));
    }
  }
  return out + count;
}

/// `scan_fields` may write this many positions past the last.
inline constexpr std::size_t scan_slack = 72;

/// Writes to `ends` the position of the separator or line feed after each field of `text`, which
/// begins with a record. `expected` is about the most fields that end within 64 bytes.
template <class Isa>
TOPN_INLINE scan_report scan_fields(std::string_view text, char separator, int expected,
                                    std::uint32_t* ends) noexcept {
  using bytes = vec<std::uint8_t, Isa>;
  const bytes separators = bytes::splat(static_cast<std::uint8_t>(separator));
  const bytes feed = bytes::splat('\n');
  const bytes carriage_return = bytes::splat('\r');
  const bytes quote = bytes::splat(separator == unseparated ? '\r' : '"');
  const bytes tab = bytes::splat('\t');
  scan_report report;
  quote_tracker tracker;
  previous_byte after_gap(true);
  std::uint32_t* next = ends;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const std::size_t left = text.size() - at;
    const std::uint64_t valid = left < 64 ? (std::uint64_t{1} << left) - 1 : ~std::uint64_t{0};
    const auto find = [&](const bytes& one, const bytes& other) TOPN_KERNEL {
      const auto is_either = [&](const bytes& v) TOPN_KERNEL { return (v == one) | (v == other); };
      return valid & bits_of_64<std::uint8_t, Isa>(text.data() + at, is_either);
    };
    std::uint64_t feeds = find(feed, feed);
    const std::uint64_t gaps = separator == aligned ? find(separators, tab)  //
                                                    : find(separators, separators);
    const std::uint64_t starts = after_gap(gaps | feeds);
    std::uint64_t field_ends = feeds | (separator == aligned ? gaps & ~starts : gaps);
    if (const std::uint64_t rare = find(quote, carriage_return); rare != 0 || !tracker.is_idle()) {
      const std::uint64_t returns = find(carriage_return, carriage_return);
      const std::uint64_t inside =
          tracker.follow(rare & ~returns, returns, feeds, field_ends, starts, valid, report);
      feeds &= ~inside;
      field_ends &= ~inside;
    }
    report.records += static_cast<std::size_t>(std::popcount(feeds));
    next = write_positions(field_ends, static_cast<std::uint32_t>(at), expected, next);
  }
  report.fields = static_cast<std::size_t>(next - ends);
  return report;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
