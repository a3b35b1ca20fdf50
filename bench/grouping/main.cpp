// Times every contender on the cells named on the command line, each as JOB/KEYS/ORDER/GROUPS.
// With --dump=FILE it writes the first cell's rows as CSV instead, for the engines, and with
// --rows it prints how many there are. With --memory it also counts each state's peak memory.

#include "peak_memory.hpp"
#include "workload.hpp"

#include <benchmark/benchmark.h>

#include <charconv>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

namespace bench {
namespace {

std::map<std::string, contender>& contenders() {
  static std::map<std::string, contender> known;
  return known;
}

struct cell {
  std::string name, job_name, keys, order;
  std::size_t groups = 0;

  explicit cell(const std::string& text) : name(text) {
    std::istringstream fields(text);
    for (std::string* field : {&job_name, &keys, &order}) std::getline(fields, *field, '/');
    fields >> groups;
  }

  [[nodiscard]] std::size_t rows() const {
    return groups <= 1000 ? 4'000'000 : groups <= 1'000'000 ? 10'000'000 : 20'000'000;
  }

  [[nodiscard]] task what() const {
    static const std::map<std::string, task> tasks = {
        {"count", {job::count, 0}},     {"sum", {job::sum, 0}},
        {"minmax", {job::minmax, 0}},   {"top1", {job::top, 1}},
        {"top10", {job::top, 10}},      {"top100", {job::top, 100}},
        {"several", {job::several, 0}}, {"top_groups", {job::top_groups, 10}}};
    return tasks.at(job_name);
  }

  /// Only the latest table is kept.
  [[nodiscard]] const table& input() const {
    static std::string made_for;
    static table made;
    if (const std::string wanted = name.substr(job_name.size()); made_for != wanted) {
      made = table();
      made = make_table(keys, order, groups, rows());
      made_for = wanted;
    }
    return made;
  }
};

std::size_t state_peak = 0;

void measure(benchmark::State& state, const cell& where, const contender& run, bool weigh) {
  static std::map<std::string, std::uint64_t> digests;
  const table& rows = where.input();
  for ([[maybe_unused]] auto step : state) {
    if (weigh) peak_memory::start();
    const outcome result = run(rows, where.what());
    state.SetIterationTime(result.seconds);
    if (digests.try_emplace(where.name, result.digest).first->second != result.digest) {
      state.SkipWithError("the contenders' answers differ");
    }
  }
  state.counters["rows"] = static_cast<double>(where.rows());
  state.counters["peak_bytes"] = static_cast<double>(state_peak);
}

std::string exactly(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

void dump(const cell& where, const std::string& path) {
  std::ofstream out(path);
  const auto write = [&]<class Key>(const std::vector<row<Key>>& rows) {
    out << (std::same_as<Key, pair_key> ? "region,shop,value\n" : "key,value\n");
    for (const row<Key>& r : rows) {
      if constexpr (std::same_as<Key, pair_key>) {
        out << r.region << ',' << r.shop << ',' << exactly(r.value) << '\n';
      } else {
        out << r.key << ',' << exactly(r.value) << '\n';
      }
    }
  };
  std::visit(write, where.input());
}

}  // namespace

bool enter(const std::string& name, contender run) {
  return contenders().emplace(name, std::move(run)).second;
}

void state_is_built() { state_peak = peak_memory::stop(); }

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bool weigh = false;
  if (argc == 3 && std::string_view(argv[1]) == "--rows") {
    std::cout << bench::cell(argv[2]).rows() << '\n';
    return 0;
  }
  std::string dump_path;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--memory") {
      weigh = true;
    } else if (argument.starts_with("--dump=")) {
      dump_path = argument.substr(argument.find('=') + 1);
    } else if (!dump_path.empty()) {
      bench::dump(bench::cell(argument), dump_path);
      return 0;
    } else {
      for (const auto& [name, run] : bench::contenders()) {
        benchmark::RegisterBenchmark((argument + "/").append(name).c_str(), bench::measure,
                                     bench::cell(argument), run, weigh)
            ->UseManualTime()
            ->Iterations(1)
            ->Repetitions(weigh || name == "std" ? 1 : 3);  // That one is slow, and never close.
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
