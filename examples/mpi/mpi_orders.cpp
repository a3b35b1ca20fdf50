// Each rank aggregates its own share of a million simulated orders, and rank 0 prints the answer:
// for each service, the number of orders, their total fee and the ids of the three dearest. The
// output is the same for any number of ranks, ties and floating sums included.
//
//   mpirun -n 4 mpi_orders

#include <topn/mpi.hpp>
#include <topn/topn.hpp>

#include <cinttypes>
#include <cstdio>

namespace {

struct order {
  std::int64_t id;
  std::int32_t service;
  double fee;
};

constexpr std::int64_t orders = 1'000'000;

order simulate(std::int64_t id) {
  return {id, static_cast<std::int32_t>(id % 3), static_cast<double>(id * 7919 % 10007) / 100};
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  auto share = topn::make_accumulator<order>(
      topn::group_by(&order::service,
                     topn::all(topn::count(), topn::sum(&order::fee), topn::top(3, &order::fee))));
  for (std::int64_t id = orders * rank / ranks; id < orders * (rank + 1) / ranks; ++id) {
    share.add(simulate(id));
  }

  if (const auto total = topn::mpi::reduce(std::move(share), MPI_COMM_WORLD)) {
    for (const auto& [service, stats] : total->result()) {
      const auto& [count, fees, dearest] = stats;
      std::printf("%" PRId32 "\t%" PRIu64 "\t%.17g", service, count, fees);
      for (const order& row : dearest) std::printf("\t%" PRId64, row.id);
      std::printf("\n");
    }
  }
  MPI_Finalize();
}
