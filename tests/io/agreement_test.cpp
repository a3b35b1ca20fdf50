#include <io/agreement.hpp>
#include <io/scratch.hpp>
#include <support/law.hpp>

#include <cstdlib>

namespace topn::test {
namespace {

using namespace detail::files;

std::string_view any_of(rng& random, std::initializer_list<std::string_view> choices) {
  return choices.begin()[random.below(choices.size())];
}

std::string digits(rng& random, std::size_t count) {
  std::string text;
  while (text.size() < count) text += static_cast<char>('0' + random.below(10));
  return text;
}

std::string random_number(rng& random, std::size_t max_digits) {
  std::string text(any_of(random, {"", "", "-"}));
  text += digits(random, 1 + random.below(max_digits));
  if (random.below(2) == 0) text += '.' + digits(random, 1 + random.below(max_digits));
  return text;
}

// Mostly regular records, so that the fast path runs, with a rare oddity of each kind.
std::string random_file(rng& random, bool has_dates) {
  const std::string_view separator = any_of(random, {",", ";", "\t", " ", ", ", "   "});
  const std::string_view line_end = any_of(random, {"\n", "\n", "\r\n", "\r"});
  const std::string_view clock = any_of(random, {"", "23", "T10:59:00Z", " 09:30"});
  const std::string mark = clock.size() > 2 ? "-" : "";
  const std::size_t rarity = 2 + random.below(150);
  const bool is_fixed_point = random.below(3) == 0;
  const bool is_quoted = random.below(4) == 0;
  std::string text(any_of(random, {"", "", "\xEF\xBB\xBF", "# note\n", "a,b\n"}));
  for (std::size_t line = random.below(60); line > 0; --line) {
    std::string first = digits(random, random.below(12));
    if (has_dates) {
      first = "202";
      first.append(digits(random, 1)).append(mark).append("0").append(digits(random, 1));
      first.append(mark).append(any_of(random, {"0", "1", "2", "3"}));
      first.append(digits(random, 1)).append(clock);
    }
    std::string second = random_number(random, 4);
    if (is_fixed_point) second = second.substr(0, second.find('.')) + '.' + digits(random, 2);
    for (std::string* field : {&first, &second}) {
      if (random.below(rarity) == 0) {
        field->insert(
            random.below(field->size() + 1),
            any_of(random, {"\"", "\"\"", "\n", "\r", " ", "\t", ",", ".", "-", "e", "x"}));
      }
      if (random.below(rarity) == 0) *field = any_of(random, {"", "NA", "nan", " ", "-", "1,000"});
      if (is_quoted) *field = '"' + *field + '"';
    }
    text.append(first).append(separator).append(second).append(line_end);
  }
  return text.substr(0, text.size() - random.below(2));
}

TEST_CASE("the fast path and any parts agree with the careful path on random files") {
  const scratch_folder folder;
  rng random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const auto choice = static_cast<std::uint32_t>(random.bits());
    const std::string text = random_file(random, choice % 4 == 1);
    INFO(text);
    REQUIRE(find_disagreement(folder.write(text), text, choice) == "");
  }
}

TEST_CASE("a cut at any byte of a quoted field keeps the record whole") {
  const scratch_folder folder;
  using Row = std::tuple<std::string_view, double>;
  for (const std::string_view text :
       {"\"x\ny\",4\nz,6", "\"a,1\nb,2\n\",3\n\"\n\",4\n\"\"\"\n,5\",6\r\n5\" disk,7\n",
        "\",1\n\",2\n\",3\n\",4\n\",5\n\",6\n"}) {
    const std::string path = folder.write(text);
    CHECK(find_disagreement<Row>(path, text, {}, text.size()) == "");
    CHECK(read_in_parts<Row>(path, {}, text.size() + 3).rows.size() > 0);
  }
  CHECK(read_in_parts<Row>(folder.write("\"x\ny\",4\nz,6"), {}, 11).rows ==
        shown(Row("x\ny", 4)) + '\n' + shown(Row("z", 6)) + '\n');
}

TEST_CASE("floating values round as strtod and strtof do, on every path") {
  rng random(2);
  std::string text;
  std::string expected;
  for (int i = 0; i < 9000; ++i) {
    std::string number = random_number(random, i % 3 == 0 ? 20 : 4);
    if (i % 7 == 0) number += "e-" + digits(random, 1);
    if (i >= 3000) number = digits(random, 1 + random.below(4)) + '.' + digits(random, 3);
    text += number + '\n';
    expected += shown(std::tuple(std::strtod(number.c_str(), nullptr),
                                 std::strtof(number.c_str(), nullptr))) +
                '\n';
  }
  const scratch_folder folder;
  const std::string path = folder.write(text);
  for_each_isa([&] {
    CHECK(read_in_parts<std::tuple<double, float>>(path, {.columns = {"1", "1"}}, 1).rows ==
          expected);
  });
}

TEST_CASE("exactly the days of the calendar are dates, on every path") {
  std::string text;
  std::string expected;
  for (const int year : {1900, 2000, 2023, 2024}) {
    for (int month = 0; month < 20; ++month) {
      for (int day = 0; day < 40; ++day) {
        const int stamp = year * 10000 + month * 100 + day;
        // A sound line comes first often enough for the kernel to find its pattern.
        text += "2020010100\n" + std::to_string(stamp) + "23\n2020010125\n";
        const int february = year == 2000 || year == 2024 ? 29 : 28;
        const int last = month == 2 ? february : 30 + (month + month / 8) % 2;
        expected += "20200101\n";
        if (month >= 1 && month <= 12 && day >= 1 && day <= last) {
          expected += std::to_string(stamp) + '\n';
        }
      }
    }
  }
  const scratch_folder folder;
  const std::string path = folder.write(text);
  for_each_isa(
      [&] { CHECK(read_in_parts<io::date>(path, {.skip_bad = true}, 7).rows == expected); });
}

}  // namespace
}  // namespace topn::test
