#pragma once

// The inputs and jobs of the grouping comparison, and what a contender must offer.

#include <bit>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace bench {

struct pair_key {
  std::int32_t region;
  std::int32_t shop;
};

template <class Key>
struct row {
  Key key;
  double value;
};

template <>
struct row<pair_key> {
  row(pair_key key, double amount) : region(key.region), shop(key.shop), value(amount) {}
  std::int32_t region;
  std::int32_t shop;
  double value;
};

using table = std::variant<std::vector<row<std::int64_t>>, std::vector<row<std::string>>,
                           std::vector<row<pair_key>>>;

/// `keys` is sparse, dense, short, long or pair; `order` is uniform, zipf or clustered.
table make_table(const std::string& keys, const std::string& order, std::size_t groups,
                 std::size_t rows);

/// `several` is count, sum and minmax together; `top_groups` is the 10 keys with the most rows.
enum class job : std::uint8_t { count, sum, minmax, top, several, top_groups };

struct task {
  job kind;
  std::size_t k;
};

struct outcome {
  double seconds;
  /// The same for equal answers, in any order of groups. Sums, which peers round, are left out.
  std::uint64_t digest;
};

using contender = std::function<outcome(const table&, task)>;

/// Makes a contender known; called during static initialisation.
bool enter(const std::string& name, contender run);

/// Contenders call this between adding the rows and producing the result.
void state_is_built();

inline std::uint64_t digest(std::uint64_t count) { return count * count; }
inline std::uint64_t digest(double /*sum*/) { return 1; }
inline std::uint64_t digest_extremes(double least, double greatest) {
  return std::bit_cast<std::uint64_t>(least) + 3 * std::bit_cast<std::uint64_t>(greatest);
}
template <class Extremes>
  requires requires(Extremes extremes) { extremes->min; }
std::uint64_t digest(const Extremes& extremes) {
  return digest_extremes(extremes->min, extremes->max);
}
template <class Key>
std::uint64_t digest(const std::vector<row<Key>>& best) {
  std::uint64_t total = 0;
  for (const row<Key>& kept : best) total = 31 * total + std::bit_cast<std::uint64_t>(kept.value);
  return total;
}
template <class... Results>
std::uint64_t digest(const std::tuple<Results...>& results) {
  return std::apply([](const auto&... each) { return (digest(each) + ...); }, results);
}

/// Times `produce()`, which builds a state, gives the groups as a vector and frees the state.
template <class Produce>
outcome timed(const Produce& produce) {
  const auto start = std::chrono::steady_clock::now();
  const auto groups = produce();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::uint64_t total = groups.size();
  for (const auto& group : groups) total += digest(group.second);
  return {taken.count(), total};
}

}  // namespace bench
