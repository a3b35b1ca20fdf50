#pragma once

// Runs a job's aggregation: in one process, or as one stage of a distributed run.

#include "command.hpp"
#include "shuffle.hpp"

#include <topn/io.hpp>

namespace jobs {

/// For each member of a row: one of the program's fields, `io::whole_line` or `io::path_label`.
using members = std::vector<std::string>;

/// In place of a `gather`, for a job whose state is too small to be worth splitting.
struct never_split {};

class job : public command {
 public:
  /// Throws `usage_error`.
  job(const program& about, const std::vector<std::string_view>& arguments);

  /// Reads rows, aggregates them and calls `print(printer, result)`; or does one stage of that.
  /// `gather` lets `--reducers` split a grouped `agg`: it is an aggregation that makes the whole
  /// result from the entries of each piece's result.
  template <class Row, class Agg, class Print, class Gather = never_split>
  void run(const members& fields, const Agg& agg, Print print, const Gather& gather = {}) {
    if (stage_ == stage::whole) {
      auto result = with_rows<Row>(
          fields, [&](const auto& rows) { return topn::aggregate(threads_, rows, agg); });
      return print_result(print, std::move(result));
    }
    if (stage_ == stage::map) return map<Row, !std::same_as<Gather, never_split>>(fields, agg);

    std::vector<piece> pieces = receive_pieces();
    if constexpr (!std::same_as<Gather, never_split>) {
      if (!pieces.empty() && pieces.front().combined.run.pieces > 1) {
        return reduce_pieces<Row>(pieces, agg, print, gather);
      }
    }
    for (piece& only : pieces) {
      auto merged = merge<Row>(only.parts, agg);
      if (stage_ == stage::combine) return send(only.combined, merged);
      print_result(print, std::move(merged).result());
    }
  }

  /// Reads the paths that these options name, each under a label, instead of the usual ones.
  void use_labelled_paths(const std::vector<std::pair<std::string_view, std::string>>& options);

  /// For an approximate state, which depends on the number of threads that built it.
  void allow_differing_repeats() noexcept { repeats_may_differ_ = true; }

  /// Writes a line to standard error.
  void note(const std::string& text) const;

 private:
  enum class stage { whole, map, combine, reduce };

  /// Returns `f(rows)`, and keeps the account of its pass.
  template <class Row, class F>
  auto with_rows(const members& fields, F f) {
    topn::io::progress_line progress;
    const auto rows = topn::io::read<Row>(inputs_, reading_options(fields, progress));
    auto result = f(rows);
    take_account(rows.summary());
    return result;
  }

  template <class Row, bool Splits, class Agg>
  void map(const members& fields, const Agg& agg) {
    auto merged = with_rows<Row>(fields, [&](const auto& rows) {
      auto states = rows.fold_parts(agg, threads_.threads());
      topn::accumulator<Row, Agg> first(agg, std::move(states.front()));
      for (auto& later : std::span(states).subspan(1)) first.merge({agg, std::move(later)});
      return first;
    });
    report_account();
    if constexpr (Splits) {
      if (reducers_ > 1) {
        label_.run.pieces = reducers_;
        for (const auto& share : topn::split(merged, reducers_)) {
          send(label_, share);
          ++label_.piece;
        }
        return;
      }
    }
    send(label_, merged);
  }

  /// Finishes one piece at a time, so that only its groups and the result are in memory.
  template <class Row, class Agg, class Print, class Gather>
  void reduce_pieces(std::vector<piece>& pieces, const Agg& agg, Print print,
                     const Gather& gather) {
    using Entry = typename topn::result_t<Agg, Row>::value_type;
    auto entries = topn::make_accumulator<Entry>(gather);
    for (piece& next : pieces) {
      if (next.parts.front().label.is_combined) {
        entries.merge(merge<Entry>(next.parts, gather));
      } else {
        entries.add_range(merge<Row>(next.parts, agg).result());
      }
      if (stage_ == stage::reduce) continue;
      send(next.combined, entries);
      entries.clear();
    }
    if (stage_ == stage::reduce) print_result(print, std::move(entries).result());
  }

  template <class Row, class Agg>
  static topn::accumulator<Row, Agg> merge(std::vector<part>& parts, const Agg& agg) {
    auto merged = topn::make_accumulator<Row>(agg);
    for (part& next : parts) {
      try {
        merged.merge(topn::decode<Row>(agg, std::exchange(next.state, {}), next.label.tag()));
      } catch (const topn::decode_error& failure) {
        throw topn::decode_error(name_of(next.label) + " is damaged: " + failure.what());
      }
    }
    return merged;
  }

  static void send(const part_label& label, const auto& state) {
    write_part({label, topn::encode(state, label.tag())});
  }

  void print_result(auto& print, auto&& result) const {
    report_account();
    topn::io::printer out;
    print(out, std::forward<decltype(result)>(result));
    out.flush();
  }

  void choose_stage();
  void locate_part();
  [[nodiscard]] std::vector<std::string> columns_for(const members& fields) const;
  [[nodiscard]] topn::io::options reading_options(const members& fields,
                                                  topn::io::progress_line& progress) const;
  void take_account(const topn::io::summary& summary);
  void report_account() const;
  [[nodiscard]] std::vector<piece> receive_pieces();
  [[nodiscard]] bool is_fed() const { return inputs_ == std::vector<std::string>{"-"}; }

  stage stage_ = stage::whole;
  topn::parallel threads_;
  std::size_t reducers_ = 1;
  bool repeats_may_differ_ = false;
  std::vector<std::string> inputs_;
  topn::io::options options_;
  topn::io::byte_part part_;
  part_label label_;
};

/// A job's `main`. Returns 0; 1 for bad input or a failed read or write; 2 for bad usage.
int run_program(int argc, char** argv, const program& about);

}  // namespace jobs
