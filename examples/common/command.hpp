#pragma once

// The command line of a job.

#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace jobs {

class job;

/// The command line is wrong: exit status 2.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What an option changes, and so which stages of one run must agree on it.
enum class affects {
  query,    ///< All of them.
  reading,  ///< The mappers, and a reducer that is given it.
  paths,    ///< None: parts identify their input by themselves.
  output,   ///< None.
};

struct option {
  std::string_view synopsis;  ///< Its name, and then its value's, if it takes one: "-n N".
  std::string_view help;
  affects role = affects::query;
  std::string_view default_value{};

  [[nodiscard]] std::string_view name() const { return synopsis.substr(0, synopsis.find(' ')); }
  [[nodiscard]] bool takes_value() const { return name() != synopsis; }
};

struct field {
  std::string_view name;
  std::size_t column;  ///< From 1, when no option or header says otherwise.
};

struct mode {
  void (*run)(job&);
  std::string_view name{};  ///< The first argument, if there are several modes.
  std::string_view help{};
};

struct program {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<field> fields;
  std::vector<mode> modes;
  std::vector<option> options{};  ///< Beside those that every job has.
};

[[nodiscard]] std::string usage_of(const program& about);

/// A whole number of at least `least`. Throws `usage_error`, naming `what`, for anything else.
[[nodiscard]] std::size_t parse_count(std::string_view text, std::string_view what,
                                      std::size_t least = 0);

class command {
 public:
  /// Throws `usage_error`.
  command(const program& about, const std::vector<std::string_view>& arguments);

  [[nodiscard]] const program& about() const { return about_; }
  [[nodiscard]] const mode& chosen_mode() const { return *mode_; }
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  /// Empty if the option is absent.
  [[nodiscard]] std::string value(std::string_view name) const;
  /// Throws `usage_error` unless the value is a whole number of at least `least`.
  [[nodiscard]] std::size_t number(std::string_view name, std::size_t least = 0) const {
    return parse_count(value(name), name, least);
  }

  /// The options with this role, in a fixed order and with defaults filled in.
  [[nodiscard]] std::string settings(affects role) const;

 private:
  void choose_mode();

  const program& about_;
  std::vector<option> known_;
  const mode* mode_ = nullptr;
  std::map<std::string_view, std::string_view> values_;
  std::vector<std::string> paths_;
};

}  // namespace jobs
