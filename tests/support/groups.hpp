#pragma once

// The plain reference for grouping.

#include <map>
#include <utility>
#include <vector>

namespace topn::test {

// `reduce(rows of the group)` for each key, in order of first appearance.
template <class Row, class Key, class Reduce>
auto plain_groups(const std::vector<Row>& rows, const Key& key, const Reduce& reduce) {
  using K = decltype(key(rows[0]));
  std::map<K, std::vector<Row>> members;
  std::vector<K> order;
  for (const Row& row : rows) {
    std::vector<Row>& group = members[key(row)];
    if (group.empty()) order.push_back(key(row));
    group.push_back(row);
  }
  std::vector<std::pair<K, decltype(reduce(rows))>> groups;
  groups.reserve(order.size());
  for (const auto& k : order) groups.emplace_back(k, reduce(members[k]));
  return groups;
}

inline constexpr auto size_of = [](const auto& rows) { return rows.size(); };

}  // namespace topn::test
