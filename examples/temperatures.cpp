// The extremes and the highest readings of a series of temperatures, overall or for each day.

#include "common/job.hpp"

namespace {

using topn::element;
using topn::io::date;
using topn::io::printer;

struct Reading {
  date day;
  double temperature;
};

// With the time as written. A state keeps a tuple's string_view as a std::string.
using TimedReading = std::tuple<date, std::string_view, double>;

void minmax(jobs::job& job) {
  job.run<Reading>({"time", "temperature"}, topn::minmax(&Reading::temperature),
                   [](printer& out, const auto& extremes) {
                     if (!extremes) return;
                     out.line("min", extremes->min);
                     out.line("max", extremes->max);
                   });
}

void daily_minmax(jobs::job& job) {
  const auto per_day = topn::group_by(&Reading::day, topn::minmax(&Reading::temperature)).sorted();
  job.run<Reading>({"time", "temperature"}, per_day, [](printer& out, const auto& days) {
    for (const auto& [day, extremes] : days) {
      out.write(day).tab().write(extremes->max, ':', extremes->min).line();
    }
  });
}

void print_ranks(printer& out, const auto& readings, const auto&... leading_fields) {
  std::size_t rank = 0;
  for (const auto& [day, time, temperature] : readings) {
    out.line(leading_fields..., ++rank, time, temperature);
  }
}

void top(jobs::job& job) {
  job.run<TimedReading>({"time", "time", "temperature"}, topn::top(job.number("-n"), element<2>),
                        [](printer& out, const auto& warmest) { print_ranks(out, warmest); });
}

void daily_top(jobs::job& job) {
  const auto per_day = topn::group_by(element<0>, topn::top(job.number("-n"), element<2>)).sorted();
  job.run<TimedReading>({"time", "time", "temperature"}, per_day,
                        [](printer& out, const auto& days) {
                          for (const auto& [day, warmest] : days) print_ranks(out, warmest, day);
                        });
}

}  // namespace

int main(int argc, char** argv) {
  return jobs::run_program(
      argc, argv,
      {.name = "temperatures",
       .summary = "Extremes of lines such as \"2020040112 1\": a time (yyyymmddhh or ISO 8601) and "
                  "a reading.",
       .example = "temperatures daily-top -n 2 temperatures.txt",
       .fields = {{"time", 1}, {"temperature", 2}},
       .modes = {{minmax, "minmax", "the lowest and highest reading"},
                 {daily_minmax, "daily-minmax", "max:min for each day"},
                 {top, "top", "the N highest readings, with rank and time"},
                 {daily_top, "daily-top", "the same for each day"}},
       .options = {{"-n N", "how many readings", jobs::affects::query, "10"}}});
}
