#pragma once

// Windows as one would write them on the standard library. Each takes rows with `add`, which is
// given a stamp that never decreases, and lets go of all up to some stamp with `expire`.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

namespace by_hand {

/// A deque of values beside a `Tally` that they enter and leave.
template <class Value, class Tally>
class tallied : public Tally {
 public:
  void add(const Value& value, std::int64_t stamp) {
    values_.emplace_back(value, stamp);
    this->enter(value);
  }
  void expire(std::int64_t last) {
    for (; !values_.empty() && values_.front().second <= last; values_.pop_front()) {
      this->leave(values_.front().first);
    }
  }

 private:
  std::deque<std::pair<Value, std::int64_t>> values_;
};

/// A floating total rounds at every step, and so drifts.
template <class Number>
struct totals {
  Number sum = 0;
  std::uint64_t count = 0;

  void enter(Number value) {
    sum += value;
    ++count;
  }
  void leave(Number value) {
    sum -= value;
    --count;
  }
};

struct ordered {
  std::multiset<double, std::greater<>> values;

  void enter(double value) { values.insert(value); }
  void leave(double value) { values.erase(values.find(value)); }
  [[nodiscard]] std::vector<double> top(std::size_t k) const {
    std::vector<double> best(std::min(k, values.size()));
    std::copy_n(values.begin(), best.size(), best.begin());
    return best;
  }
};

/// Its groups come in no particular order.
template <class Key>
struct grouped {
  std::unordered_map<Key, totals<std::int64_t>> groups;

  void enter(const std::pair<Key, int>& row) { groups[row.first].enter(row.second); }
  void leave(const std::pair<Key, int>& row) {
    const auto group = groups.find(row.first);
    group->second.leave(row.second);
    if (group->second.count == 0) groups.erase(group);
  }
  template <class Result>
  [[nodiscard]] auto list(Result totals<std::int64_t>::* result) const {
    std::vector<std::pair<Key, Result>> all;
    all.reserve(groups.size());
    for (const auto& [key, group] : groups) all.emplace_back(key, group.*result);
    return all;
  }
};

/// A monotonic queue: the values that no later one beats, so that the best is at the front.
template <class Number, class Better>
class extreme {
 public:
  void add(Number value, std::int64_t stamp) {
    while (!values_.empty() && Better()(value, values_.back().first)) values_.pop_back();
    values_.emplace_back(value, stamp);
  }
  void expire(std::int64_t last) {
    while (values_.front().second <= last) values_.pop_front();
  }
  [[nodiscard]] Number best() const { return values_.front().first; }

 private:
  std::deque<std::pair<Number, std::int64_t>> values_;
};

}  // namespace by_hand
