#include "command.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace jobs {
namespace {

constexpr auto common_options = std::to_array<option>({
    {"--columns A,B,...", "the fields' columns, by header name or number from 1", affects::reading},
    {"--sep C", "the separator: a character, tab, or space for aligned columns", affects::reading},
    {"--header", "the first line names the columns", affects::reading},
    {"--no-header", "the first line is data", affects::reading},
    {"--decimal MARK", "the decimal mark, . or , (the other groups thousands)", affects::reading},
    {"--dates ORDER", "day-first or month-first, for dates such as 01/02/2024", affects::reading},
    {"--skip-bad", "pass over malformed lines and report how many", affects::reading},
    {"--threads N", "how many threads (default: every core)", affects::output},
    {"--stage STAGE", "map, combine or reduce: one step of a distributed run", affects::output},
    {"--part I/N", "for map: the I-th (from 0) of N byte ranges of the input", affects::output},
    {"--reducers N", "for map: split the groups among N combine stages", affects::output},
    {"--help", "this text", affects::output},
});

std::vector<option> options_of(const program& about) {
  std::vector<option> all = about.options;
  all.insert(all.end(), common_options.begin(), common_options.end());
  return all;
}

std::string help_line(std::string_view name, std::string_view help) {
  constexpr std::size_t help_column = 22;
  std::string line = std::string("  ").append(name);
  line.resize(std::max(help_column, line.size() + 1), ' ');
  return line.append(help);
}

}  // namespace

std::string usage_of(const program& about) {
  const bool has_modes = about.modes.size() > 1;
  std::string text = std::string("Usage: ").append(about.name).append(has_modes ? " MODE" : "");
  text.append(" [options] [PATH...]\n\n").append(about.summary);
  text += "\nReads files, folders, or standard input (no path, or -).\nFields:";
  for (const field& each : about.fields) {
    text.append(" ").append(each.name).append(" (column " + std::to_string(each.column) + ")");
  }
  if (has_modes) {
    text += "\n\nModes:";
    for (const mode& each : about.modes) text += '\n' + help_line(each.name, each.help);
  }
  text += "\n\nOptions:";
  for (const option& each : options_of(about)) {
    text += '\n' + help_line(each.synopsis, each.help);
    if (!each.default_value.empty()) text.append(" (default: ").append(each.default_value) += ')';
  }
  return text.append("\n\nExample:\n  ").append(about.example) += '\n';
}

std::size_t parse_count(std::string_view text, std::string_view what, std::size_t least) {
  std::size_t count = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (failure != std::errc{} || end != text.data() + text.size() || count < least) {
    throw usage_error(std::string(what) + " needs a whole number from " + std::to_string(least) +
                      ", not \"" + std::string(text) + '"');
  }
  return count;
}

command::command(const program& about, const std::vector<std::string_view>& arguments)
    : about_(about), known_(options_of(about)) {
  for (const option& each : known_) {
    if (!each.default_value.empty()) values_[each.name()] = each.default_value;
  }
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view word = *next++;
    if (word == "--") {
      paths_.insert(paths_.end(), next, arguments.end());
      break;
    }
    if (word.size() < 2 || word[0] != '-') {
      paths_.emplace_back(word);
      continue;
    }
    // A value may be attached, as in -n5 and --sep=;
    const std::string_view name = word.substr(0, word[1] == '-' ? word.find('=') : 2);
    std::string_view given = word.substr(name.size());
    const auto found = std::ranges::find(known_, name, &option::name);
    if (found == known_.end() || (!found->takes_value() && !given.empty())) {
      throw usage_error("unknown option " + std::string(word));
    }
    if (found->takes_value() && given.empty()) {
      if (next == arguments.end()) throw usage_error(std::string(name) + " needs a value");
      given = *next++;
    } else if (given.starts_with('=')) {
      given.remove_prefix(1);
    }
    if (found->role == affects::paths && has(name)) {
      throw usage_error(std::string(name) + " takes one file or folder");
    }
    values_[name] = given;
  }
  if (!has("--help")) choose_mode();
}

void command::choose_mode() {
  mode_ = about_.modes.data();
  if (about_.modes.size() == 1) return;
  const std::string_view name = paths_.empty() ? std::string_view() : paths_.front();
  const auto found = std::ranges::find(about_.modes, name, &mode::name);
  if (found == about_.modes.end()) {
    std::string message = "the first argument must be a mode:";
    for (const mode& each : about_.modes) message.append(" ").append(each.name);
    throw usage_error(message);
  }
  mode_ = &*found;
  paths_.erase(paths_.begin());
}

std::string command::value(std::string_view name) const {
  return has(name) ? std::string(values_.at(name)) : "";
}

std::string command::settings(affects role) const {
  std::string text;
  for (const option& each : known_) {
    if (each.role != role || !has(each.name())) continue;
    text.append(" ").append(each.name());
    if (each.takes_value()) text += ' ' + value(each.name());
  }
  return text;
}

}  // namespace jobs
