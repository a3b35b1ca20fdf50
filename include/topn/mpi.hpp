#pragma once

// Reduces accumulators over an MPI communicator. An MPI_Op can't carry states of varying size, so
// encoded states travel up a binomial tree, which merges neighbouring ranks and so keeps their
// order.

#include <topn/core/threads.hpp>
#include <topn/wire/encode.hpp>

#include <mpi.h>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// A private copy of a communicator, so that no message of the caller's can be taken for ours.
class mpi_channel {
 public:
  explicit mpi_channel(MPI_Comm comm) {
    check(MPI_Comm_rank(comm, &rank_));
    check(MPI_Comm_size(comm, &size_));
    check(MPI_Comm_dup(comm, &comm_));
  }
  mpi_channel(const mpi_channel&) = delete;
  mpi_channel& operator=(const mpi_channel&) = delete;
  ~mpi_channel() { MPI_Comm_free(&comm_); }

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  void send(std::vector<std::byte> bytes, int to) const {
    transfer(bytes, [&](void* data, int count, MPI_Datatype type) {
      return MPI_Send(data, count, type, to, 0, comm_);
    });
  }

  [[nodiscard]] std::vector<std::byte> receive(int from) const {
    std::vector<std::byte> bytes;
    transfer(bytes, [&](void* data, int count, MPI_Datatype type) {
      return MPI_Recv(data, count, type, from, 0, comm_, MPI_STATUS_IGNORE);
    });
    return bytes;
  }

  void broadcast(std::vector<std::byte>& bytes, int root) const {
    transfer(bytes, [&](void* data, int count, MPI_Datatype type) {
      return MPI_Bcast(data, count, type, root, comm_);
    });
  }

  /// Runs `step` unless an earlier one failed. A failure waits for `agree`, as a rank that left at
  /// once would leave the others waiting for ever.
  template <class Step>
  void attempt(const Step& step) {
    if (!failure_) failure_ = catch_any(step);
  }

  /// Throws on every rank if a step failed on any.
  void agree() const {
    int culprit = failure_ ? rank_ : size_;
    check(MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, comm_));
    if (failure_) std::rethrow_exception(failure_);
    if (culprit == size_) return;
    fail<merge_error>("the reduction failed on rank " + std::to_string(culprit));
  }

 private:
  /// MPI counts are `int`, so bytes go in chunks: any size that dwarfs a message's latency will do.
  static constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(status, text, &length);
    fail(std::string("MPI: ") + text);
  }

  /// Passes the size and then the bytes through `call`, which sends or receives them.
  template <class Call>
  static void transfer(std::vector<std::byte>& bytes, const Call& call) {
    std::uint64_t size = bytes.size();
    check(call(&size, 1, MPI_UINT64_T));
    bytes.resize(static_cast<std::size_t>(size));
    for (std::size_t at = 0; at < bytes.size(); at += chunk_bytes) {
      const auto count = static_cast<int>((std::min)(chunk_bytes, bytes.size() - at));
      check(call(bytes.data() + at, count, MPI_BYTE));
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::exception_ptr failure_;
};

/// `acc` as bytes, or none if this rank has failed.
template <class Acc>
std::vector<std::byte> try_encode(mpi_channel& channel, const Acc& acc, std::string_view tag) {
  std::vector<std::byte> bytes;
  channel.attempt([&] { bytes = encode(acc, tag); });
  return bytes;
}

/// Merges what `try_encode` gave on another rank.
template <class Row, class Agg>
void try_merge(mpi_channel& channel, accumulator<Row, Agg>& acc,
               const std::vector<std::byte>& bytes, std::string_view tag) {
  if (bytes.empty()) return;
  channel.attempt([&] { acc.merge(decode<Row>(acc.aggregation(), bytes, tag)); });
}

/// Leaves the merged state of all ranks on rank 0, and an empty one elsewhere.
template <class Acc>
void merge_to_first_rank(mpi_channel& channel, Acc& acc, std::string_view tag) {
  for (int step = 1; step < channel.size(); step *= 2) {
    if ((channel.rank() & step) != 0) {
      channel.send(try_encode(channel, acc, tag), channel.rank() - step);
      return channel.attempt([&] { acc = acc.fresh(); });
    }
    if (channel.rank() + step < channel.size()) {
      try_merge(channel, acc, channel.receive(channel.rank() + step), tag);
    }
  }
}

}  // namespace detail::inline TOPN_TARGET

namespace mpi {

/// Merges every rank's `acc` in rank order, in O(log ranks) rounds. Rank `root` gets the merged
/// accumulator, and the others `nullopt`. Every rank must call it. If a rank fails, as with another
/// aggregation or `tag`, that error is thrown where it arose and `merge_error` on all other ranks.
template <class Row, class Agg>
TOPN_ENTRY [[nodiscard]] std::optional<accumulator<Row, Agg>> reduce(accumulator<Row, Agg> acc,
                                                                     MPI_Comm comm = MPI_COMM_WORLD,
                                                                     int root = 0,
                                                                     std::string_view tag = {}) {
  detail::mpi_channel channel(comm);
  if (root < 0 || root >= channel.size()) {
    detail::fail("the root is not a rank of the communicator: " + std::to_string(root));
  }
  detail::merge_to_first_rank(channel, acc, tag);
  if (root != 0 && channel.rank() == 0) channel.send(detail::try_encode(channel, acc, tag), root);
  if (root != 0 && channel.rank() == root) detail::try_merge(channel, acc, channel.receive(0), tag);
  channel.agree();
  if (channel.rank() != root) return std::nullopt;
  return acc;
}

/// The same, with the merged accumulator on every rank.
template <class Row, class Agg>
TOPN_ENTRY [[nodiscard]] accumulator<Row, Agg> all_reduce(accumulator<Row, Agg> acc,
                                                          MPI_Comm comm = MPI_COMM_WORLD,
                                                          std::string_view tag = {}) {
  detail::mpi_channel channel(comm);
  detail::merge_to_first_rank(channel, acc, tag);
  std::vector<std::byte> bytes;
  if (channel.rank() == 0) bytes = detail::try_encode(channel, acc, tag);
  channel.broadcast(bytes, 0);
  if (channel.rank() != 0) detail::try_merge(channel, acc, bytes, tag);
  channel.agree();
  return acc;
}

}  // namespace mpi
}  // namespace topn
