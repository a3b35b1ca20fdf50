#pragma once

// The peers of `frequent` and `make_window`, which are built with their own flags.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace peers {

/// What a sketch says of its heaviest keys.
template <class Key>
struct estimate {
  Key key;
  std::uint64_t lower;
  std::uint64_t upper;
};

/// Runs a batch-purging Misra-Gries sketch with a table of `slots` over `keys`, calls `when_full()`
/// while it is still alive, and returns its `listed` heaviest keys.
template <class Key>
std::vector<estimate<Key>> purging_sketch(std::span<const Key> keys, std::size_t slots,
                                          std::size_t listed,
                                          const std::function<void()>& when_full);

/// The sum over all rows of max - min of the latest `length`, by two monotonic queues.
template <class Number>
double deque_ranges(std::span<const Number> rows, std::size_t length);

}  // namespace peers
