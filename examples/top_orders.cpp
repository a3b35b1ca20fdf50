// The highest fees among orders. Equal fees all count, the earlier line first.

#include "common/job.hpp"

namespace {

using topn::io::printer;

void top_orders(jobs::job& job) {
  const std::size_t n = job.number("-n");
  std::size_t rank = 0;
  if (job.has("--rows")) {
    using Order = std::tuple<double, std::string_view>;
    job.run<Order>({"fee", topn::io::whole_line}, topn::top(n, topn::element<0>),
                   [&](printer& out, const auto& orders) {
                     for (const auto& [fee, line] : orders) {
                       out.line(++rank, topn::io::rest_of_line{line});
                     }
                   });
  } else {
    job.run<double>({"fee"}, topn::top(n), [&](printer& out, const auto& fees) {
      for (const double fee : fees) out.line(++rank, fee);
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  return jobs::run_program(
      argc, argv,
      {.name = "top_orders",
       .summary =
           "The highest fees in lines such as \"10,3333,10,100\": order, user, fee, service.",
       .example = "top_orders -n 1 --rows orders.csv",
       .fields = {{"fee", 3}},
       .modes = {{top_orders}},
       .options = {{"-n N", "how many fees", jobs::affects::query, "3"},
                   {"--rows", "print each order's line instead of its fee"}}});
}
