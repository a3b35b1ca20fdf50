#include "peers.hpp"

#include <deque>

namespace peers {
namespace {

/// The rows of a window that no later row beats, so that the best is at the front.
template <class Number, class Better>
class monotonic_queue {
 public:
  Number add(Number value, std::size_t position, std::size_t length) {
    while (!rows_.empty() && Better()(value, rows_.back().first)) rows_.pop_back();
    rows_.emplace_back(value, position);
    if (rows_.front().second + length <= position) rows_.pop_front();
    return rows_.front().first;
  }

 private:
  std::deque<std::pair<Number, std::size_t>> rows_;
};

}  // namespace

template <class Number>
double deque_ranges(std::span<const Number> rows, std::size_t length) {
  monotonic_queue<Number, std::less<>> least;
  monotonic_queue<Number, std::greater<>> greatest;
  double total = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    total += static_cast<double>(greatest.add(rows[i], i, length) - least.add(rows[i], i, length));
  }
  return total;
}

template double deque_ranges(std::span<const double>, std::size_t);
template double deque_ranges(std::span<const std::int32_t>, std::size_t);

}  // namespace peers
