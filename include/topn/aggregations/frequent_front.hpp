#pragma once

// A small table in front of the counters of `frequent`, with one place for each value of a cheap
// hash. It holds a copy of the heaviest key that belongs there, and counts that key's rows on
// behalf of its counter. Most rows of a skewed stream so take one multiplication and one look.

#include <topn/aggregations/frequent_rows.hpp>
#include <topn/table/key_form.hpp>

namespace topn::detail::inline TOPN_TARGET {

template <class Key, class Weight>
struct key_counter {
  using form = key_form<Key>;

  typename form::stored key;
  Weight count;

  /// Adds `weight` if `given` is its key, with no branch on that.
  TOPN_INLINE bool count_if(const form::probe& given, Weight weight, const text_arena& arena) {
    const bool is_equal = form::equal(key, given, arena);
    count += weight * is_equal;
    return is_equal;
  }
};

/// For where keys that collide only lose a short cut. Its high bits are the best.
template <class Key>
TOPN_INLINE std::uint64_t cheap_hash(const typename key_form<Key>::probe& key) {
  hasher state(0);
  key_form<Key>::absorb(state, key);
  return state.word() * golden_multiplier;
}

/// The shift that turns a hash into one of `places`, a power of two above 1.
inline unsigned shift_for(std::size_t places) noexcept {
  return static_cast<unsigned>(std::countl_zero(std::uint64_t{places - 1}));
}

/// Its keys are those of a `counter_table`, whose seed and arena they go on using.
template <class Key, class Weight>
class counter_front {
  using form = key_form<Key>;
  using probe = typename form::probe;
  using counter = key_counter<Key, Weight>;

 public:
  [[nodiscard]] bool is_active() const noexcept { return !places_.empty(); }

  /// Gives each of `count` places to the heaviest of the `counters` that belong there. Any other
  /// place repeats the first key, which will never be sought there.
  void fill(std::size_t count, std::span<const counter> counters, const text_arena& arena) {
    std::vector<Weight> heaviest(count);
    ids_.assign(count, 0);
    const unsigned shift = shift_for(count);
    for (group_id id = 0; id < counters.size(); ++id) {
      const std::size_t place = cheap_hash<Key>(form::recall(counters[id].key, arena)) >> shift;
      const bool is_heavier = heaviest[place] < counters[id].count;
      ids_[place] ^= (ids_[place] ^ id) & (0 - group_id{is_heavier});
      heaviest[place] = (std::max)(heaviest[place], counters[id].count);
    }
    places_.clear();
    places_.reserve(count);
    for (const group_id id : ids_) places_.push_back({counters[id].key, 0});
  }

  /// Counts the listed rows of a block whose keys it holds. Returns the others, listed in `rest`.
  template <class Rows, class ProbeAt, class WeightAt>
  TOPN_NOINLINE row_list count_rows(Rows rows, std::uint32_t* rest, ProbeAt probe_at,
                                    WeightAt weight_at, const text_arena& arena) {
    counter* const places = places_.data();
    const unsigned shift = shift_for(places_.size());
    return sift(rows, rest, [&](std::size_t /*i*/, std::size_t row) TOPN_INLINE_LAMBDA {
      const probe key = probe_at(row);
      return places[cheap_hash<Key>(key) >> shift].count_if(key, weight_at(row), arena);
    });
  }

  /// Calls `f(id, weight)` with all that it has counted.
  void for_each_count(auto f) const {
    for (std::size_t place = 0; place < places_.size(); ++place) {
      f(ids_[place], places_[place].count);
    }
  }

  void clear() noexcept { places_.clear(); }

 private:
  large_vector<counter> places_;
  large_vector<group_id> ids_;
};

}  // namespace topn::detail::inline TOPN_TARGET
