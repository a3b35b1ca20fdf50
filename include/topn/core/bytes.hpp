#pragma once

// Writing and reading little-endian bytes. <topn/core/codec.hpp> says how each type is laid out.

#include <topn/core/error.hpp>
#include <topn/core/memory.hpp>
#include <topn/core/number.hpp>

#include <algorithm>
#include <cstring>
#include <span>

namespace topn {

template <class T>
struct codec;

namespace detail::inline TOPN_TARGET {

/// Seven bits a byte.
inline constexpr std::size_t max_varint_bytes = 10;

/// Copies one number between the processor's byte order and little-endian.
template <std::size_t Bytes>
TOPN_INLINE void copy_little_endian(void* to, const void* from) noexcept {
  std::memcpy(to, from, Bytes);
  if constexpr (std::endian::native == std::endian::big) {
    std::reverse(static_cast<std::byte*>(to), static_cast<std::byte*>(to) + Bytes);
  }
}

template <class Number>
TOPN_INLINE Number load_little_endian(const void* from) noexcept {
  Number value;
  copy_little_endian<sizeof value>(&value, from);
  return value;
}

[[noreturn]] TOPN_COLD inline void fail_decoding(std::string_view cause) {
  fail<decode_error>("bad encoded state: " + std::string(cause));
}

}  // namespace detail::inline TOPN_TARGET

/// Where `codec<T>::encode` and an aggregation's `save` put their bytes.
class byte_writer {
 public:
  /// What the bytes are for. In a `key`, both zeros are written alike, and so are all NaNs.
  enum class purpose : std::uint8_t { state, key };

  explicit byte_writer(purpose use = purpose::state) noexcept : use_(use) {}

  /// Writes any value that has a `codec`. Borrowed text is written as a std::string is.
  template <class T>
  TOPN_INLINE void write(const T& value) {
    codec<T>::encode(*this, value);
  }

  /// Writes a count in one to ten bytes, fewer for a smaller one.
  TOPN_INLINE void write_varint(std::uint64_t value) {
    std::byte* const first = extend(detail::max_varint_bytes);
    std::size_t used = 0;
    for (; value >= 0x80; value >>= 7) first[used++] = static_cast<std::byte>(value | 0x80);
    first[used++] = static_cast<std::byte>(value);
    size_ -= detail::max_varint_bytes - used;
  }

  /// Writes bytes as they are, with no length.
  TOPN_INLINE void write_bytes(std::span<const std::byte> raw) {
    if (!raw.empty()) std::memcpy(extend(raw.size()), raw.data(), raw.size());
  }

  /// Adds `count` bytes for the caller to fill before anything else is written.
  TOPN_INLINE std::byte* extend(std::size_t count) {
    if (count > buffer_.size() - size_) grow(count);
    return buffer_.data() + std::exchange(size_, size_ + count);
  }

  [[nodiscard]] purpose use() const noexcept { return use_; }

  /// Everything written so far.
  [[nodiscard]] std::span<std::byte> bytes() noexcept { return {buffer_.data(), size_}; }

  /// Starts again, keeping its memory.
  void clear() noexcept { size_ = 0; }

  /// Moves everything written so far out.
  [[nodiscard]] std::vector<std::byte> take() {
    buffer_.resize(std::exchange(size_, 0));
    return std::exchange(buffer_, {});
  }

 private:
  /// Resizing fills with zeros, so it goes in steps that are still cached when they are written.
  static constexpr std::size_t step_bytes = std::size_t{16} << 10;
  /// Enough for an envelope and a small state.
  static constexpr std::size_t first_bytes = 128;

  TOPN_ENTRY TOPN_NOINLINE void grow(std::size_t count) {
    const std::size_t wanted = size_ + count + std::clamp(size_, first_bytes, step_bytes);
    if (wanted > buffer_.capacity()) {
      std::vector<std::byte> larger;
      detail::reserve_large(larger, (std::max)(wanted, 2 * buffer_.capacity()));
      larger.assign(buffer_.data(), buffer_.data() + size_);
      buffer_.swap(larger);
    }
    buffer_.resize(wanted);
  }

  std::vector<std::byte> buffer_;
  std::size_t size_ = 0;
  purpose use_;
};

/// Where `codec<T>::decode` and an aggregation's `load` get their bytes. Each member throws
/// `decode_error` rather than read past the end.
class byte_reader {
 public:
  /// How deep containers may lie within each other, so that a recursive type can't be made to
  /// exhaust the stack.
  static constexpr std::size_t max_depth = 256;

  explicit byte_reader(std::span<const std::byte> bytes) noexcept
      : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  /// Reads what `byte_writer::write` wrote.
  template <class T>
  [[nodiscard]] TOPN_INLINE std::remove_cv_t<T> read() {
    return codec<std::remove_cv_t<T>>::decode(*this);
  }

  /// Reads what `write_varint` wrote.
  [[nodiscard]] TOPN_INLINE std::uint64_t read_varint() {
    const auto first = static_cast<std::uint64_t>(read_bytes(1)[0]);
    return first < 0x80 ? first : read_rest_of_varint(first);
  }

  /// Reads a varint that counts items of at least one byte each, and refuses more than remain.
  [[nodiscard]] TOPN_INLINE std::size_t read_count() {
    const std::uint64_t count = read_varint();
    require(count <= remaining(), "a length exceeds the bytes that remain");
    return static_cast<std::size_t>(count);
  }

  /// The next `count` bytes, in place.
  TOPN_INLINE std::span<const std::byte> read_bytes(std::size_t count) {
    require(count <= remaining(), "it ends in the middle of a value");
    return {std::exchange(next_, next_ + count), count};
  }

  /// A string's text, in place.
  [[nodiscard]] TOPN_INLINE std::string_view read_text() {
    const std::span<const std::byte> text = read_bytes(read_count());
    return {reinterpret_cast<const char*>(text.data()), text.size()};
  }

  /// Returns `read()`, which reads one level further down in a value.
  template <class Read>
  TOPN_INLINE auto nested(const Read& read) {
    require(++depth_ <= max_depth, "containers are nested more than 256 deep");
    auto value = read();
    --depth_;
    return value;
  }

  /// Throws `decode_error` with `cause` unless `condition` holds.
  TOPN_INLINE static void require(bool condition, const char* cause) {
    if (!condition) detail::fail_decoding(cause);
  }

  [[nodiscard]] std::size_t remaining() const noexcept {
    return static_cast<std::size_t>(end_ - next_);
  }

  /// How many of `count` items to reserve room for before reading them. An item may be far larger
  /// in memory than in bytes, so a count alone does not justify an allocation.
  template <class Item>
  [[nodiscard]] std::size_t affordable(std::size_t count) const noexcept {
    return (std::min)(count, remaining() / ((sizeof(Item) - 1) / max_expansion + 1));
  }

 private:
  /// Memory reserved for each byte that remains: enough for short strings to need no regrowth.
  static constexpr std::size_t max_expansion = 8;

  TOPN_ENTRY std::uint64_t read_rest_of_varint(std::uint64_t first) {
    std::uint64_t value = first & 0x7F;
    for (unsigned shift = 7;; shift += 7) {
      const auto byte = static_cast<std::uint64_t>(read_bytes(1)[0]);
      require(byte != 0 && (shift < 63 || byte == 1), "a varint is padded or exceeds 64 bits");
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
  }

  const std::byte* next_;
  const std::byte* end_;
  std::size_t depth_ = 0;
};

}  // namespace topn
