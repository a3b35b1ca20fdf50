// The One Billion Row Challenge: the lowest, mean and highest temperature of each station.

#include "common/job.hpp"

#include <cmath>

namespace {

struct Measurement {
  std::string_view station;
  double temperature;
};

// To one decimal, with halves going up. The nudge is for a half that binary puts just too low.
std::string to_tenths(double value) {
  const std::string text = topn::io::to_text(std::floor(value * 10 + 0.5 + 1e-11) / 10);
  return std::isfinite(value) && text.find('.') == std::string::npos ? text + ".0" : text;
}

void station_stats(jobs::job& job) {
  const auto stats =
      topn::all(topn::minmax(&Measurement::temperature), topn::mean(&Measurement::temperature));
  const auto print = [](topn::io::printer& out, const auto& stations) {
    const char* comma = "";
    out.write('{');
    for (const auto& [station, result] : stations) {
      const auto& [extremes, mean] = result;
      out.write(std::exchange(comma, ", "), station, '=', to_tenths(extremes->min), '/',
                to_tenths(*mean), '/', to_tenths(extremes->max));
    }
    out.line('}');
  };
  job.run<Measurement>({"station", "temperature"},
                       topn::group_by(&Measurement::station, stats).sorted(), print);
}

}  // namespace

int main(int argc, char** argv) {
  return jobs::run_program(
      argc, argv,
      {.name = "station_stats",
       .summary = "min/mean/max for each station, in lines such as \"Hamburg;12.0\".",
       .example = "station_stats stations.txt",
       .fields = {{"station", 1}, {"temperature", 2}},
       .modes = {{station_stats}}});
}
