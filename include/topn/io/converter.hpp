#pragma once

// Turns fields into the members of rows: a record at a time on the careful path, and a column at a
// time on the fast one.

#include <topn/io/date_pattern.hpp>
#include <topn/io/short_number.hpp>

#include <forward_list>

namespace topn::detail::inline TOPN_TARGET::files {

enum class verdict : std::uint8_t { row, blank, missing, malformed };

/// What converting needs, whatever the row type.
struct conversion {
  const request& asked;
  const layout& shape;
  std::string_view label;
  /// Why the last record was malformed. Not kept up under `skip_bad`.
  std::string fault{};
  /// Fields that had escaped quotes, for the views in the current batch.
  std::forward_list<std::string> unescaped_fields{};
  /// Rows of the current block that the careful path must read again.
  std::vector<std::uint32_t> doubtful{};
  std::vector<std::uint64_t> parsed{};

  std::string_view text_of(const record& from, std::size_t member) {
    const std::size_t column = shape.columns[member];
    if (!is_real_column(column)) return column == line_column ? from.line : label;
    const field_text& field = from.fields[column];
    if (!field.is_quoted || field.content().find('"') == nowhere) return field.content();
    return unescaped_fields.emplace_front(unescaped(field));
  }

  /// The verdict on a record so far, given one more member that did not read as `ok`.
  TOPN_NOINLINE verdict judge(verdict so_far, std::size_t member, reading got,
                              std::string_view text) {
    const member_type& type = asked.members[member];
    if (so_far == verdict::malformed) return so_far;
    if (asked.options.skip_missing && type.kind == member_kind::number &&
        (got == reading::missing || got == reading::nan)) {
      return verdict::missing;
    }
    if (got == reading::nan) return so_far;
    if (!asked.options.skip_bad) fault = member_fault(shape, member, type, got, text);
    return verdict::malformed;
  }

  /// Whether an empty field of this member should raise the doubt that its whole record is blank.
  [[nodiscard]] bool watches_for_blanks(std::size_t member) const noexcept {
    const auto first = std::ranges::find_if(shape.columns, is_real_column);
    return first == shape.columns.end() || first == shape.columns.begin() + std::ptrdiff_t(member);
  }
};

template <class Row>
verdict convert_record(conversion& job, record& from, Row& row) {
  if (from.extent() == 0) return verdict::blank;
  // A table copied from Markdown ends in a fence.
  const auto refusal = [&] { return from.line == "```" ? verdict::blank : verdict::malformed; };
  if (!job.shape.arrange(from)) {
    if (!job.asked.options.skip_bad) job.fault = width_fault(job.shape, from);
    return refusal();
  }
  verdict outcome = verdict::row;
  std::size_t index = 0;
  const auto convert = [&](auto& member) {
    const std::string_view text = job.text_of(from, index);
    const reading got = parse_member(text, job.shape.style, member);
    if (got != reading::ok) outcome = job.judge(outcome, index, got, text);
    ++index;
  };
  std::apply([&](auto&... member) { (convert(member), ...); }, members_of(row));
  return outcome == verdict::malformed ? refusal() : outcome;
}

/// Runs the kernel for `T`. Returns whether it took every field.
template <class T>
bool parse_column(const column_view& fields, const notation& style, std::uint64_t* parsed) {
  if constexpr (ieee_float<T>) {
    // No byte that is not a digit equals '0', so with that for a mark only whole numbers pass.
    const char mark = style.point_is_usual ? '.' : style.decimal == ',' ? ',' : '0';
    return parse_short_doubles(fields, mark, parsed);
  } else if constexpr (std::integral<T>) {
    return parse_short_integers(fields, parsed);
  } else {
    return parse_dates(fields, parsed);
  }
}

/// Stores a kernel's word in a member. False if it is `unparsed`, or does not fit.
template <class Member>
TOPN_INLINE bool store_parsed(std::uint64_t word, Member& member) noexcept {
  using T = present_t<Member>;
  if constexpr (ieee_float<T>) {
    member = static_cast<T>(std::bit_cast<double>(word));
  } else {
    member = static_cast<T>(word);
  }
  if constexpr (std::integral<T>) {
    if (!std::in_range<T>(static_cast<std::int64_t>(word))) return false;
  }
  return word != unparsed;
}

/// Reads a field that no kernel took. False if its record needs the careful path.
template <class Member>
TOPN_INLINE bool convert_field(std::string_view text, const notation& style, bool watch_for_blanks,
                               Member& member) {
  if (text.empty()) [[unlikely]] {
    if (watch_for_blanks) return false;
  } else if (is_blank(text.front()) || is_blank(text.back())) [[unlikely]] {
    // Only the careful path knows whether this is padding, or stood inside quotes.
    if (text_member<present_t<Member>> || trimmed(text).empty()) return false;
  }
  return parse_member(text, style, member) == reading::ok;
}

/// Fills member `I` of a block's rows.
template <std::size_t I, class Row>
void convert_column(conversion& job, text_block& block, Row* rows) {
  using T = present_t<std::tuple_element_t<I, members_t<Row>>>;
  const notation style = job.shape.style;
  const bool watch = job.watches_for_blanks(I);
  const auto member = [rows](std::size_t row) -> auto& {
    return std::get<I>(members_of(rows[row]));
  };
  const auto convert = [&](std::size_t row, std::string_view text) TOPN_KERNEL {
    if (!convert_field(text, style, watch, member(row))) [[unlikely]] {
      job.doubtful.push_back(static_cast<std::uint32_t>(row));
    }
  };
  if (job.shape.columns[I] == label_column) {
    for (std::size_t row = 0; row < block.rows(); ++row) convert(row, job.label);
    return;
  }
  const column_view fields = block.column(job.shape.columns[I], job.doubtful);
  if constexpr (number_member<T> || std::same_as<T, io::date>) {
    job.parsed.resize((std::max)(job.parsed.size(), words_per_row * fields.rows));
    std::uint64_t* const parsed = job.parsed.data();
    // Eight digits fit any integer of 32 bits, unless it is unsigned and they are negative.
    constexpr bool always_fits = !std::integral<T> || (std::is_signed_v<T> && sizeof(T) >= 4);
    if (parse_column<T>(fields, style, parsed) && always_fits) {
      TOPN_UNROLL
      for (std::size_t row = 0; row < fields.rows; ++row) store_parsed(parsed[row], member(row));
      return;
    }
    for (std::size_t row = 0; row < fields.rows; ++row) {
      // An inner loop with nothing rare in it keeps its few values in registers.
      while (row < fields.rows && store_parsed(parsed[row], member(row))) ++row;
      if (row < fields.rows) convert(row, fields[row]);
    }
  } else {
    for (std::size_t row = 0; row < fields.rows; ++row) convert(row, fields[row]);
  }
}

}  // namespace topn::detail::inline TOPN_TARGET::files
