// One benchmark for each cell, named job/type/order/n/k. Each of its iterations is a round in which
// the contenders take turns on the same input, and each counter is one contender's median time in
// nanoseconds per row.

#include "inputs.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <map>
#include <set>

namespace bench {

std::span<const std::int64_t> ids(std::size_t count) {
  static std::vector<std::int64_t> column;
  while (column.size() < count) column.push_back(std::ssize(column));
  return {column.data(), count};
}

namespace {

/// A small n is measured over different arrays with this many rows in all, which is more than a
/// branch predictor can learn.
constexpr std::size_t min_rows = 100'000;

/// A peer that takes this many times as long as another peer can't be the fastest. It sits out the
/// cell's later rounds and, from `large_input` on, the cells that differ only in a greater n.
constexpr double hopeless_ratio = 3;
constexpr std::size_t large_input = 1'000'000;

struct cell {
  std::string job;
  std::string type;
  order kind;
  std::size_t size;
  std::size_t k;

  [[nodiscard]] std::string input() const {
    return type + "/" + std::string(order_names[static_cast<std::size_t>(kind)]);
  }
};

/// The cells that share an input follow each other, so only the latest is kept.
template <class Row>
std::vector<Row>& input_of(const cell& where) {
  static std::string name;
  static std::vector<Row> rows;
  if (const std::string wanted = where.input() + std::to_string(where.size); name != wanted) {
    name = wanted;
    rows = {};
    const std::string_view prefix = where.type == "url" ? "https://example.org/catalogue/" : "";
    rows = make_rows<Row>(where.kind, where.size, std::max<std::size_t>(min_rows / where.size, 1),
                          prefix);
  }
  return rows;
}

template <class Row>
struct entrant {
  const contender<Row>* who;
  std::vector<double> times;

  [[nodiscard]] bool is_peer() const { return who->name != "topn" && who->name != "read"; }
  [[nodiscard]] double fastest() const { return std::ranges::min(times); }

  /// Times one turn, and returns the digest of its answers. A turn on a small input lasts only
  /// microseconds, so it is rehearsed: otherwise it would pay for what the last contender evicted.
  double take_turn(const cell& where) {
    if (where.size <= min_rows) {
      run_once(where);
      times.pop_back();
    }
    return run_once(where);
  }

  double run_once(const cell& where) {
    static std::vector<Row> disposable;
    std::span<Row> rows = input_of<Row>(where);
    if (where.job == "partial_sort") rows = disposable = input_of<Row>(where);
    double answers = 0;
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t first = 0; first < rows.size(); first += where.size) {
      answers += who->run(rows.subspan(first, where.size), where.k);
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count() / static_cast<double>(rows.size()));
    return answers;
  }
};

template <class Row>
void measure(benchmark::State& state, const roster& all, const cell& where) {
  static std::set<std::string> retired;
  const auto series = [&](const contender<Row>& who) {
    return where.job + where.input() + who.name +
           (where.k > 1000 ? "/" + std::to_string(where.size / where.k) : std::to_string(where.k));
  };
  std::vector<entrant<Row>> entrants;
  for (const contender<Row>& who : all.of<Row>()) {
    if (std::ranges::count(who.jobs, where.job) != 0 && !retired.contains(series(who))) {
      entrants.push_back({&who, {}});
    }
  }
  const auto is_hopeless = [&](const entrant<Row>& slow) {
    return slow.is_peer() && std::ranges::any_of(entrants, [&](const entrant<Row>& other) {
             // The standard library's best is wanted too, so only its own kind can outrun it.
             const bool rivals =
                 other.who->name.starts_with("std") || !slow.who->name.starts_with("std");
             return other.is_peer() && (rivals || where.k <= where.size / 100) &&
                    slow.fastest() > hopeless_ratio * other.fastest();
           });
  };

  ids(where.job == "zip" ? where.size : 0);
  const double expected = entrants.front().take_turn(where);
  std::size_t round = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (entrant<Row>& next : entrants) {
      // The first round may be slowed by cold caches, though not threefold on a large input.
      if (round >= (where.size >= large_input ? 1U : 2U) && is_hopeless(next)) continue;
      if (next.take_turn(where) != expected && next.who->name != "read") {
        return state.SkipWithError((next.who->name + " gives another answer").c_str());
      }
    }
    ++round;
  }
  for (entrant<Row>& done : entrants) {
    if (where.size >= large_input && is_hopeless(done)) retired.insert(series(*done.who));
    std::ranges::sort(done.times);
    state.counters["ns " + done.who->name] = done.times[(done.times.size() - 1) / 2];
  }
}

