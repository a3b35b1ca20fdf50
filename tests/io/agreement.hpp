#pragma once

// The reader's law: on any bytes, the fast path on each instruction set, and any cutting into
// parts, give the rows or the error that the careful path alone gives.

#include <topn/io/read.hpp>

#include <bit>
#include <string>

namespace topn::test {

template <class T>
std::string shown(const T& value) {
  if constexpr (detail::optional_like<T>) {
    return value ? shown(*value) : "none";
  } else if constexpr (std::floating_point<T>) {
    return std::to_string(std::bit_cast<detail::bits_t<T>>(value));
  } else if constexpr (detail::text_like<T>) {
    return '[' + std::string(value) + ']';
  } else if constexpr (detail::tuple_like<T>) {
    return std::apply([](const auto&... member) { return ((shown(member) + ' ') + ...); }, value);
  } else {
    return std::to_string(static_cast<std::int64_t>(value));
  }
}

struct outcome {
  std::string rows;
  std::uint64_t left_out = 0;
  std::uint64_t failed_line = 0;

  friend bool operator==(const outcome&, const outcome&) = default;
};

// One record at a time, with the whole text in memory.
template <class Row>
outcome read_carefully(const std::string& path, std::string_view text, const io::options& options) {
  using namespace detail::files;
  const source file{path, path, path, text.size()};
  const request asked{member_types<members_t<Row>>, options};
  text_buffer buffer(file, options.max_line_bytes);
  const layout shape = detect_layout(buffer, file, asked);
  conversion job{asked, shape, path};
  outcome result;
  record next;
  for (std::size_t at = shape.data_offset; at < text.size(); at += next.size) {
    const record_status status =
        split_record(text.substr(at), true, shape.separator, options.max_line_bytes, next);
    Row row;
    const bool is_complete = status == record_status::complete;
    const verdict got = is_complete ? convert_record(job, next, row) : verdict::malformed;
    const bool can_skip =
        options.skip_bad && (is_complete || status == record_status::unclosed_quote);
    if (got == verdict::malformed && !can_skip) {
      file.fail("", 1 + count_line_ends(text.substr(0, at)));
    }
    if (got == verdict::row) result.rows += shown(row) + '\n';
    if (got == verdict::missing || got == verdict::malformed) ++result.left_out;
  }
  return result;
}

template <class Row>
outcome read_in_parts(const std::string& path, io::options options, std::size_t parts) {
  outcome result;
  std::uint64_t covered = 0;
  for (options.part = {0, parts}; options.part.index < parts; ++options.part.index) {
    const auto rows = io::read<Row>(path, options);
    for (const Row& row : rows) result.rows += shown(row) + '\n';
    const io::summary account = rows.summary();
    result.left_out += account.missing + account.malformed;
    if (account.begin != covered || account.end < covered) result.rows += "(parts do not tile)";
    covered = account.end;
  }
  return result;
}

template <class Read>
outcome outcome_of(const Read& read) {
  try {
    return read();
  } catch (const io::read_error& failure) {
    return {"(error)", 0, failure.line};
  }
}

// Empty, or how a way of reading the file at `path`, which holds `text`, went astray.
template <class Row>
std::string find_disagreement(const std::string& path, std::string_view text,
                              const io::options& options, std::size_t parts) {
  const outcome expected = outcome_of([&] { return read_carefully<Row>(path, text, options); });
  const auto differs = [&](simd::isa isa, std::size_t count) -> std::string {
    simd::force(isa);
    const outcome got = outcome_of([&] { return read_in_parts<Row>(path, options, count); });
    if (got == expected) return "";
    return "in " + std::to_string(count) + " parts, line " + std::to_string(got.failed_line) +
           ":\n" + got.rows + "\nexpected, line " + std::to_string(expected.failed_line) + ":\n" +
           expected.rows;
  };
  std::string report = differs(simd::isa::portable, 1);
  report += differs(simd::detect(), 1);
  return report + differs(simd::detect(), parts);
}

// The same, with the row type and options chosen by the bits of `choice`.
inline std::string find_disagreement(const std::string& path, std::string_view text,
                                     std::uint32_t choice) {
  const auto pick = [&](std::uint32_t count) {
    return std::exchange(choice, choice / count) % count;
  };
  io::options options;
  const std::uint32_t row_type = pick(4);
  options.skip_bad = pick(4) != 0;
  options.skip_missing = pick(2) != 0;
  options.separator = "\0\0\0\0,;\t "[pick(8)];
  options.decimal = "\0\0.,"[pick(4)];
  if (pick(4) == 0) options.header = pick(2) != 0;
  if (pick(4) == 0) options.max_line_bytes = 1 + pick(100);
  if (pick(4) == 0) options.sample_lines = 1 + pick(4);
  const std::size_t parts = 2 + pick(8);
  if (row_type == 0) {
    if (pick(4) == 0 && options.header != false) options.columns = {"a", "b"};
    return find_disagreement<std::tuple<std::string_view, double>>(path, text, options, parts);
  }
  if (row_type == 1) {
    options.usual_names = {"b", "a"};
    return find_disagreement<std::tuple<io::date, std::optional<float>>>(path, text, options,
                                                                         parts);
  }
  if (row_type == 2) {
    options.columns = {"2", io::whole_line, "1"};
    using Row =
        std::tuple<std::optional<std::int16_t>, std::string_view, std::optional<std::string>>;
    return find_disagreement<Row>(path, text, options, parts);
  }
  options.columns = {pick(2) == 0 ? "1" : io::whole_line};
  return find_disagreement<std::string_view>(path, text, options, parts);
}

}  // namespace topn::test
