#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {
namespace {

/// Each row's group. Zipf's exponent is 1; clustered rows come in runs of 1 to 200.
std::vector<std::uint32_t> draw_groups(const std::string& order, std::size_t groups,
                                       std::size_t rows, std::mt19937_64& random) {
  std::vector<std::uint32_t> labels(groups);
  for (std::size_t i = 0; i < groups; ++i) labels[i] = static_cast<std::uint32_t>(i);
  std::shuffle(labels.begin(), labels.end(), random);
  const bool zipf = order == "zipf";
  const std::size_t longest =
      order == "clustered" ? std::min<std::size_t>(200, 2 * rows / groups) : 1;
  std::uniform_real_distribution<double> exponent(0, std::log(static_cast<double>(groups + 1)));
  std::vector<std::uint32_t> drawn;
  drawn.reserve(rows);
  while (drawn.size() < rows) {
    const std::size_t rank =
        zipf ? static_cast<std::size_t>(std::exp(exponent(random))) - 1 : random();
    const std::size_t run = std::min(1 + random() % longest, rows - drawn.size());
    drawn.insert(drawn.end(), run, labels[rank % groups]);
  }
  return drawn;
}

/// A one-to-one scrambling.
std::uint64_t scatter(std::uint64_t group) {
  const std::uint64_t mixed = (group + 1) * 0xD6E8'FEB8'6659'FD93;
  return (mixed ^ mixed >> 32) * 0xD6E8'FEB8'6659'FD93;
}

/// 5 to 12 letters.
std::string word(std::uint32_t group) {
  std::string letters(5 + scatter(group) % 61 % 8, ' ');
  std::uint64_t digits = group;
  for (std::size_t i = 0; i < letters.size(); ++i, digits /= 26) {
    if (i == 5) digits = scatter(group);
    letters[i] = static_cast<char>('a' + digits % 26);
  }
  return letters;
}

}  // namespace

table make_table(const std::string& keys, const std::string& order, std::size_t groups,
                 std::size_t rows) {
  std::mt19937_64 random(groups);
  const std::vector<std::uint32_t> drawn = draw_groups(order, groups, rows, random);
  const auto fill = [&](const auto& key_of) {
    std::uniform_real_distribution<double> value(-100, 1000);
    std::vector<row<decltype(key_of(0U))>> made;
    made.reserve(rows);
    for (const std::uint32_t group : drawn) made.push_back({key_of(group), value(random)});
    return table(std::move(made));
  };
  if (keys == "dense") return fill([](std::uint32_t g) { return std::int64_t{g} + 1000; });
  if (keys == "short") return fill(word);
  if (keys == "long") {
    return fill([](std::uint32_t g) { return "https://example.org/catalogue/" + word(g); });
  }
  if (keys == "pair") {
    return fill([](std::uint32_t g) {
      return pair_key{static_cast<std::int32_t>(g % 7), static_cast<std::int32_t>(g / 7 * 13)};
    });
  }
  return fill([](std::uint32_t g) { return static_cast<std::int64_t>(scatter(g)); });
}

}  // namespace bench
