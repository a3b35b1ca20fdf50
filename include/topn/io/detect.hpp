#pragma once

// Works out a file's layout. Each separator is tried on the sample, and the one under which most
// records can be read as the wanted row wins.

#include <topn/io/trial.hpp>

namespace topn::detail::inline TOPN_TARGET::files {

/// The separators to try, likeliest first. Removes a line such as Excel's `sep=;` from the sample.
inline std::string candidate_separators(const request& asked, std::string_view& sample) {
  if (std::ranges::none_of(asked_positions(asked), [](std::size_t position) {
        return position == nowhere || is_real_column(position);
      })) {
    return {unseparated};
  }
  char known = asked.options.separator;
  if (sample.starts_with("sep=") && find_line_end(sample) == 5 && sample[4] != '"') {
    known = known != 0 ? known : sample[4];
    sample.remove_prefix(after_line_end(sample, 5));
  }
  if (known != 0) return {known};
  // First comes one that text does not hold, for a file of one column. Then those that are rare
  // inside a field come first, and so win ties.
  std::string candidates = "\x1F";
  for (const char separator : {'\t', ';', '|', ',', aligned}) {
    if (sample.find(separator) != nowhere) candidates += separator;
  }
  return candidates;
}

/// The layout of the file whose start `buffer` is at. Consumes nothing.
inline layout detect_layout(text_buffer& buffer, const source& file, const request& asked) {
  const std::string_view head = read_sample(buffer, file, asked.options);
  std::string_view sample = head;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (sample.starts_with(byte_order_mark)) sample.remove_prefix(byte_order_mark.size());

  const std::string separators = candidate_separators(asked, sample);
  std::optional<trial> best;
  trial::likelihood best_score;
  for (const char separator : separators) {
    trial next(asked, sample, separator);
    const trial::likelihood score = next.score();
    if (best && score <= best_score) continue;
    best = std::move(next);
    best_score = score;
  }
  const std::size_t skipped = head.size() - sample.size();
  if (best->lacks_columns()) {
    const auto [cause, line] = best->column_fault();
    file.fail(cause, line + count_line_ends(head.substr(0, skipped)));
  }
  layout shape = std::move(*best).finish();
  shape.data_offset += skipped;
  return shape;
}

}  // namespace topn::detail::inline TOPN_TARGET::files
