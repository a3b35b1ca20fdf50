#pragma once

// The first lines of a file, from which its layout is worked out. They are the same lines however
// the bytes arrive.

#include <topn/io/record.hpp>

#include <array>

namespace topn::detail::inline TOPN_TARGET::files {

/// Fails, saying what to do, if `head` begins a file that is not plain text.
inline void refuse_other_formats(const source& file, std::string_view head) {
  using namespace std::string_view_literals;
  struct format {
    std::size_t offset;
    std::string_view magic, name, tool;
  };
  constexpr std::array<format, 11> formats{{
      {0, "\x1F\x8B"sv, "gzip-compressed", "zcat"},
      {0, "\x28\xB5\x2F\xFD"sv, "zstd-compressed", "zstdcat"},
      {0, "\xFD\x37zXZ\0"sv, "xz-compressed", "xzcat"},
      {4, "1AY&SY"sv, "bzip2-compressed", "bzcat"},
      {0, "\x04\x22\x4D\x18"sv, "lz4-compressed", "lz4cat"},
      {0, "PK\x03\x04"sv, "a zip archive or a workbook", "unzip -p, or save it as CSV"},
      {0, "PAR1\x15"sv, "Parquet", "a converter to CSV"},
      {0, "\xFF\xFE\0\0"sv, "UTF-32", "iconv -f UTF-32 -t UTF-8"},
      {0, "\0\0\xFE\xFF"sv, "UTF-32", "iconv -f UTF-32 -t UTF-8"},
      {0, "\xFF\xFE"sv, "UTF-16", "iconv -f UTF-16 -t UTF-8"},
      {0, "\xFE\xFF"sv, "UTF-16", "iconv -f UTF-16 -t UTF-8"},
  }};
  const auto refuse = [&](std::string_view name, std::string_view tool) {
    file.fail(std::string("the input is ").append(name).append("; pipe it through ").append(tool),
              1);
  };
  for (const format& known : formats) {
    if (head.size() > known.offset && head.substr(known.offset).starts_with(known.magic)) {
      refuse(known.name, known.tool);
    }
  }
  // With no byte-order mark, UTF-16 shows in the zeros around an ASCII character.
  for (std::size_t i = 0; i + 2 < (std::min<std::size_t>)(head.size(), 256); ++i) {
    if (head[i] == '\0' && head[i + 1] != '\0' && head[i + 2] == '\0') {
      refuse("UTF-16", i % 2 == 0 ? "iconv -f UTF-16BE -t UTF-8" : "iconv -f UTF-16LE -t UTF-8");
    }
  }
}

/// The first `sample_lines` lines that are not empty, or fewer if they are very long.
inline std::string_view read_sample(text_buffer& buffer, const source& file,
                                    const io::options& options) {
  constexpr std::size_t enough_bytes = std::size_t{1} << 20;
  const std::size_t max_bytes = (std::max)(options.max_line_bytes + 2, enough_bytes);
  std::size_t size = 0;
  std::string_view text;
  for (std::size_t lines = 0; lines < options.sample_lines && (size < enough_bytes || lines < 2);) {
    text = buffer.text().substr(0, max_bytes);
    record line;
    const bool is_last = buffer.is_last() && buffer.text().size() < max_bytes;
    if (is_last && size == text.size()) break;
    if (record_splitter(text.substr(size), is_last, unseparated).first_line(line) ==
        record_status::complete) {
      size += line.size;
      lines += line.line.empty() ? 0U : 1U;
    } else if (text.size() == max_bytes) {
      break;
    } else {
      buffer.extend();
    }
  }
  refuse_other_formats(file, size != 0 ? text.substr(0, size) : text);
  return text.substr(0, size);
}

/// The records of a sample that are not blank. One with an unclosed quote has its line as its
/// field.
inline std::vector<record> split_sample(std::string_view sample, char separator) {
  std::vector<record> records;
  for (record next; !sample.empty(); sample.remove_prefix(next.size)) {
    const record_status status = split_record(sample, true, separator, sample.size(), next);
    if (status == record_status::runaway_quote || status == record_status::too_long) break;
    if (status != record_status::complete) next.fields = {{next.line, false}};
    if (next.extent() != 0) records.push_back(next);
  }
  return records;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
