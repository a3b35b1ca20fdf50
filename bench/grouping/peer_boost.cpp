#include "peer.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace {

template <class Key, class State>
using boost_map = boost::unordered_flat_map<Key, State>;

const bool entered = bench::enter("boost", bench::run_by_hand<boost_map>);

}  // namespace
