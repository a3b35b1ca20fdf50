// Prints the minimum, the maximum and the top 3 of the latest readings, as each one arrives.
//
//   seq 10 | rolling 4

#include <topn/io.hpp>

#include <charconv>
#include <iostream>

namespace {

void rolling(std::size_t length) {
  auto window = topn::make_window<double>(length, topn::all(topn::minmax(), topn::top<3>()));
  const topn::io::options live_feed{
      .columns = {topn::io::whole_line}, .header = false, .sample_lines = 1};
  topn::io::printer out;
  topn::io::read<double>("-", live_feed).for_each_batch([&](std::span<const double> arrived) {
    for (const double reading : arrived) {
      window.add(reading);
      const auto [range, best] = window.result();
      out.write(range->min).tab().write(range->max);
      for (const double value : best) out.tab().write(value);
      out.line();
    }
    out.flush();
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view given = argc == 2 ? argv[1] : "10";
  const char* const end = given.data() + given.size();
  std::size_t length = 0;
  if (argc > 2 || std::from_chars(given.data(), end, length).ptr != end || length == 0) {
    std::cerr
        << "usage: rolling [N] < readings\n"
           "For each line's number, prints min, max and top 3 of the latest N (default 10).\n";
    return 2;
  }
  try {
    rolling(length);
  } catch (const topn::error& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
