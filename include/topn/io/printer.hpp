#pragma once

// Results as lines of text.

#include <topn/io/file.hpp>
#include <topn/io/member.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// The double nearest to `value` in decimal: its shortest form, or with so many `decimals`.
template <ieee_float T>
double through_decimal(T value, std::same_as<int> auto... decimals) {
  std::array<char, 32> text;
  char* const end = std::to_chars(text.data(), text.data() + text.size(), value,
                                  std::chars_format::scientific, decimals...)
                        .ptr;
  double result = 0;
  return parse_number({text.data(), end}, {}, result) == reading::ok ? result : double{value};
}

}  // namespace topn::detail::inline TOPN_TARGET::files

namespace topn::io {

/// Output could not be written, as on a full disk or a closed pipe.
struct write_error : error {
  using error::error;
};

/// The shortest text that reads back as `value`, with no exponent for a whole number.
TOPN_ENTRY [[nodiscard]] inline std::string to_text(double value) {
  std::array<char, 328> text;  // The digits of the greatest double, and its sign.
  char* const last = text.data() + text.size();
  const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(value) << 1 >> 1;
  const bool is_tiny = magnitude != 0 && magnitude < std::bit_cast<std::uint64_t>(1e-4);
  if (magnitude < std::bit_cast<std::uint64_t>(0x1p53) ||
      magnitude >= detail::infinity_bits<double>) {
    const auto format = is_tiny ? std::chars_format::scientific : std::chars_format::fixed;
    return {text.data(), std::to_chars(text.data(), last, value, format).ptr};
  }
  // The fixed format would spell out 1e23 as 99999999999999991611392.
  std::string shortest(text.data(),
                       std::to_chars(text.data(), last, value, std::chars_format::scientific).ptr);
  const std::size_t mark = shortest.find('e');
  const std::size_t size = std::stoul(shortest.substr(mark + 1)) + (shortest[0] == '-' ? 2 : 1);
  shortest.resize(mark);
  std::erase(shortest, '.');
  shortest.resize(size, '0');
  return shortest;
}

/// `value` to 15 significant digits, which is all that decimal input can vouch for: a sum of 2.4
/// and 4.8 becomes 7.2. Whole numbers below 2^53 are exact, and stay as they are.
TOPN_ENTRY [[nodiscard]] inline double rounded(double value) {
  const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(value) << 1 >> 1;
  if (magnitude < std::bit_cast<std::uint64_t>(0x1p53) &&
      static_cast<double>(static_cast<std::int64_t>(value)) == value) {
    return value;
  }
  return detail::files::through_decimal(value, 14);
}

/// The last field of a line, whose tabs can't be mistaken for more fields and so are kept.
struct rest_of_line {
  std::string_view text;
};

/// Writes lines to a C stream, through a buffer. Call `flush` at the end: nothing else proves that
/// the output arrived, and the destructor drops what is left.
class printer {
 public:
  explicit printer(std::FILE* stream = stdout) noexcept : stream_(stream) {}

  /// Appends texts, numbers and dates with nothing between them. Tabs and line breaks inside a text
  /// are written as \t, \n and \r, so that no field can forge another.
  template <class... Pieces>
  TOPN_ENTRY printer& write(const Pieces&... pieces) {
    (append(pieces), ...);
    return *this;
  }

  /// Ends the current field with a tab.
  printer& tab() {
    buffer_ += '\t';
    return *this;
  }

  /// Writes each value as one field, and ends the line. Throws `write_error`.
  template <class... Fields>
  TOPN_ENTRY void line(const Fields&... fields) {
    [[maybe_unused]] std::size_t left = sizeof...(Fields);
    ((append(fields), buffer_.append(--left != 0 ? 1 : 0, '\t')), ...);
    buffer_ += '\n';
    if (buffer_.size() >= buffer_bytes) flush();
  }

  /// Throws `write_error` unless everything so far was written.
  TOPN_ENTRY void flush() {
    if (std::fwrite(buffer_.data(), 1, buffer_.size(), stream_) != buffer_.size() ||
        std::fflush(stream_) != 0) {
      detail::fail<write_error>("can't write the output: " + detail::files::last_system_error());
    }
    buffer_.clear();
  }

 private:
  /// Enough to hide the cost of a system call.
  static constexpr std::size_t buffer_bytes = std::size_t{64} << 10;

  template <class T>
  TOPN_ENTRY void append(const T& value) {
    if constexpr (std::same_as<T, rest_of_line>) {
      detail::files::append_escaped(buffer_, value.text, true);
    } else if constexpr (std::same_as<T, date>) {
      const std::string digits = std::to_string(static_cast<std::uint32_t>(value));
      buffer_.append(digits.size() < 8 ? 8 - digits.size() : 0, '0') += digits;
    } else if constexpr (std::same_as<T, float>) {
      // Merely widened, 0.1 would print as 0.10000000149011612.
      buffer_ += to_text(detail::files::through_decimal(value));
    } else if constexpr (std::floating_point<T>) {
      buffer_ += to_text(static_cast<double>(value));
    } else if constexpr (std::same_as<T, char>) {
      detail::files::append_escaped(buffer_, {&value, 1});
    } else if constexpr (std::integral<T>) {
      buffer_ += std::to_string(value);
    } else {
      detail::files::append_escaped(buffer_, value);
    }
  }

  std::FILE* stream_;
  std::string buffer_;
};

}  // namespace topn::io
