#pragma once

#include <cstddef>

/// The most bytes that operator new had out at once since `start`. For one thread only.
namespace bench::peak_memory {

void start();

/// Ends the count, which costs time, and gives it. Gives 0 if none was started.
std::size_t stop();

}  // namespace bench::peak_memory
