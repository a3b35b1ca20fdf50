// Runs on every rank under mpirun; see .ci/engines.

#define DOCTEST_CONFIG_IMPLEMENT
#include <topn/aggregations/fold.hpp>
#include <topn/mpi.hpp>

#include <doctest/doctest.h>

namespace {

int rank = 0;
int ranks = 0;

// Concatenation shows any change in the order of the merges.
auto holding(const std::string& text) {
  auto acc = topn::make_accumulator<std::string>(topn::fold(std::string(), std::plus<>()));
  acc.add(text);
  return acc;
}

std::string share(int of, std::size_t size) {
  return std::string(size, static_cast<char>('a' + of));
}

std::string all_shares(std::size_t size) {
  std::string text;
  for (int i = 0; i < ranks; ++i) text += share(i, size);
  return text;
}

}  // namespace

TEST_CASE("any root gets the ranks' states in rank order") {
  for (int root = 0; root < ranks; ++root) {
    const auto total = topn::mpi::reduce(holding(share(rank, 1)), MPI_COMM_WORLD, root);
    CHECK(total.has_value() == (rank == root));
    if (total) CHECK(total->result() == all_shares(1));
  }
  CHECK_THROWS_AS((void)topn::mpi::reduce(holding(""), MPI_COMM_WORLD, ranks), topn::error);
}

TEST_CASE("all_reduce gives every rank a state of several chunks") {
  constexpr std::size_t size = 3'000'000;
  const bool is_whole =
      topn::mpi::all_reduce(holding(share(rank, size))).result() == all_shares(size);
  CHECK(is_whole);
}

TEST_CASE("one unlike rank makes all throw, and none wait") {
  for (int odd = 0; ranks > 1 && odd < ranks; ++odd) {
    const char* const tag = rank == odd ? "other" : "usual";
    CHECK_THROWS_AS((void)topn::mpi::reduce(holding("x"), MPI_COMM_WORLD, ranks - 1, tag),
                    topn::error);
    CHECK_THROWS_AS((void)topn::mpi::all_reduce(holding("x"), MPI_COMM_WORLD, tag), topn::error);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  return status;
}
