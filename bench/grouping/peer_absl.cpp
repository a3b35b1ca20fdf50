#include "peer.hpp"

#include <absl/container/flat_hash_map.h>

namespace {

template <class Key, class State>
using absl_map = absl::flat_hash_map<Key, State>;

const bool entered = bench::enter("absl", bench::run_by_hand<absl_map>);

}  // namespace
