// The limit: reading each byte once, in vectors, and doing next to nothing with it.

#include "contender.hpp"

#include <cstring>

namespace bench {
namespace {

template <class T>
double read(std::span<T> rows, std::size_t /*k*/) {
  using words [[gnu::vector_size(32)]] = std::uint64_t;
  words seen[4] = {};
  const std::span<const std::byte> bytes = std::as_bytes(rows);
  for (std::size_t at = 0; at + sizeof seen <= bytes.size(); at += sizeof seen) {
    for (std::size_t i = 0; i < std::size(seen); ++i) {
      words loaded;
      std::memcpy(&loaded, &bytes[at + i * sizeof loaded], sizeof loaded);
      seen[i] ^= loaded;
    }
  }
  const words all = seen[0] ^ seen[1] ^ seen[2] ^ seen[3];
  return static_cast<double>(all[0] ^ all[1] ^ all[2] ^ all[3]);
}

}  // namespace

void add_one_read(roster& all) {
  for_each_number_type(
      [&]<class T>(T) { all.add<T>({{"top", "minmax", "min_by", "max_by"}, "read", read<T>}); });
}

}  // namespace bench
