#pragma once

// An array as a table of short rows, summed up by the best number of each column.
//
// One pass finds those maxima. The best k numbers reach the k-th best of them, and lie in the few
// columns whose maximum does, so only those are read again. Neighbours fall into different columns,
// which makes sorted input as easy as any.

#include <topn/select/filter.hpp>
#include <topn/select/sample.hpp>

#include <span>

namespace topn::detail::inline TOPN_TARGET {

template <direction Best, class T>
class column_maxima {
  using Bits = bits_t<T>;

 public:
  column_maxima() noexcept {}  // NOLINT(modernize-use-equals-default): the maxima stay unset.

  /// Reads the numbers, unless a sample is the cheaper way to the best k. Returns whether it did.
  bool summarise(number_array<T> numbers, std::size_t size, std::size_t k) noexcept {
    if (k > max_passing * 3 / 4) return false;
    // Wider rows mean more maxima to look through, and fewer numbers in each column.
    const std::size_t wanted = (std::max)({rough_root(2 * k * size), sparsity * k, max_passing});
    // An odd number of runs is out of step with data whose period is a greater power of two.
    const std::size_t width = ((std::min)(wanted, max_width - 1) / run_length | 1) * run_length;
    if (size < min_height * width ||
        size > height_per_stride * sample_stride(size * sizeof(T), k) * width) {
      return false;
    }
    width_ = width;
    covered_ = size / run_length * run_length;
    return dispatch([=, this]<class Isa>(Isa) TOPN_KERNEL {
      if constexpr (!vec<T, Isa>::is_scalar) {
        if (compares_exactly<T, Isa>()) {
          fold<Isa>(numbers);
          return true;
        }
      }
      covered_ = 0;
      return false;
    });
  }

  [[nodiscard]] number_array<T> maxima() const noexcept { return {maxima_}; }
  [[nodiscard]] std::size_t width() const noexcept { return width_; }

  /// `filter`, which reads only the columns that pass the gate if those are few.
  std::size_t filter_numbers(number_array<T> numbers, std::size_t from, std::size_t size,
                             gate entry, std::size_t wanted, hits& found) const noexcept {
    if (from + width_ <= covered_ && covered_ != 0) {
      hits columns;
      if (from % width_ != 0) {
        size = from - from % width_ + width_;  // The rest of this row.
      } else if (filter<Bits>({maxima_}, 0, width_, entry, max_passing, columns) == width_ &&
                 columns.count * sparsity <= 2 * width_ && columns.count <= max_passing) {
        return filter_rows(numbers, from, {columns.offsets, columns.count}, entry, wanted, found);
      }
    }
    return filter<Bits>({numbers.data}, from, size, entry, wanted, found);
  }

 private:
  /// The maxima take at most 8 KiB, and so stay in the first-level cache.
  static constexpr std::size_t max_width = sizeof(T) == 8 ? 1024 : 2048;
  /// There are at least this many columns for each one that is read again.
  static constexpr std::size_t sparsity = 8;
  /// A lower table has too many maxima for them to save anything.
  static constexpr std::size_t min_height = 4;
  /// A number of a column costs a cache line, an eighth of what a sample's candidate does.
  static constexpr std::size_t height_per_stride = 8;

  /// The columns that pass are one word's worth.
  static constexpr std::size_t max_passing = 64;

  /// Looks at the given columns of whole rows.
  std::size_t filter_rows(number_array<T> numbers, std::size_t from,
                          std::span<const std::uint16_t> columns, gate entry, std::size_t wanted,
                          hits& found) const noexcept {
    const std::size_t width = width_;
    const std::size_t last = (std::min<std::size_t>)(covered_, from + UINT16_MAX) - width;
    std::size_t row = 0, count = 0;
    for (wanted = (std::min)(wanted, max_hits); from + row * width <= last && count < wanted;
         ++row) {
      const number_array<T> cells{numbers.at(from + row * width)};
      std::uint64_t word = 0;
      for (std::size_t i = columns.size(); i-- > 0;) word += word + entry.passes(cells[columns[i]]);
      count += append_bits(found.offsets + count, row * max_passing, word);
    }
    for (std::uint16_t& hit : std::span(found.offsets, count)) {
      hit = static_cast<std::uint16_t>(hit / max_passing * width + columns[hit % max_passing]);
    }
    found.first = from;
    found.count = count;
    return from + row * width;
  }

  template <class Isa>
  TOPN_INLINE void fold(number_array<T> numbers) noexcept {
    using V = vec<T, Isa>;
    const std::size_t width = width_, height = covered_ / width, last = height * width,
                      end = covered_;
    for (std::size_t column = 0; column < width; column += V::lanes) {
      V best = V::splat(worst_number<Best, T>);
      if (last + column < end) keep_best<Best>(best, V::load(numbers.at(last + column)));
      best.store(maxima_ + column);
    }
    const std::size_t share = (height + streams - 1) / streams;
    for (std::size_t row = 0; row < share; ++row) {
      number_array<T> rows[streams];
      TOPN_UNROLL
      for (std::size_t s = 0; s < streams; ++s) {
        rows[s] = {numbers.at((std::min)(s * share + row, height - 1) * width)};
      }
      for (std::size_t column = 0; column < width; column += V::lanes) {
        V best = V::load(maxima_ + column);
        TOPN_UNROLL
        for (const number_array<T> source : rows) {
          keep_best<Best>(best, V::load_once(source.at(column)));
        }
        best.store(maxima_ + column);
      }
    }
  }

  std::size_t width_ = 0;
  /// How many numbers are sure not to beat their column's maximum.
  std::size_t covered_ = 0;
  alignas(64) T maxima_[max_width];
};

}  // namespace topn::detail::inline TOPN_TARGET
