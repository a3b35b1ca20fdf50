#pragma once

// What the benchmark runs: ways to do a job on rows of some type.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace bench {

struct order_row {
  std::int64_t id;
  std::int64_t user;
  double fee;
  std::int64_t time;
};

using tuple_row = std::tuple<std::int32_t, double>;

/// Rows per call where the input arrives in batches.
inline constexpr std::size_t batch_rows = 4096;

/// A number that depends on the row's key alone.
inline double digest(const order_row& row) { return row.fee; }
inline double digest(const tuple_row& row) { return std::get<0>(row) + std::get<1>(row); }
inline double digest(const std::string& row) {
  return static_cast<double>(std::hash<std::string>()(row) % 1'000'003);
}
template <class T>
  requires std::is_arithmetic_v<T>
double digest(T number) {
  return static_cast<double>(number);
}

/// A digest of the first, middle and last of k results, on which all contenders must agree.
template <class At>
double digest_of(std::size_t k, const At& at) {
  return digest(at(0)) + 2 * digest(at(k / 2)) + 4 * digest(at(k - 1));
}

template <class Rows>
double digest_of(const Rows& best) {
  return digest_of(best.size(), [&](std::size_t i) -> const auto& { return best[i]; });
}

template <class Row>
struct contender {
  /// The jobs that it takes part in.
  std::vector<std::string_view> jobs;
  std::string name;
  /// Finds the k greatest rows, sorted. Only in the job "partial_sort" may it reorder the input.
  double (*run)(std::span<Row> rows, std::size_t k);
};

class roster {
 public:
  template <class Row>
  void add(contender<Row> entry) {
    std::get<list<Row>>(lists_).push_back(std::move(entry));
  }

  template <class Row>
  [[nodiscard]] const std::vector<contender<Row>>& of() const {
    return std::get<list<Row>>(lists_);
  }

 private:
  template <class Row>
  using list = std::vector<contender<Row>>;

  std::tuple<list<float>, list<double>, list<std::int32_t>, list<std::int64_t>, list<order_row>,
             list<tuple_row>, list<std::string>>
      lists_;
};

/// Calls `f` with a value of each numeric type that is measured.
template <class F>
void for_each_number_type(const F& f) {
  std::apply([&](auto... zero) { (f(zero), ...); },
             std::tuple<float, double, std::int32_t, std::int64_t>());
}

/// The ids 0, 1, 2 and so on, as a column.
std::span<const std::int64_t> ids(std::size_t count);

/// Room for a copy of the input. It is kept between calls, so no peer pays for fresh pages.
template <class T>
std::span<T> scratch(std::size_t count) {
  static std::vector<T> room;
  if (room.size() < count) room.resize(count);
  return {room.data(), count};
}

void add_topn(roster& all);
void add_standard_library(roster& all);
void add_one_read(roster& all);
void add_highway(roster& all);
void add_faiss(roster& all);

}  // namespace bench
