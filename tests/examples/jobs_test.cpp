#include <io/scratch.hpp>

#include <doctest/doctest.h>

#include <cstdlib>
#include <iterator>

namespace topn::test {
namespace {

// A shell whose working folder holds the samples, and whose path holds the jobs.
class shell : public scratch_folder {
 public:
  shell() { std::filesystem::copy(TOPN_SAMPLES_FOLDER, path()); }

  // Standard output, after checking the exit status and that standard error holds `message`.
  std::string run(const std::string& command, int status = 0,
                  const std::string& message = "") const {
    setenv("JOBS", TOPN_JOBS_FOLDER, 1);
    setenv("HERE", path().c_str(), 1);
    const std::string script = R"(cd "$HERE"; PATH="$JOBS:$PATH"; { )" + command +
                               "; } </dev/null >.out 2>.err; echo $? >.status";
    REQUIRE(std::system(script.c_str()) == 0);  // NOLINT(bugprone-command-processor)
    const std::string errors = read(".err");
    INFO(command, "\n", errors);
    CHECK(std::stoi(read(".status")) == status);
    CHECK(errors.find(message) != std::string::npos);
    CHECK(errors.find("Sanitizer") == std::string::npos);
    return read(".out");
  }

  void fails(const std::string& command, const std::string& message, int status = 1) const {
    CHECK(run(command, status, message) == "");
  }

