#pragma once

// An array as a table of short rows, summed up by the best number of each column.
//
// One pass finds those maxima. The best k numbers reach the k-th best of them, and lie in the few
// columns whose maximum does, so only those are read again. Neighbours fall into different columns,
// which makes sorted input as easy as any.

#include <topn/select/filter.hpp>
#include <topn/select/sample.hpp>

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
    const std::size_t wanted = std::clamp(rough_root(2 * k * size), max_passing, max_width - 1);
    // An odd number of runs is out of step with data whose period is a greater power of two.
    const std::size_t width = (wanted / run_length | 1) * run_length;
    if (size < min_height * width ||
        size > height_per_stride * sample_stride(size * sizeof(T), k) * width) {
      return false;
    }
    const bool is_done = dispatch([&]<class Isa>(Isa) TOPN_KERNEL {
      if constexpr (!vec<T, Isa>::is_scalar) {
        if (compares_exactly<T, Isa>()) {
          fold<Isa>(numbers, size, width);
          return true;
        }
      }
      return false;
    });
    width_ = is_done ? width : 0;
    return is_done;
  }

  [[nodiscard]] number_array<T> maxima() const noexcept { return {maxima_}; }
  [[nodiscard]] std::size_t width() const noexcept { return width_; }

  /// `filter`, which reads only the columns that pass the gate if those are few.
  std::size_t filter_numbers(number_array<T> numbers, std::size_t from, std::size_t size,
                             gate entry, std::size_t wanted, hits& found) const noexcept {
    if (width_ != 0 && from + width_ <= size) {
      hits columns;
      if (from % width_ != 0) {
        size = from - from % width_ + width_;  // The rest of this row.
      } else if (filter<Bits>({maxima_}, 0, width_, entry, max_passing, columns) == width_ &&
                 columns.count <= max_passing) {
        return dispatch([&](auto /*isa*/) TOPN_KERNEL {
          return filter_rows(numbers, from, size, columns, entry, wanted, found);
        });
      }
    }
    return filter<Bits>({numbers.data}, from, size, entry, wanted, found);
  }

 private:
  /// The maxima take at most 8 KiB, and so stay in the first-level cache.
  static constexpr std::size_t max_width = sizeof(T) == 8 ? 1024 : 2048;
  /// The columns that are read again are one word's worth.
  static constexpr std::size_t max_passing = 64;
  /// A lower table is filtered whole in less time than its columns are picked.
  static constexpr std::size_t min_height = 10;
  /// A number of a column costs a cache line, a sixteenth of what a sample's candidate does.
  static constexpr std::size_t height_per_stride = 16;

  template <class Isa>
  TOPN_INLINE void fold(number_array<T> numbers, std::size_t size, std::size_t width) noexcept {
    using V = vec<T, Isa>;
    const std::size_t height = size / width, share = (height + streams - 1) / streams;
    // The short last row counts only towards the bar, so it may lose its last few numbers.
    for (std::size_t column = 0, i = height * width; column < width;
         column += V::lanes, i += V::lanes) {
      V best = V::splat(worst_number<Best, T>);
      if (i + V::lanes <= size) keep_best<Best>(best, V::load(numbers.at(i)));
      best.store(maxima_ + column);
    }
    for (std::size_t row = 0; row < share; ++row) {
      number_array<T> rows[streams];
      TOPN_UNROLL
      for (std::size_t stream = 0; stream < streams; ++stream) {
        rows[stream] = {numbers.at((std::min)(stream * share + row, height - 1) * width)};
      }
      for (std::size_t column = 0; column < width; column += V::lanes) {
        V best = V::load(maxima_ + column);
        TOPN_UNROLL
        for (const number_array<T> cells : rows) {
          keep_best<Best>(best, V::load_once(cells.at(column)));
        }
        best.store(maxima_ + column);
      }
    }
  }

  /// Looks at the given columns of whole rows. A hit is first noted as its row and its bit.
  TOPN_INLINE std::size_t filter_rows(number_array<T> numbers, std::size_t from, std::size_t size,
                                      const hits& columns, gate entry, std::size_t wanted,
                                      hits& found) const noexcept {
    const std::size_t width = width_, enough = (std::min)(wanted, max_hits);
    const std::size_t height = (std::min<std::size_t>)(size - from, UINT16_MAX) / width;
    std::size_t row = 0, count = 0;
    for (; row < height && count < enough; ++row) {
      const number_array<T> cells{numbers.at(from + row * width)};
      std::uint64_t word = 0;
      for (std::size_t i = columns.count; i-- > 0;) {
        word += word + entry.passes(cells[columns.offsets[i]]);
      }
      count += append_bits(found.offsets + count, row * max_passing, word);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::uint16_t& hit = found.offsets[i];
      hit = static_cast<std::uint16_t>(hit / max_passing * width +
                                       columns.offsets[hit % max_passing]);
    }
    found.first = from;
    found.count = count;
    return from + row * width;
  }

  /// 0 until the maxima are known.
  std::size_t width_ = 0;
  alignas(64) T maxima_[max_width];
};

}  // namespace topn::detail::inline TOPN_TARGET
