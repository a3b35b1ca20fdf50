// Building, encoding and decoding a million groups. Prints for each job its name, rows a group,
// bytes a group and the three times in milliseconds; then the size of an encoded top-k.

#include "../timing.hpp"

#include <topn/topn.hpp>

#include <cstdio>
#include <random>

namespace {

constexpr std::size_t groups = 1'000'000;

template <class Key>
using row = std::pair<Key, double>;

template <class Key, class MakeKey>
std::vector<row<Key>> make_rows(std::size_t per_group, MakeKey make_key) {
  std::mt19937_64 random(1);
  std::vector<row<Key>> rows;
  for (std::size_t group = 0; group < groups; ++group) {
    const Key key = make_key(random());
    for (std::size_t i = 0; i < per_group; ++i) {
      rows.emplace_back(key, static_cast<double>(random() % 100'000) / 100);
    }
  }
  std::ranges::shuffle(rows, random);
  return rows;
}

template <class Row, class Inner>
void measure(const std::string& name, const std::vector<Row>& rows, const Inner& inner) {
  const auto agg = topn::group_by(topn::element<0>, inner);
  const auto build = [&] {
    auto acc = topn::make_accumulator<Row>(agg);
    acc.add_range(rows);
    return acc;
  };
  const auto built = build();
  const std::vector<std::byte> bytes = topn::encode(built);
  std::size_t checks = 0;
  const auto seconds = bench::median_seconds(
      3, {[&] { checks += build().size(); }, [&] { checks += topn::encode(built).size(); },
          [&] { checks += topn::decode<Row>(agg, bytes).size(); }});
  if (checks != 3 * (2 * groups + bytes.size())) throw std::logic_error("the states differ");
  std::printf("%s\t%zu\t%g\t%g\t%g\t%g\n", name.c_str(), rows.size() / groups,
              static_cast<double>(bytes.size()) / groups, seconds[0] * 1e3, seconds[1] * 1e3,
              seconds[2] * 1e3);
}

template <class Key, class MakeKey>
void measure_jobs(const std::string& keys, MakeKey make_key) {
  constexpr auto value = topn::element<1>;
  for (const std::size_t per_group : {1U, 10U}) {
    const auto rows = make_rows<Key>(per_group, make_key);
    measure("count, " + keys, rows, topn::count());
    measure("sum, " + keys, rows, topn::sum(value));
    measure("minmax, " + keys, rows, topn::minmax(value));
    measure("top 3, " + keys, rows, topn::transform(value, topn::top(3)));
  }
}

}  // namespace

int main() {
  measure_jobs<std::uint64_t>("integer keys", [](std::uint64_t bits) { return bits; });
  measure_jobs<std::string>("text keys",
                            [](std::uint64_t bits) { return std::to_string(bits >> 16); });

  constexpr std::size_t k = 1000;
  auto best = topn::make_accumulator<row<std::uint64_t>>(topn::top(k, topn::element<1>));
  best.add_range(make_rows<std::uint64_t>(1, std::identity()));
  std::printf("%zu\t%zu\n", topn::encode(best).size(), k * sizeof(row<std::uint64_t>));
}
