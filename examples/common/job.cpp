#include "job.hpp"

#include <csignal>
#include <cstdlib>

namespace jobs {
namespace {

/// Hadoop Streaming passes a task its job's settings as variables, with _ for each dot.
std::optional<std::string> hadoop_setting(const char* name) {
  const char* const value = std::getenv(name);
  return value && *value ? std::optional<std::string>(value) : std::nullopt;
}

std::size_t hadoop_number(const char* name) {
  return parse_count(hadoop_setting(name).value_or("0"), name);
}

char parse_separator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) {
    throw usage_error("--sep needs one character other than a quote, or tab, or space");
  }
  return text.front();
}

topn::io::options parse_reading_options(const command& given) {
  topn::io::options options{.skip_missing = true, .skip_bad = given.has("--skip-bad")};
  if (given.has("--sep")) options.separator = parse_separator(given.value("--sep"));
  if (given.has("--header")) options.header = true;
  if (given.has("--no-header")) {
    if (options.header) throw usage_error("--header and --no-header contradict each other");
    options.header = false;
  }
  if (given.has("--decimal")) {
    const std::string mark = given.value("--decimal");
    if (mark != "." && mark != ",") throw usage_error("--decimal needs . or ,");
    options.decimal = mark.front();
  }
  if (given.has("--dates")) {
    using enum topn::io::date_order;
    const std::string order = given.value("--dates");
    options.dates = order == "day-first"     ? day_first
                    : order == "month-first" ? month_first
                                             : unknown;
    if (options.dates == unknown) throw usage_error("--dates needs day-first or month-first");
  }
  return options;
}

bool is_field(const std::string& member) {
  return member != topn::io::whole_line && member != topn::io::path_label;
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace

job::job(const program& about, const std::vector<std::string_view>& arguments)
    : command(about, arguments), inputs_(paths()) {
  if (has("--help")) return;
  if (inputs_.empty()) inputs_ = {"-"};
  if (has("--threads")) threads_ = topn::parallel(number("--threads", 1));
  options_ = parse_reading_options(*this);
  label_.run.query = about.name;
  if (!chosen_mode().name.empty()) label_.run.query.append(" ").append(chosen_mode().name);
  label_.run.query += settings(affects::query);
  label_.run.reading = settings(affects::reading);
  choose_stage();
}

void job::choose_stage() {
  if (has("--stage")) {
    const std::map<std::string, stage> stages{
        {"map", stage::map}, {"combine", stage::combine}, {"reduce", stage::reduce}};
    if (!stages.contains(value("--stage"))) {
      throw usage_error("--stage needs map, combine or reduce");
    }
    stage_ = stages.at(value("--stage"));
  }
  if (has("--part") && stage_ != stage::map) throw usage_error("--part needs --stage map");
  if (has("--reducers")) {
    if (stage_ == stage::whole) throw usage_error("--reducers needs --stage map");
    constexpr std::size_t max_reducers = 100'000;
    reducers_ = number("--reducers", 1);
    if (reducers_ > max_reducers) throw usage_error("--reducers can be at most 100000");
  }
  if (stage_ == stage::map) locate_part();
}

void job::locate_part() {
  const std::optional<std::string> file = hadoop_setting("mapreduce_map_input_file");
  const std::size_t start = file ? hadoop_number("mapreduce_map_input_start") : 0;
  if (has("--part")) {
    const std::string text = value("--part");
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) throw usage_error("--part needs I/N, such as 0/4");
    part_.count = parse_count(text.substr(slash + 1), "N in --part I/N", 1);
    part_.index = parse_count(text.substr(0, slash), "I in --part I/N");
    if (part_.index >= part_.count) throw usage_error("--part I/N counts I from 0 to N - 1");
    label_.place.index = part_.index;
    label_.run.parts = part_.count;
  } else if (file) {
    label_.place = {*file, start, start, start + hadoop_number("mapreduce_map_input_length")};
    label_.run.parts = hadoop_number("mapreduce_job_maps");
  } else {
    throw usage_error("--stage map needs --part I/N, except under Hadoop Streaming");
  }
  // Only a file's first split has its header.
  if (start != 0 && is_fed()) options_.header = false;
}

void job::use_labelled_paths(const std::vector<std::pair<std::string_view, std::string>>& options) {
  if (stage_ == stage::combine || stage_ == stage::reduce) return;
  inputs_.clear();
  for (const auto& [name, label] : options) {
    if (!has(name)) throw usage_error(std::string(name) + " is missing");
    if (!paths().empty()) throw usage_error("no other path can stand beside " + std::string(name));
    inputs_.push_back(value(name));
    options_.labels.push_back(label);
  }
  if (std::ranges::count(inputs_, "-") > 1) {
    throw usage_error("standard input can be read only once");
  }
}