/// Sizes, each with its values of k.
using grid = std::map<std::size_t, std::vector<std::size_t>>;

template <class Row>
void add_cells(const roster& all, const std::string& job, const std::string& type,
               const std::vector<order>& kinds, const grid& sizes) {
  for (const order kind : kinds) {
    for (const auto& [size, ks] : sizes) {
      for (const std::size_t k : ks) {
        const cell where{job, type, kind, size, k};
        const std::string name =
            job + "/" + where.input() + "/" + std::to_string(size) + "/" + std::to_string(k);
        const bool is_slow = size > large_input || k * 10 > size;
        const bool is_limit = job.starts_with("m");
        benchmark::RegisterBenchmark(name.c_str(), measure<Row>, std::cref(all), where)
            ->Iterations(is_slow && !is_limit ? 3 : 7);
      }
    }
  }
}

template <class T>
void add_number_cells(const roster& all, const std::string& type, bool every_job) {
  using enum order;
  const std::vector<order> every{uniform,  normal, ascending, descending, noisy,
                                 sawtooth, zipf,   few,       equal};
  const std::vector<order> some{uniform, ascending, descending, noisy, few};
  add_cells<T>(all, "top", type, every,
               {{100, {1, 10, 50}},
                {1000, {1, 10, 100, 500}},
                {10'000, {1, 10, 100}},
                {100'000, {10, 1000, 10'000, 50'000}},
                {1'000'000, {10, 1000, 10'000}},
                {10'000'000, {10, 1000, 100'000}}});
  for (const char* job : {"minmax", "min_by", "max_by"}) {
    add_cells<T>(all, job, type, {uniform, ascending, few}, {{100'000, {1}}, {10'000'000, {1}}});
  }
  if (!every_job) return;
  add_cells<T>(all, "top", type, {uniform}, {{100'000'000, {10, 1'000'000}}});
  const grid selective{{1000, {10}}, {100'000, {10, 1000}}, {1'000'000, {100, 10'000}}};
  add_cells<T>(all, "indices", type, some, selective);
  add_cells<T>(all, "zip", type, some, selective);
  add_cells<T>(all, "batches", type, some, {{100'000, {10, 1000}}, {1'000'000, {100, 10'000}}});
  add_cells<T>(all, "add", type, {uniform, ascending},
               {{10'000, {10, 100}}, {1'000'000, {10, 100, 1000, 10'000}}});
  add_cells<T>(all, "partial_sort", type, some,
               {{1000, {10, 100}}, {100'000, {10, 1000, 50'000}}, {1'000'000, {100, 10'000}}});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  using enum order;
  roster all;
  add_topn(all);
  add_one_read(all);
  add_standard_library(all);
#ifdef TOPN_BENCH_HIGHWAY
  add_highway(all);
#endif
#ifdef TOPN_BENCH_FAISS
  add_faiss(all);
#endif

  add_number_cells<float>(all, "float", true);
  add_number_cells<double>(all, "double", false);
  add_number_cells<std::int32_t>(all, "int32", false);
  add_number_cells<std::int64_t>(all, "int64", true);
  const std::vector<order> kinds{uniform, ascending, descending, noisy, few};
  const grid sizes{{1000, {10}}, {100'000, {10, 1000}}, {500'000, {100, 5000}}};
  add_cells<order_row>(all, "rows", "struct", kinds, sizes);
  add_cells<tuple_row>(all, "rows", "tuple", kinds, sizes);
  add_cells<std::string>(all, "rows", "string", kinds, sizes);
  add_cells<std::string>(all, "rows", "url", kinds, sizes);

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
