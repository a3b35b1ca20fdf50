#pragma once

// Where to cut a file, without reading it from the start.
//
// A line either begins a record or continues a quoted field. Following both readings forward ends
// in one of two ways: one proves impossible, or both arrive at the same record. Either gives a
// place where a record begins for certain, which the readers on both sides of the cut each find.

#include <topn/io/record.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// Where a record begins, at or after `cut`, or the file's size. `cut` is not 0.
inline std::uint64_t find_boundary(text_buffer& buffer, std::uint64_t cut, std::uint64_t file_size,
                                   char separator, std::size_t max_line_bytes) {
  record found;
  buffer.seek(cut - 1);
  if (read_record(buffer, unseparated, max_line_bytes, found) != record_status::complete) {
    return file_size;  // The reader before the cut will meet this line and refuse it.
  }
  std::uint64_t behind = buffer.offset() + found.size;
  const auto has_no_quote = [](std::string_view piece) { return piece.find('"') == nowhere; };
  if (separator == unseparated ||
      for_each_piece(buffer, behind, behind + max_line_bytes, has_no_quote)) {
    return behind;
  }

  buffer.seek(behind);
  if (read_record(buffer, separator, max_line_bytes, found, true) != record_status::complete) {
    return behind;
  }
  std::uint64_t ahead = behind + found.size;
  while (behind != ahead) {
    buffer.seek(behind);
    const record_status status = read_record(buffer, separator, max_line_bytes, found);
    // If this reading was the true one, the reader before the cut will fail in the same way.
    if (status != record_status::complete && status != record_status::unclosed_quote) break;
    behind += found.size;
    if (behind > ahead) std::swap(behind, ahead);
  }
  return ahead;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
