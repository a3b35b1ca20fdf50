#pragma once

#include <topn/core/config.hpp>

#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace topn {

/// The base of every error that the library throws.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An exact total does not fit its result type.
struct sum_overflow : error {
  using error::error;
};

/// States of unlike aggregations were merged, or a part is missing.
struct merge_error : error {
  using error::error;
};

/// Bytes are not an encoded state of this aggregation.
struct decode_error : error {
  using error::error;
};

namespace detail::inline TOPN_TARGET {

/// Throws `Error(arguments...)`, or prints it and aborts in a build without exceptions.
template <std::derived_from<error> Error = error, class... Arguments>
[[noreturn]] TOPN_COLD void fail(Arguments... arguments) {
#if TOPN_EXCEPTIONS
  throw Error(std::move(arguments)...);
#else
  std::fprintf(stderr, "topn: %s\n", Error(std::move(arguments)...).what());
  std::abort();
#endif
}

}  // namespace detail::inline TOPN_TARGET
}  // namespace topn
