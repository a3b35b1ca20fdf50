#include "shuffle.hpp"

#include <topn/core/error.hpp>

#include <algorithm>

namespace jobs {
namespace {

using std::to_string;

[[noreturn]] void refuse(const std::string& cause) { throw topn::merge_error(cause); }

void require_same(const std::string& found, const std::string& wanted) {
  if (found == wanted) return;
  refuse("a part comes from a run with other options: [" + found + "], not [" + wanted + "]");
}

/// Numbered parts: each is there, and each byte range begins where the one before it ended.
void check_numbered(const std::vector<part>& parts, const run_identity& run) {
  std::uint64_t index = 0;
  std::uint64_t covered = 0;
  for (const part& next : parts) {
    if (next.label.place.index != index) break;
    if (next.label.place.begin != covered) {
      refuse(name_of(next.label) + " begins at byte " + to_string(next.label.place.begin) +
             ", but the rows before it end at byte " + to_string(covered));
    }
    covered = next.label.place.end;
    ++index;
  }
  if (index < run.parts) {
    refuse("part " + to_string(index) + "/" + to_string(run.parts) + " is missing");
  }
  if (parts.size() != run.parts || covered != run.input_size) {
    refuse("the parts do not cover the input exactly");
  }
}

/// Hadoop's splits: each file's follow each other from byte 0, and there is one for each mapper.
void check_splits(const std::vector<part>& parts, const run_identity& run) {
  const extent* previous = nullptr;
  for (const part& next : parts) {
    const extent& place = next.label.place;
    const bool is_first = !previous || previous->file != place.file;
    // A split whose length was not given ends where it begins.
    const bool is_known = is_first || previous->end != previous->begin;
    if (const std::uint64_t expected = is_first ? 0 : previous->end;
        is_known && place.begin != expected) {
      refuse("the part of " + place.file + " from byte " + to_string(expected) + " is missing");
    }
    previous = &place;
  }
  if (run.parts != 0 && parts.size() != run.parts) {
    refuse("a part is missing or extra: " + to_string(parts.size()) + " arrived from " +
           to_string(run.parts) + " mappers");
  }
}

/// A mapper that is fed the middle of a file can't follow a header that it never sees.
void check_columns(const std::vector<part>& parts) {
  const auto moved = [](const part& each) { return each.label.counts.columns_moved; };
  const auto lacks_header = [](const part& each) {
    const tally& counts = each.label.counts;
    return counts.column_names.empty() && counts.rows + counts.missing + counts.malformed != 0;
  };
  if (std::ranges::any_of(parts, moved) && std::ranges::any_of(parts, lacks_header)) {
    refuse(
        "the header puts the columns in an order that other parts did not know of; give "
        "--columns by number");
  }
}

part_label combined_label(const std::vector<part>& parts) {
  part_label label{
      .run = parts.front().label.run, .piece = parts.front().label.piece, .is_combined = true};
  for (const part& each : parts) {
    const tally& counts = each.label.counts;
    label.counts.rows += counts.rows;
    label.counts.missing += counts.missing;
    label.counts.malformed += counts.malformed;
    if (label.counts.column_names.empty()) label.counts.column_names = counts.column_names;
  }
  return label;
}

}  // namespace

std::string name_of(const part_label& label) {
  if (label.is_combined) return "piece " + to_string(label.piece);
  if (!label.place.file.empty()) {
    return "the part of " + label.place.file + " from byte " + to_string(label.place.index);
  }
  return "part " + to_string(label.place.index) + "/" + to_string(label.run.parts);
}

shuffle::shuffle(std::string query, std::string reading, bool repeats_may_differ)
    : query_(std::move(query)),
      reading_(std::move(reading)),
      repeats_may_differ_(repeats_may_differ) {}

void shuffle::check_run(const run_identity& run) {
  require_same(run.query, query_);
  // The reducer reads no input, so it need not repeat those options, but may not contradict them.
  if (!reading_.empty()) require_same(run.reading, reading_);
  if (!run_) run_ = run;
  require_same(run.reading, run_->reading);
  if (run.parts != run_->parts || run.pieces != run_->pieces) {
    refuse("the parts come from runs with different numbers of parts or reducers");
  }
  if (run != *run_) refuse("the parts come from different inputs");
}

void shuffle::add(const part& next) {
  const part_label& label = next.label;
  check_run(label.run);
  if (label.piece >= label.run.pieces) refuse(name_of(label) + " is damaged");
  const position where{!label.is_combined, label.place.file, label.place.index};
  const part& kept = pieces_[label.piece].try_emplace(where, next).first->second;
  if (kept.label != label || (!repeats_may_differ_ && kept.state != next.state)) {
    refuse(name_of(label) + " arrived twice with different contents");
  }
}

std::vector<piece> shuffle::finish(bool need_all) && {
  if (!run_) refuse("no parts arrived: every part is missing");
  for (std::uint64_t index = 0; need_all && index < run_->pieces; ++index) {
    if (pieces_.contains(index)) continue;
    refuse("piece " + to_string(index) + " of " + to_string(run_->pieces) +
           " is missing; a reducer that gets only some pieces runs --stage combine");
  }
  std::vector<piece> pieces;
  for (auto& [index, arrived] : pieces_) {
    std::vector<part> parts;
    for (auto& [where, each] : arrived) parts.push_back(std::move(each));
    if (parts.front().label.is_combined) {
      parts.resize(1);
    } else {
      (parts.back().label.place.file.empty() ? check_numbered : check_splits)(parts, *run_);
      if (run_->input_size == 0) check_columns(parts);
    }
    part_label combined = combined_label(parts);
    pieces.push_back({std::move(parts), std::move(combined)});
  }
  return pieces;
}

}  // namespace jobs
