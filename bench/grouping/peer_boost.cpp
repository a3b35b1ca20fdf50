#include "peer.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace {

template <class Key, class State>
using map = boost::unordered_flat_map<Key, State>;

const bool entered = bench::enter("boost", bench::run_by_hand<map>);

}  // namespace
