#pragma once

// One sample of every aggregation and combinator, for the golden states and the fuzzer. The rows,
// and each sample once it is here, must never change.

#include <topn/topn.hpp>

#include <chrono>
#include <limits>

namespace topn::test {

struct order {
  std::int32_t id;
  std::string user;
  double fee;
  std::optional<std::uint8_t> stars;

  [[nodiscard]] auto fields() const { return std::tie(id, user, fee, stars); }
};

inline std::vector<order> sample_orders() {
  return {{-7, "ash", 2.5, 4},  {2, "elm", 0x1p200, {}},
          {3, "ash", -0.0, 4},  {400, "a name of 21 letters.", 2.5, 1},
          {5, "", 0x1p-200, 5}, {6, "elm", 0.0, {}}};
}

struct any_negative {
  static bool start() { return false; }
  static void add(bool& seen, const order& row) { seen = seen || row.id < 0; }
  static void merge(bool& seen, bool later) { seen = seen || later; }
  static bool result(bool seen) { return seen; }
};

// Calls `f(name, aggregation)` for each sample.
template <class F>
void for_each_sample(const F& f) {
  constexpr auto id = &order::id;
  constexpr auto user = &order::user;
  constexpr auto fee = &order::fee;
  constexpr auto stars = &order::stars;
  const auto wait = [](const order& row) { return std::chrono::duration<std::int32_t>(row.id); };
  const auto is_even = [](const order& row) { return row.id % 2 == 0; };

  f("count", count());
  f("sums", all(sum(id), sum(stars), sum(fee), sum(wait)));
  f("means", all(mean(stars), mean(fee)));
  f("fold", fold(std::string(), std::plus<>(), user));
  f("extremes", all(minimum(user), maximum(stars), minmax(fee)));
  f("extreme_rows", all(min_by(fee), max_by(user)));
  f("top", top(2, fee));
  f("bottom", bottom(2, by(user, reversed(id))));
  f("top_fixed", transform(fee, all(top<3>(), bottom<2>())));
  f("with_ties", top(2, fee).with_ties());
  f("dense", bottom(2, stars).dense().ranked());
  f("distinct_keys", top(2, user).distinct_keys());
  f("frequent", all(frequent(2, user), frequent(2, stars, [](const order&) { return 0.5; })));
  f("group_by", group_by(by(user, stars), all(count(), minmax(id))).sorted());
  f("nested", group_by(fee, group_by(stars, transform(id, top(1)))));
  f("grouped_rows", group_by(stars, top(2, fee)));
  f("top_groups", all(top_groups(1, user, sum(id)), bottom_groups(2, stars, count())));
  f("adaptors", then(where(is_even, any_negative{}), std::logical_not<>()));
}

template <class Agg>
accumulator<order, Agg> filled(const Agg& agg) {
  auto acc = make_accumulator<order>(agg);
  for (const order& row : sample_orders()) acc.add(row);
  return acc;
}

}  // namespace topn::test
