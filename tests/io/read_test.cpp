#include <io/scratch.hpp>
#include <topn/io.hpp>

#include <doctest/doctest.h>

namespace topn::test {
namespace {

using namespace std::string_view_literals;

struct Search {
  std::string_view term;
  std::int64_t count;
};
using Price = std::pair<std::string, double>;
using Reading = std::tuple<io::date, double>;

static_assert(std::ranges::input_range<io::reader<Search>> &&
              std::ranges::view<io::reader<Search>>);
static_assert(!io::readable_row<std::tuple<std::vector<int>>> && !io::readable_row<const char*>);

const scratch_folder folder;

std::string text_of(std::string_view text) { return std::string(text); }
std::string text_of(std::int64_t number) { return std::to_string(number); }
std::string text_of(double number) { return io::to_text(number); }
std::string text_of(io::date day) { return std::to_string(static_cast<std::uint32_t>(day)); }

// The rows as "a=1 b=2", or the error from its line number on.
template <class Row = Search>
std::string read(std::string_view text, const io::options& options = {}) {
  const std::string path = folder.write(text);
  std::string shown;
  try {
    for (const auto& [key, value] : io::read<Row>(path, options)) {
      shown += (shown.empty() ? "" : " ") + text_of(key) + '=' + text_of(value);
    }
  } catch (const io::read_error& failure) {
    CHECK(failure.file == path);
    return std::string(failure.what()).substr(path.size());
  }
  return shown;
}

struct example {
  std::string_view text;
  std::string_view expected;
  io::options options{};
};

// An expected error is the start of the message.
template <class Row = Search>
void check(std::initializer_list<example> examples) {
  for (const auto& [text, expected, options] : examples) {
    INFO(std::string(text));
    const std::string got = read<Row>(text, options);
    CHECK(got.substr(0, expected.starts_with(':') ? expected.size() : got.size()) ==
          std::string(expected));
  }
}

TEST_CASE("ordinary ways to save one table give the same rows") {
  for (const std::string_view text : {"a b,1\nc,20\n",
                                      "a b\t1\nc\t20",
                                      "a b;1\r\nc;20\r\n",
                                      "a b|1\rc|20\r",
                                      "a b 1\nc 20\n",
                                      "  a b    1 \n  c     20\n",
                                      "a b\t1\nc    20\n",
                                      "a b \t 1\nc \t 20\n",
                                      "\xEF\xBB\xBF\"a b\",\"1\"\n\"c\",\"20\"\n",
                                      " a b , 1 \n \"c\" , \"20\"\n",
                                      "\n\na b,1\n \n,\n\"\",\"\"\nc,20\n\n",
                                      "a b,1,\nc,20,\n",
                                      "a b,1,x\nc,20,y\n",
                                      "term,count\na b,1\nc,20\n",
                                      "Report,\n,\nName,Hits\na b,1\nc,20\n",
                                      "# Exported: 2023\n#by hand\nname hits\na b 1\nc 20\n",
                                      "# note\na b,1\nc,20\n",
                                      "Top searches\n\nsearch term   hits\na b   1\nc   20\n",
                                      "```csv\na b,1\nc,20\n```\n",
                                      "sep=;\na b;1\nc;20\n",
                                      "Searches, by term, last week\nterm,hits\na b,1\nc,20\n",
                                      "a b,+1\nc,2e1\n",
                                      "a b,001\nc,20.0\n",
                                      "a b;1,0\nc;20,00\n"}) {
    check({{text, "a b=1 c=20"}});
  }
}

TEST_CASE("a Markdown fence is passed over only where it can't be a row") {
  const std::string path = folder.write("```\n1\n2\n```\n");
  CHECK(aggregate(io::read<int>(path), sum()) == 3);
  CHECK(aggregate(io::read<std::string_view>(path), count()) == 4);
  check({{"a,1\n```,2\n```,x\n", ":3: column 2"}});
}

TEST_CASE("a row of totals under numbered rows is never a record") {
  const std::string_view table = "id,user,n\n1,a,5\n2,b,6\nTotal,,11\n";
  check({{table, ":4: this is a row of totals", {.columns = {"user", "n"}}},
         {"1,a,5\n\n\"SUM:\",,5", ":3: this is a row of totals", {.columns = {"2", "3"}}},
         {table, "a=5 b=6", {.columns = {"user", "n"}, .skip_bad = true}},
         {"7,5\ntotal,6\n", "7=5 total=6"}});
}

TEST_CASE("a last row of totals among text is known by adding up") {
  std::string longer;
  for (int i = 0; i < 30'000; ++i) longer += "word,2\n";
  longer += "Total,60000\n,\n";
  check({{"a,5\nb,6\nTotal,11\n", ":3: this is a row of totals"},
         {"term,n\n\na,5\nb,6\nTotal,11", "a=5 b=6", {.skip_bad = true}},
         {longer, ":30001: this is a row of totals"},
         {"a,5\nb,6\ntotal,12\n", "a=5 b=6 total=12"},
         {"a,5\nsum,6\nsum,7\nTotal,18\n", ":4: this is a row of totals"},
         {"a,5\ntotal,5\n", "a=5 total=5"}});
}

TEST_CASE("text passes through as bytes") {
  check({{"\"x,\n\"\"y\"\"\",1\n", "x,\n\"y\"=1"},
         {"\" padded \",1\n", " padded =1"},
         {"5\" disk,1\n\"to be\" quote,2\n", "5\" disk=1 \"to be\" quote=2"},
         {"#include\t1\n#\t2\n", "#include=1 #=2"},
         {"\xB6\xFE\x81\x5C\t1\n\x81\x7C\t2\n", "\xB6\xFE\x81\x5C=1 \x81\x7C=2"},
         {"07,1\n7,0070\nNA,2\n", "07=1 7=70 NA=2"},
         {"a,b\t1\nc;d\t2\n", "a,b=1 c;d=2"},
         {"iphone 15 300\nwindows 11 200\n", "iphone 15=300 windows 11=200"},
         {"a  1\nb 2\n", "a=1 b=2", {.sample_lines = 1}},
         {"the 300 det\nnew york 5 noun\n", "the=300 new york=5"},
         {"", ""},
         {"term,count\n", ""}});
}

TEST_CASE("columns are found by name in any case, or by number") {
  check({{"Title\nN,x,User\n1,y,a\n", "a=1", {.columns = {"user", "n"}}},
         {"ЧИСЛО,Éa\n1,a\n", "a=1", {.columns = {"éA", "число"}}},
         {"# n user\n1 a\n", "a=1", {.columns = {"user", "n"}}},
         {"n,x,user\n1,y,a\n", "a=1", {.columns = {"3", "N"}}},
         {"   3 new york\n  12 rome\n", "new york=3 rome=12", {.columns = {"2", "1"}}},
         {"count,term\n1,a\n", "a=1", {.usual_names = {"term", "count"}}},
         {"n,x\n1,a\n", "a=1", {.columns = {"4", "3"}, .usual_names = {"x", "n"}}},
         {"N,,\nn,x,y\n1,a,b\n", "a=1", {.columns = {"2", "n"}}},
         {"Order ID  User name  N\n7  a  1\n", "a=1", {.columns = {"user name", "n"}}},
         {"name,2019\na,1\n", "a=1", {.header = true}},
         {"x,\"1\"\r\n", "x,\"1\"=1", {.columns = {io::whole_line, "2"}}},
         {"7\n", "left=7", {.columns = {io::path_label, "1"}, .labels = {"left"}}},
         {"", "", {.columns = {"user", "n"}}},
         {"# note\nid,user\n1,a\n",
          ":2: no column is named \"fee\"; the columns are \"id\", \"user\"",
          {.columns = {"user", "fee"}}}});
}

TEST_CASE("a damaged first record is an error, never a header") {
  for (const std::string_view first :
       {"a,12x", "a,$10", "a,about 5", "a,#DIV/0!", "a,inf", "a", "7,x", "a,１２"}) {
    check({{std::string(first) + "\nb,2\nc,3\n", ":1: "}});
  }
  check({{"term,count\na,many\nb,2\n", ":2: column 2 (\"count\"): \"many\" is not a whole number"},
         {"term,count\nb,2\n", ":1: ", {.header = false}}});
  check<Reading>({{"2020040112 warm\n2020040113 2\n", ":1: column 2"},
                  {"20200401xx y\n2020040113 2\n", ":1: column 1"}});
}

TEST_CASE("bad input names its line and cause") {
  check({{"a,1\n\"b\nc\",2\r\n\rd\n", ":5: too few fields: expected 2, found 1 in \"d\""},
         {"a,1\nb,1,234\nc,2\n", ":2: too many fields"},
         {"a,1,x\nb,2\nc,3,y\n", ":2: too few fields"},
         {"a\t1\niphone 15\n", ":2: too few fields"},
         {"a,1\n\"b,2\nc,3\n", ":2: unclosed quote"},
         {"a,1\n\"b,2\n\"c\",3\n", ":2: unclosed quote"},
         {"a,1\nb,2.5\n", ":2: column 2: \"2.5\" is not a whole number"},
         {"a,1\nb,NA\n", ":2: column 2: the number is missing"},
         {"a,9223372036854775807\nb,-9223372036854775808\n",
          "a=9223372036854775807 b=-9223372036854775808"},
         {"a,9223372036854775808\n", ":1: column 2: \"9223372036854775808\" is out of range"},
         {"a,1e99999999999999999999\n", ":1: column 2: \"1e99999999999999999999\" is out of range"},
         {"a,1\nbcdefghij,2\n",
          ":2: the line is too long: the limit is 10 bytes",
          {.max_line_bytes = 10}},
         {"\x1F\x8B\x08\0\0"sv, ":1: the input is gzip-compressed; pipe it through zcat"},
         {"\xFF\xFEx\0,\0001\0"sv, ":1: the input is UTF-16; pipe it through iconv"},
         {"x\0,\0001\0\n\0"sv, ":1: the input is UTF-16; pipe it through iconv -f UTF-16LE"}});
  check<Price>(
      {{"a,1e999\n", ":1: column 2: \"1e999\" is out of range"}, {"a,1\nb,0x10\n", ":2: "}});
  CHECK_THROWS_AS((void)io::read<Search>(folder.path() + "/absent").begin(), io::read_error);
  CHECK_THROWS_AS(read("a,1\n", {.columns = {"1"}}), error);
}

TEST_CASE("a number with two readings needs evidence from the file, or the option") {
  check<Price>({{"a;1,5\nb;1,234\n", "a=1.5 b=1.234"},
                {"a;1.234,5\nb;2.000\n", "a=1234.5 b=2000"},
                {"a,\"1,234.5\"\nb,\"2,000\"\n", "a=1234.5 b=2000"},
                {"a,1.234\nb,7\n", "a=1.234 b=7"},
                {"a;1.234\nb;7.5\n", "a=1.234 b=7.5"},
                {"a;1,234\n", ":1: column 2: \"1,234\" is ambiguous"},
                {"a;910\nb;1.000\n", ":2: column 2: \"1.000\" is ambiguous"},
                {"a;1,5\nb;1.234\n", ":2: column 2: \"1.234\" is ambiguous"},
                {"a;1,234\n", "a=1234", {.decimal = '.'}},
                {"a;1,234\n", "a=1.234", {.decimal = ','}},
                {"a;1\nb;1,23,4\n", ":2: column 2: \"1,23,4\" is not a number"},
                {"a,-0.0\nb,.5\nc,-inf\nd,NaN\n", "a=-0 b=0.5 c=-inf d=nan"}});
}

TEST_CASE("a number may have a true minus sign, and no-break spaces between thousands") {
  check<Price>({{"a;\u22123,4\nb;1\u00A0234,567\n", "a=-3.4 b=1234.567"},
                {"a,\u22121\u202F234\u202F567.5\n", "a=-1234567.5"},
                {"a;\u22121,234\n", ":1: column 2: \"\u22121,234\" is ambiguous"},
                {"a;1\nb;12\u00A034\n", ":2: column 2: "},
                {"a;1\nb;1\u00A0234,5\u00A06\n", ":2: column 2: "},
                {"a;1\nb;1\u22122\n", ":2: column 2: "}});
  check({{"a\t1\u00A0345\nb\t\u22127\n", "a=1345 b=-7"}});
}

TEST_CASE("a date is the day as written") {
  for (const std::string_view date :
       {"20200413", "2020041324", "20200413T235959", "2020-04-13", "2020-04-13 23:59:60",
        "2020-04-13T23:30:00.123-08:00", "2020/4/13 1:05 PM", "13.04.2020", "13/04/2020",
        "4/13/2020"}) {
    check<Reading>({{std::string(date) + ",-1\n", "20200413=-1"},
                    {std::string(date) + " -1\n", "20200413=-1"}});
  }
  check<Reading>({{"01/02/2020,1\n", ":1: column 1: \"01/02/2020\" is ambiguous"},
                  {"01/02/2020,1\n13/02/2020,2\n", "20200201=1 20200213=2"},
                  {"01/02/2020,1\n", "20200102=1", {.dates = io::date_order::month_first}},
                  {"2020040112 1 7\n", "20200401=1"},
                  {"2020-04-01T25:00,1\n", ":1: "},
                  {"1586781000,1\n", ":1: "}});
}

TEST_CASE("missing numbers and malformed lines are left out only on request, and counted") {
  const std::string path = folder.write("a,1\nb,\nc,null\nd,x\n\"e,5\nf,NaN\ng,7\n");
  const auto rows = io::read<Search>(path, {.skip_missing = true, .skip_bad = true});
  CHECK(aggregate(rows, sum(&Search::count)) == 8);
  CHECK(rows.summary().rows == 2);
  CHECK(rows.summary().missing == 3);
  CHECK(rows.summary().malformed == 2);

  using Sparse = std::tuple<std::optional<std::string>, std::optional<int>>;
  std::vector<Sparse> sparse;
  std::ranges::copy(io::read<Sparse>(folder.write("a,NA\n,2\n,\n")), std::back_inserter(sparse));
  CHECK(sparse == std::vector<Sparse>{{"a", std::nullopt}, {std::nullopt, 2}});
}

TEST_CASE("a folder is read in name order, each file by its own header") {
  const scratch_folder parts;
  parts.write("n;term\n2;b\n", "part-1");
  const std::string first = parts.write("term,n\na,1\n", "part-0");
  parts.write("term\tn\nc\t3", "year=2020/part-0");
  parts.write("", "empty");
  parts.write("junk", "_SUCCESS");
  parts.write("junk", ".crc");
  std::string terms;
  for (const Search& row : io::read<Search>({parts.path(), first}, {.columns = {"term", "n"}})) {
    terms += row.term;
  }
  CHECK(terms == "abca");
}

std::string many_lines(std::size_t count) {
  std::string text = "term,count\n";
  for (std::size_t i = 0; i < count; ++i) {
    text +=
        (i % 3 == 0 ? "\"two\nlines, 1\n\"," : "a rather long term,") + std::to_string(i) + '\n';
  }
  return text;
}

TEST_CASE("threads give the same rows, and the same first error") {
  constexpr std::size_t count = 45'000;
  const std::string text = many_lines(count);
  const auto totals = group_by(&Search::term, sum(&Search::count));
  const auto rows = io::read<Search>(folder.write(text));
  CHECK(rows.fold_parts(totals, 3).size() == 3);
  const auto expected = aggregate(rows, totals);
  CHECK(expected.at(0).second + expected.at(1).second == count * (count - 1) / 2);
  CHECK(aggregate(parallel{3}, rows, totals) == expected);

  const std::string path = folder.write(text + "bad\n" + text.substr(11) + "worse\n");
  for (const int threads : {1, 3, 7}) {
    CHECK_THROWS_WITH((void)aggregate(parallel{threads}, io::read<Search>(path), totals),
                      doctest::Contains(":75002: too few fields"));
  }
}

TEST_CASE("a file that shrinks is an error") {
  const std::string path = folder.write(many_lines(20'000));
  const auto shrink = [&](std::span<const Search>) { std::filesystem::resize_file(path, 100); };
  CHECK_THROWS_WITH(io::read<Search>(path).for_each_batch(shrink), doctest::Contains("shrank"));
}

TEST_CASE("a line longer than the buffer is read whole") {
  const std::string term(700'000, 'x');
  CHECK(read("a,1\n" + term + ",2\nb,3\n") == "a=1 " + term + "=2 b=3");
}

TEST_CASE("only a state that would keep a view into the buffer is refused") {
  using detail::holds_any;
  using detail::files::is_text_view;
  using Tuple = std::tuple<std::string_view, int>;
  CHECK(holds_any<state_t<decltype(top(1, &Search::count)), Search>, is_text_view>());
  CHECK(holds_any<state_t<decltype(top<2>(&Search::count)), Search>, is_text_view>());
  CHECK(holds_any<
        state_t<decltype(group_by(&Search::term, all(count(), max_by(&Search::count)))), Search>,
        is_text_view>());
  CHECK(!holds_any<state_t<decltype(top(1, element<1>)), Tuple>, is_text_view>());
  CHECK(!holds_any<state_t<decltype(maximum(&Search::term)), Search>, is_text_view>());
}

TEST_CASE("numbers print in their shortest form, with no exponent if whole") {
  CHECK(io::to_text(21.5) == "21.5");
  CHECK(io::to_text(2e6) == "2000000");
  CHECK(io::to_text(-1e23) == "-100000000000000000000000");
  CHECK(io::to_text(0.001) == "0.001");
  CHECK(io::to_text(1e-7) == "1e-07");
  CHECK(io::to_text(io::rounded(2.4 + 4.8)) == "7.2");
  CHECK(io::rounded(9007199254740991.0) == 9007199254740991.0);
}

TEST_CASE("a float prints with a float's digits") {
  const std::string path = folder.write("");
  std::FILE* const file = std::fopen(path.c_str(), "w");
  REQUIRE(file != nullptr);
  io::printer out(file);
  out.line(0.1F, -21.3F, 1e-7F, 1e15F, 0.1);
  out.flush();
  std::fclose(file);
  std::string line;
  std::getline(std::ifstream(path), line);
  CHECK(line == "0.1\t-21.3\t1e-07\t1000000000000000\t0.1");
}

}  // namespace
}  // namespace topn::test
