// Writes a benchmark input to standard output: generate_input KIND LINES. Always the same bytes.

#include <topn/io/printer.hpp>

#include <chrono>
#include <cmath>
#include <map>
#include <random>

namespace {

class generator {
 public:
  explicit generator(std::uint64_t lines) : lines_(lines) {}

  /// 3,650 days in order, with a reading to one decimal.
  std::string temperature(std::uint64_t line) {
    using namespace std::chrono;
    const std::uint64_t hour = line * 3650 * 24 / lines_;
    const year_month_day date(sys_days(2015y / 1 / 1) + days(hour / 24));
    const auto stamp = static_cast<std::uint64_t>(int{date.year()}) * 1'000'000 +
                       unsigned{date.month()} * 10'000 + unsigned{date.day()} * 100 + hour % 24;
    return std::to_string(stamp) + ' ' + tenths(-200, 450);
  }

  std::string order(std::uint64_t line) {
    const std::string user = std::to_string(below(1'000'000));
    const std::string amount = fee();
    return std::to_string(line + 1) + ',' + user + ',' + amount + ',' + std::to_string(below(1000));
  }

  /// Every field is quoted. One note in four holds a comma, and one in a hundred a quote and a line
  /// break.
  std::string quoted_order(std::uint64_t line) {
    const std::string user = word(below(1'000'000));
    const std::string amount = fee();
    const std::uint64_t kind = below(100);
    const char* const note = kind == 0   ? "said \"\"no\"\"\ncall"
                             : kind < 25 ? "gift, fast"
                                         : "plain";
    return '"' + std::to_string(line + 1) + "\",\"" + user + "\",\"" + amount + "\",\"" + note +
           '"';
  }

  std::string search(std::uint64_t /*line*/) {
    const std::string term = word(zipf(1e6));
    return term + '\t' + std::to_string(1 + below(5000));
  }

  /// A quarter of the lines have a term of their own.
  std::string long_tail_search(std::uint64_t line) {
    const std::string term = word(line % 4 == 0 ? 1'000'000 + line / 4 : zipf(1e6));
    return term + '\t' + std::to_string(1 + below(9));
  }

  std::string table(std::uint64_t /*line*/) {
    const std::string id = std::to_string(below(100'000));
    return below(2) == 0 ? "A " + id + ' ' + tenths(1, 999)
                         : "B " + id + ' ' + std::to_string(1 + below(99));
  }

  /// As many stations as the One Billion Row Challenge has.
  std::string station(std::uint64_t /*line*/) {
    const std::uint64_t id = below(413);
    const std::string name = id % 10 == 0 ? word(id) + ' ' + word(id + 1) : word(id);
    return name + ';' + tenths(-300, 500);
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }

  /// A rank whose chance falls as 1 / rank.
  std::uint64_t zipf(double ranks) {
    return static_cast<std::uint64_t>(
        std::pow(ranks, static_cast<double>(engine_() >> 11) * 0x1p-53));
  }

  std::string tenths(int low, int high) {
    const int value = low + static_cast<int>(below(static_cast<std::uint64_t>(high - low) + 1));
    return (value < 0 ? "-" : "") + std::to_string(std::abs(value) / 10) + '.' +
           std::to_string(std::abs(value) % 10);
  }

  std::string fee() {
    const std::uint64_t cents = below(10'000'000);
    return std::to_string(cents / 100) + '.' + std::to_string(100 + cents % 100).substr(1);
  }

  /// 6 to 14 letters, different for each id.
  static std::string word(std::uint64_t id) {
    std::uint64_t noise = (id + 1) * 0x9E37'79B9'7F4A'7C15;
    std::string text;
    for (std::uint64_t extra = (noise >> 56) % 9; extra > 0; --extra, noise /= 26) {
      text += static_cast<char>('a' + noise % 26);
    }
    for (int i = 0; i < 6; ++i, id /= 26) text += static_cast<char>('a' + id % 26);
    return text;
  }

  std::uint64_t lines_;
  std::mt19937_64 engine_{1};
};

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, std::string (generator::*)(std::uint64_t)> kinds{
      {"temperatures", &generator::temperature},
      {"orders", &generator::order},
      {"quoted", &generator::quoted_order},
      {"searches", &generator::search},
      {"long-tail", &generator::long_tail_search},
      {"tables", &generator::table},
      {"stations", &generator::station}};
  if (argc != 3 || !kinds.contains(argv[1])) {
    std::fputs("Usage: generate_input KIND LINES, where KIND is one of:", stderr);
    for (const auto& kind : kinds) std::fprintf(stderr, " %s", std::string(kind.first).c_str());
    std::fputs("\n", stderr);
    return 2;
  }
  const auto make_line = kinds.at(argv[1]);
  const std::uint64_t lines = std::stoull(argv[2]);
  generator source(lines);
  for (std::uint64_t line = 0; line < lines; ++line) {
    const std::string text = (source.*make_line)(line) + '\n';
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  topn::io::printer().flush();
  return std::ferror(stdout) != 0 ? 1 : 0;
}
