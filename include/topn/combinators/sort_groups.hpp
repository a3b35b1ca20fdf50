#pragma once

#include <topn/select/best_rows.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Projects an entry of a grouped `State` to the key that orders it.
template <class State>
struct entry_key {
  decltype(auto) operator()(const auto& entry) const {
    // In a tuple, an empty optional ranks last and is not skipped.
    using Key = decltype(State::marked(entry.first));
    if constexpr (optional_like<Key>) {
      return std::tuple<Key>(State::marked(entry.first));
    } else {
      return State::marked(entry.first);
    }
  }
  static constexpr bool is_structural = true;
};

/// A stable sort of a result by key. It sorts positions, so that each group moves only once.
template <class State>
void sort_groups(std::vector<typename State::entry>& groups) {
  using Entry = typename State::entry;
  if (groups.size() < 2) return;
  local_shortlist<> order;
  list_best<Entry>(ranking<direction::least, entry_key<State>, std::less<>>{},
                   std::span<const Entry>(groups), {groups.size()}, order);
  std::vector<Entry> sorted;
  reserve_large(sorted, groups.size());
  for (const candidate& next : order) detail::append(sorted, std::move(groups[next.position]));
  groups.swap(sorted);
}

}  // namespace topn::detail::inline TOPN_TARGET
