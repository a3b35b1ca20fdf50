#pragma once

// What stands around an encoded state (docs/format.md):
//
//   "topn", version, size of the state, fingerprints of its shape and tag, STATE, checksum

#include <topn/wire/checksum.hpp>
#include <topn/wire/signature.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// "topn", as a little-endian number.
inline constexpr std::uint32_t envelope_magic = 0x6E70'6F74;
inline constexpr std::uint8_t format_version = 1;

inline constexpr std::size_t state_size_offset = 5;
inline constexpr std::size_t header_bytes = 29;
inline constexpr std::size_t checksum_bytes = 8;

inline std::uint32_t fingerprint(std::string_view text) noexcept {
  return static_cast<std::uint32_t>(xxh64(std::as_bytes(std::span(text))));
}

/// A writer that holds the header, ready for the state.
inline byte_writer begin_envelope(const signature& shape, std::string_view tag) {
  byte_writer out;
  out.write(envelope_magic);
  out.write(format_version);
  out.write(std::uint64_t{0});
  out.write(fingerprint(shape.kinds));
  out.write(fingerprint(shape.parameters));
  out.write(fingerprint(shape.types));
  out.write(fingerprint(tag));
  return out;
}

/// Fills in the size of the state that was written, and adds the checksum.
inline std::vector<std::byte> seal_envelope(byte_writer& out) {
  const std::uint64_t size = out.bytes().size() - header_bytes;
  copy_little_endian<sizeof size>(out.bytes().data() + state_size_offset, &size);
  out.write(xxh64(out.bytes()));
  return out.take();
}

/// A reader of the state within `bytes`. Throws `decode_error` unless they are whole, unaltered and
/// of this shape and tag.
inline byte_reader open_envelope(std::span<const std::byte> bytes, const signature& shape,
                                 std::string_view tag) {
  byte_reader in(bytes);
  in.require(bytes.size() >= header_bytes + checksum_bytes, "it is too short to be one");
  in.require(in.read<std::uint32_t>() == envelope_magic, "it does not begin with \"topn\"");
  if (const auto version = in.read<std::uint8_t>(); version != format_version) {
    fail_decoding("format version " + std::to_string(version) + " is unknown to this release");
  }
  const auto size = in.read<std::uint64_t>();
  const std::span<const std::byte> sealed = bytes.first(bytes.size() - checksum_bytes);
  in.require(size <= sealed.size() - header_bytes, "it is truncated");
  in.require(size == sealed.size() - header_bytes, "other bytes follow it");
  in.require(load_little_endian<std::uint64_t>(bytes.last(checksum_bytes).data()) == xxh64(sealed),
             "it was altered (the checksum differs)");

  const auto expect = [&](std::string_view ours, const char* what) {
    if (in.read<std::uint32_t>() == fingerprint(ours)) return;
    fail_decoding("it was made with " + (what + (" than \"" + std::string(ours))) + '"');
  };
  expect(shape.kinds, "another aggregation");
  expect(shape.parameters, "another k or capacity");
  expect(shape.types, "other field types");
  expect(tag, "another tag");
  return byte_reader(sealed.subspan(header_bytes));
}

}  // namespace topn::detail::inline TOPN_TARGET