std::vector<std::string> job::columns_for(const members& fields) const {
  // A field that the rows don't hold, because the file has no such column, closes up.
  std::vector<std::string_view> names;
  std::vector<std::string> columns;
  for (const field& each : about().fields) {
    if (std::ranges::count(fields, each.name) == 0) continue;
    names.push_back(each.name);
    columns.push_back(std::to_string(each.column - (options_.labels.empty() ? 0 : 1)));
  }
  if (has("--columns")) {
    columns.assign(1, "");
    for (const char c : value("--columns")) {
      c == ',' ? void(columns.emplace_back()) : columns.back().push_back(c);
    }
    if (columns.size() != names.size() || std::ranges::count(columns, "") != 0) {
      std::string message = "--columns needs " + counted(names.size(), "column") + ", for:";
      for (const std::string_view name : names) message.append(" ").append(name);
      throw usage_error(message);
    }
  }
  for (const std::string& column : columns) {
    if (column.find_first_not_of("0123456789") == std::string::npos) {
      (void)parse_count(column, "--columns", 1);
    } else if (options_.header == false) {
      throw usage_error("with no header, as in a later Hadoop split, --columns needs numbers");
    }
  }
  std::vector<std::string> chosen;
  for (const std::string& member : fields) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, member) - names.begin());
    chosen.push_back(is_field(member) ? columns.at(index) : member);
  }
  return chosen;
}

topn::io::options job::reading_options(const members& fields,
                                       topn::io::progress_line& progress) const {
  topn::io::options options = options_;
  options.columns = columns_for(fields);
  if (!has("--columns")) options.usual_names = fields;
  if (!is_fed()) options.part = part_;
  options.progress = std::ref(progress);
  if (!label_.place.file.empty()) {
    // Hadoop kills a task that has been silent for ten minutes.
    options.progress = [](std::uint64_t bytes, std::uint64_t /*total*/) {
      std::fputs(("reporter:status:read " + std::to_string(bytes) + " bytes\n").c_str(), stderr);
    };
  }
  return options;
}

void job::take_account(const topn::io::summary& summary) {
  label_.counts = {summary.rows, summary.missing, summary.malformed, summary.column_names,
                   summary.columns_moved};
  if (is_fed() || !label_.place.file.empty()) return;
  label_.run.input_id = summary.input_id;
  label_.run.input_size = summary.size;
  label_.place.begin = summary.begin;
  label_.place.end = summary.end;
}

void job::report_account() const {
  const tally& counts = label_.counts;
  std::vector<std::string> names = counts.column_names;
  std::erase(names, "");
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "\"" : ", \"") + name + '"';
  if (!list.empty()) note((names.size() == 1 ? "using the column " : "using the columns ") + list);
  if (counts.missing != 0) {
    note("left out " + counted(counts.missing, "row") + " with a missing number");
  }
  if (has("--skip-bad") || counts.malformed != 0) {
    note("skipped " + counted(counts.malformed, "malformed line"));
  }
  if (counts.rows == 0 && stage_ != stage::map) note("the input has no rows");
}

std::vector<piece> job::receive_pieces() {
  shuffle arrived(label_.run.query, label_.run.reading, repeats_may_differ_);
  read_parts(inputs_, [&](const part& next) { arrived.add(next); });
  // An engine also starts reducers to which no key falls. The last stage still needs every piece.
  if (arrived.empty() && (stage_ == stage::combine || hadoop_number("mapreduce_job_reduces") > 1)) {
    return {};
  }
  std::vector<piece> pieces = std::move(arrived).finish(stage_ == stage::reduce);
  label_.counts = pieces.front().combined.counts;
  return pieces;
}

void job::note(const std::string& text) const {
  topn::io::printer out(stderr);
  out.write(about().name, ": ", text).line();
  out.flush();
}

int run_program(int argc, char** argv, const program& about) {
#if defined(SIGPIPE)
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe is then a failed write like any other.
#endif
  const std::string name(about.name);
  try {
    job current(about, {argv + 1, argv + argc});
    if (!current.has("--help")) {
      current.chosen_mode().run(current);
      return 0;
    }
    std::fputs(usage_of(about).c_str(), stdout);
    topn::io::printer().flush();
    return 0;
  } catch (const usage_error& failure) {
    std::fprintf(stderr, "%s: %s\nTry '%s --help'.\n", name.c_str(), failure.what(), name.c_str());
    return 2;
  } catch (const topn::io::read_error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s: out of memory\n", name.c_str());
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), failure.what());
  }
  return 1;
}

}  // namespace jobs
