#include "peer.hpp"

#include <unordered_map>

namespace {

template <class Key, class State>
using std_map = std::unordered_map<Key, State>;

const bool entered = bench::enter("std", bench::run_by_hand<std_map>);

}  // namespace
