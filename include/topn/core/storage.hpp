#pragma once

// Saving and loading a state. `out` and `in` are a `byte_writer` and a `byte_reader`; aggregations
// take them as `auto&`, so that a program that encodes nothing compiles none of the codec.
//
// `save` writes the same bytes for states that give the same results, whatever path built them.
// `load` distrusts its input: it checks each invariant with `in.require(condition, "cause")`, and
// reads each length with `in.read_count()`, which refuses more items than bytes remain.

#include <topn/core/aggregation.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Agg, class State>
void save(const Agg& agg, auto& out, const State& state) {
  if constexpr (requires { agg.save(out, state); }) {
    agg.save(out, state);
  } else {
    out.write(state);
  }
}

template <class Row, class Agg>
TOPN_INLINE state_t<Agg, Row> load(const Agg& agg, auto& in) {
  if constexpr (requires { agg.template load<Row>(in); }) {
    return agg.template load<Row>(in);
  } else if constexpr (requires { agg.load(in); }) {
    return agg.load(in);
  } else {
    return in.template read<state_t<Agg, Row>>();
  }
}

}  // namespace topn::detail::inline TOPN_TARGET