 private:
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream file(path() + '/' + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
};

struct sample_run {
  std::string job, input, output;
};

const std::vector<sample_run> sample_runs{
    {"temperatures minmax", "temperatures.txt", "min\t1\nmax\t9\n"},
    {"temperatures daily-minmax", "temperatures.txt",
     "20200401\t9:1\n20200403\t9:1\n20200404\t9:1\n"},
    {"temperatures top -n 4", "temperatures.txt",
     "1\t2020040119\t9\n2\t2020040319\t9\n3\t2020040419\t9\n4\t2020040118\t8\n"},
    {"temperatures daily-top -n 1", "temperatures.txt",
     "20200401\t1\t2020040119\t9\n20200403\t1\t2020040319\t9\n20200404\t1\t2020040419\t9\n"},
    {"top_orders", "orders.csv", "1\t1000\n2\t910\n3\t701\n"},
    {"top_orders -n 1 --rows", "orders.csv", "1\t11,9321,1000,293\n"},
    {"top_searches -n 2", "searches.tsv", "二手房\n洗衣机\n"},
    {"top_searches -n 1 --counts", "searches.tsv", "二手房\t3416\n"},
    {"top_searches -n 1 --counts --approx 8", "searches.tsv", "二手房\t3416\t3416\n"},
    {"top_searches -n 1 --counts --raw", "tables.txt", "A 1 2.4\t1\n"},
    {"top_searches --counts --raw --columns 1 --approx 8", "tables.txt", "A\t3\t3\nB\t3\t3\n"},
    {"join_totals", "tables.txt",
     "ID = 1\tSum(Count)=3    Sum(Price)=7.2\nID = 2\tSum(Count)=12    Sum(Price)=3.6\n"},
    {"join_totals --sql-join", "tables.txt",
     "ID = 1\tSum(Count)=6    Sum(Price)=7.2\nID = 2\tSum(Count)=12    Sum(Price)=7.2\n"},
    {"station_stats", "stations.txt",
     "{Nairobi=19.2/20.9/22.5, Oslo=-3.4/2.2/8.9, São Paulo=24.1/24.1/24.1}\n"},
};

// Writes the parts of `job` over `input` to p0, p1 and so on.
std::string map_parts(const std::string& job, const std::string& input, int parts) {
  std::string script = "true";
  for (int i = 0; i < parts; ++i) {
    const std::string index = std::to_string(i);
    script.append(" && ").append(job).append(" --stage map --part ").append(index).append("/");
    script.append(std::to_string(parts)).append(" ").append(input).append(" >p").append(index);
  }
  return script;
}

TEST_CASE("each job prints its sample's answer from a file, a pipe, and parts in any order") {
  const shell sh;
  for (const sample_run& each : sample_runs) {
    CHECK(sh.run(each.job + ' ' + each.input) == each.output);
    CHECK(sh.run("cat " + each.input + " | " + each.job) == each.output);
    sh.run(map_parts(each.job, each.input, 3));
    CHECK(sh.run("cat p2 p0 p1 p0 | " + each.job + " --stage reduce") == each.output);
  }
}

TEST_CASE("standard error names the columns used and counts what was left out") {
  const shell sh;
  sh.write("Fee,id\n5,1\nNA,2\nx,3\n5,4\n");
  CHECK(sh.run("top_orders --skip-bad <in.txt", 0,
               "using the column \"Fee\"\ntop_orders: left out 1 row with a missing number\n"
               "top_orders: skipped 1 malformed line") == "1\t5\n2\t5\n");
  sh.fails("top_orders in.txt", "in.txt:4: column 1 (\"Fee\"): \"x\" is not a number");
}

TEST_CASE("two tables may come from two files, and an id may be in one only") {
  const shell sh;
  sh.write("id,price\n10,0.1\n10,0.2\n-2,5\n", "a");
  sh.write("9 4\n10 1\n", "b");
  const std::string both = "ID = 10\tSum(Count)=1    Sum(Price)=0.3\n";
  const std::string all =
      "ID = -2\tSum(Count)=0    Sum(Price)=5\nID = 9\tSum(Count)=4    Sum(Price)=0\n" + both;
  CHECK(sh.run("join_totals --a a --b b") == all);
  CHECK(sh.run("join_totals --a a --b b --sql-join") ==
        "ID = 10\tSum(Count)=2    Sum(Price)=0.3\n");
  sh.run(map_parts("join_totals", "--a a --b b", 2));
  CHECK(sh.run("join_totals --stage reduce p0 p1") == all);
  sh.fails("printf 'A 1 2\\nC 1 2\\n' | join_totals", "<stdin>:2: column 1: \"C\" is not");
}

TEST_CASE("a field can't forge a row or a field of output") {
  const shell sh;
  sh.write("\"a\tb\nc\",2\n");
  CHECK(sh.run("top_searches --counts in.txt") == "a\\tb\\nc\t2\n");
  CHECK(sh.run("top_orders --rows --columns 2 in.txt") == "1\t\"a\tb\\nc\",2\n");
}

TEST_CASE("--approx says when its bounds can't prove the order") {
  const shell sh;
  sh.run("seq 300 | top_searches --raw --approx 4", 0, "can't prove");
  CHECK(sh.run("{ seq 300; yes top | head -n 900; } | top_searches --raw -n 1 --approx 4 2>&1") ==
        "top\n");
}

TEST_CASE("bad usage is status 2, and a failed read or write is status 1") {
  const shell sh;
  for (const char* command :
       {"temperatures", "temperatures warmest", "top_orders -n -1", "top_orders -n",
        "top_orders --what", "top_orders --columns 0", "top_orders --columns 1,2",
        "top_orders --threads 0", "top_orders --sep ab", "top_orders --stage map",
        "top_orders --stage map --part 2/2", "top_orders --part 0/2", "top_searches --approx 0",
        "join_totals --a tables.txt"}) {
    sh.fails(command, "--help", 2);
  }
  CHECK(sh.run("temperatures --help").find("Example:") != std::string::npos);
  sh.fails("top_orders orders.csv absent", "absent: can't read");
  sh.fails("top_orders orders.csv >&-", "can't write");
  sh.run("seq 90000 | { top_searches --raw -n 90000; echo status $? >&2; } | true", 0, "status 1");
}

TEST_CASE("rolling answers each reading before the next one comes") {
  const shell sh;
  sh.write(
      "\xEF\xBB\xBF"
      "3\r\n\r\n1.5\r\n2\r\n");
  CHECK(sh.run("rolling 2 <in.txt") == "3\t3\t3\n1.5\t3\t3\t1.5\n1.5\t2\t2\t1.5\n");
  sh.run(
      "{ echo 7; for i in $(seq 300); do [ -s live ] && break; sleep 0.1; done; cat live >&2; }"
      " | rolling >live",
      0, "7\t7\t7\n");
  sh.fails("echo warm | rolling", "<stdin>:1: \"warm\" is not a number");
  sh.fails("rolling 0", "usage", 2);
}

TEST_CASE("parts cut inside a quoted field give the whole answer") {
  const shell sh;
  sh.write("\"x\ny,1\n\",4\nz,6");
  sh.run(map_parts("top_searches", "in.txt", 14));
  CHECK(sh.run("cat p* | top_searches --counts --stage reduce") == "z\t6\nx\\ny,1\\n\t4\n");
}

TEST_CASE("a missing, damaged or foreign part is an error") {
  const shell sh;
  const std::string reduce = " | top_orders --stage reduce";
  sh.run(map_parts("top_orders", "orders.csv", 2));
  sh.fails("cat p0 p0" + reduce, "part 1/2 is missing");
  sh.fails("true" + reduce, "missing");
  sh.fails("cat p0 orders.csv" + reduce, "<stdin>:2: ");
  sh.fails("{ cat p0; sed 's/....$//' p1; }" + reduce, "part 1/2 is damaged");
  sh.fails("cat p0 p1" + reduce + " -n 2", "other options");
  const auto with_second = [&](const std::string& options) {
    return "{ cat p0; top_orders --stage map " + options + "; }" + reduce;
  };
  sh.fails(with_second("--part 1/2 --columns 4 orders.csv"), "other options");
  sh.fails(with_second("--part 1/3 orders.csv"), "different numbers of parts");
  sh.fails(with_second("--part 1/2 tables.txt"), "different inputs");
  sh.fails("for fee in 1 2; do echo 0,0,$fee | top_orders --stage map --part 0/1; done" + reduce,
           "twice with different contents");

  // The same name and size, but the rows no longer meet where the first mapper left off.
  sh.write("1,1,1\n2,2,2\n3,3,3\n");
  sh.run(map_parts("top_orders", "in.txt", 2));
  sh.write("1,1,1234\n2,2,2345\n");
  sh.fails(with_second("--part 1/2 in.txt"),
           "begins at byte 9, but the rows before it end at byte 12");
}

TEST_CASE("groups shuffle to several reducers") {
  const shell sh;
  sh.run(R"(seq 400 | awk '{ print ($1 % 3 ? "A" : "B"), $1 % 97, $1 }' >in.txt)");
  for (const std::string& job :
       std::vector<std::string>{"join_totals", "top_searches -n 20 --counts --columns 2,3"}) {
    const std::string expected = sh.run(job + " in.txt");
    sh.run(map_parts(job + " --reducers 3", "in.txt", 2));
    CHECK(sh.run("cat p0 p1 | " + job + " --stage reduce") == expected);
    sh.run("for j in 0 1 2; do grep -h ^piece-$j p0 p1 | " + job + " --stage combine >c$j; done");
    CHECK(sh.run("cat c2 c0 c1 c0 | " + job + " --stage reduce") == expected);
    sh.fails("cat c0 c2 | " + job + " --stage reduce", "piece 1 of 3 is missing");
    sh.fails("grep ^piece-0 p0 | " + job + " --stage combine", "part 1/2 is missing");
  }
}

TEST_CASE("the stages are a Hadoop Streaming mapper and reducer") {
  const shell sh;
  // Tasks get whole lines on standard input, may run twice, and may get nothing.
  sh.write(R"(task() {
    printf "$4" | mapreduce_map_input_file=hdfs://host/$1 mapreduce_map_input_start=$2 \
      mapreduce_map_input_length=$3 mapreduce_job_maps=4 top_orders --rows --stage map
  }
  task b 0 9 'o,u,fee\nb,1,7\n' >m0
  task a 100 20 'a,3,7\n' >m1
  task a 0 20 'o,u,fee\na,1,7\na,2,2\n' >m2
  task a 20 80 '' >m3
  task a 20 80 'not,a,header\n' || echo refused)",
           "map.sh");
  CHECK(sh.run("sh map.sh") == "refused\n");
  const std::string reduce = " | top_orders --rows --stage reduce";
  CHECK(sh.run("sort m0 m1 m2 m3 m1" + reduce) == "1\ta,1,7\n2\ta,3,7\n3\tb,1,7\n");
  sh.fails("sort m0 m1 m2" + reduce, "the part of hdfs://host/a from byte 20 is missing");
  sh.fails("sort m1 m2 m3" + reduce, "3 arrived from 4 mappers");
  CHECK(sh.run("mapreduce_job_reduces=2 top_orders --stage reduce") == "");
}

}  // namespace
}  // namespace topn::test
