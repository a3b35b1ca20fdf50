// Prints the minimum, the maximum and the top 3 of the latest readings, as each one arrives.
//
//   seq 10 | rolling 4

#include <topn/topn.hpp>

#include <charconv>
#include <iostream>
#include <sstream>

namespace {

template <class Number>
bool parse(const std::string& text, Number& number) {
  std::istringstream in(text);
  return in >> number && (in >> std::ws).eof();
}

std::string shortest(double number) {
  char digits[400];  // The longest double has 327 characters without an exponent.
  return {digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr};
}

}  // namespace

int main(int argc, char** argv) {
  long long length = 10;
  if (argc > 2 || (argc == 2 && !parse(argv[1], length)) || length < 1) {
    std::cerr
        << "usage: rolling [N] < readings\n"
           "For each line's number, prints min, max and top 3 of the latest N (default 10).\n";
    return 2;
  }

  auto window = topn::make_window<double>(length, topn::all(topn::minmax(), topn::top<3>()));
  std::string line;
  for (long long number = 1; std::cout && std::getline(std::cin, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    double reading = 0;
    if (!parse(line, reading)) {
      std::cerr << "-:" << number << ": not a number\n";
      return 1;
    }
    window.add(reading);

    const auto [range, best] = window.result();
    std::cout << shortest(range->min) << '\t' << shortest(range->max);
    for (const double value : best) std::cout << '\t' << shortest(value);
    std::cout << '\n' << std::flush;
  }
  if (std::cout && !std::cin.bad()) return 0;
  std::cerr << "rolling: a read or write failed\n";
  return 1;
}
