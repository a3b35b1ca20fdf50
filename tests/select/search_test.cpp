#include <support/selection.hpp>
#include <topn/select/indices.hpp>

#include <sstream>
#include <string>

using namespace topn;
using namespace topn::test;

namespace {

using indices = std::vector<std::size_t>;

template <class T>
indices reference(const std::vector<T>& values, bool greatest) {
  return sorted_positions(values.size(), [&](std::size_t a, std::size_t b) {
    return number_before(values[a], values[b], greatest);
  });
}

// Counts its calls, and is unknown to the library, which therefore has to make them.
struct counting_less {
  std::size_t* calls;
  bool operator()(int a, int b) const {
    ++*calls;
    return a < b;
  }
};

}  // namespace

TEST_CASE_TEMPLATE("numbers of each width are selected as a stable sort would", T, float, double,
                   std::int8_t, std::uint16_t, std::int32_t, std::uint64_t) {
  rng random(sizeof(T));
  for (const order kind : all_orders) {
    for (const std::size_t most : {70U, 300U, 3000U, 20'000U}) {
      const auto values = numbers<T>(kind, most / 2 + random.below(most / 2), random);
      // One direction for each type keeps the instantiations few.
      constexpr bool greatest = sizeof(T) % 4 != 0 || std::is_same_v<T, float>;
      const indices sorted = reference(values, greatest);
      for (const std::size_t range : {1U, 4U, 20U, 200U, 20'000U}) {
        const std::size_t k = 1 + random.below(std::min(range, most));
        INFO("order ", static_cast<int>(kind), ", n ", values.size(), ", k ", k);
        for_each_isa([&] {
          if constexpr (greatest) {
            CHECK(top_indices(values, k) == first(k, sorted));
          } else {
            CHECK(bottom_indices(values, k) == first(k, sorted));
          }
        });
      }
    }
  }
}

TEST_CASE("an array that is read in several streams keeps its order") {
  rng random(5);
  for (const order kind : {order::random, order::sawtooth, order::noisy}) {
    const auto values =
        numbers<std::uint64_t>(kind, detail::streamed_bytes / 8 + random.below(9000), random);
    const indices sorted = reference(values, false);
    for (const std::size_t k : {1U, 9U, 3000U, 200'000U}) {
      CHECK(bottom_indices(values, k) == first(k, sorted));
    }
  }
}

TEST_CASE("a gate passes all that clears its bar, and is sure of nothing else") {
  const auto check = []<class T, detail::direction Best>(rng random) {
    for (int trial = 0; trial < 3000; ++trial) {
      const T bar = special_value<T>(random), value = special_value<T>(random);
      const bool inclusive = trial % 2 == 0, greatest = Best == detail::direction::greatest;
      const bool clears =
          inclusive ? !number_before(bar, value, greatest) : number_before(value, bar, greatest);
      const detail::gate entry = detail::gate_above<Best, T>(detail::ordinal<Best>(bar), inclusive);
      CHECK((detail::lead<Best, T, true>{value}.passes(entry) == entry.passes(value)));
      CHECK(
          (clears ? entry.passes(value) : !entry.passes(value) || !detail::is_sure(entry, value)));
    }
  };
  const auto check_both = [&]<class... T>(T...) {
    (check.template operator()<T, detail::direction::greatest>(rng(1)), ...);
    (check.template operator()<T, detail::direction::least>(rng(2)), ...);
  };
  check_both(0.0F, 0.0, std::int8_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{});
}

TEST_CASE("input that only looks sorted changes no answer") {
  rng random(7);
  for (const order kind : {order::ascending, order::descending, order::equal}) {
    for (int trial = 0; trial < 60; ++trial) {
      auto values = numbers<float>(kind, 32 + random.below(trial % 4 == 0 ? 5000 : 900), random);
      // A few rows, or a long run of them, take another row's value.
      const auto start = values.begin() + static_cast<std::ptrdiff_t>(random.below(values.size()));
      const auto length = static_cast<std::ptrdiff_t>(1 + random.below(trial % 2 == 0 ? 3 : 300));
      const float value = values[trial % 3 == 0 ? values.size() - 5 : random.below(values.size())];
      std::fill_n(start, std::min(length, values.end() - start), value + float(trial % 5 == 0));
      const std::size_t k = 2 + random.below(30);
      const indices expected = first(k, reference(values, true));
      CHECK(top_indices(values, k) == expected);
      CHECK(top_indices(values, k, [](float number) { return number; }) == expected);
    }
  }
}

TEST_CASE("a short array of any length, with many ties, is selected as a stable sort would") {
  rng random(8);
  for (std::size_t size = 1; size <= 70; ++size) {
    for (const order kind : {order::few, order::sparse, order::special, order::noisy}) {
      const auto values = numbers<double>(kind, size, random);
      const std::size_t k = 1 + random.below(16);
      for_each_isa([&] { CHECK(top_indices(values, k) == first(k, reference(values, true))); });
    }
  }
}

TEST_CASE_TEMPLATE("numbers that differ only in their last bits are told apart", T, float, double,
                   std::int32_t) {
  rng random(9);
  for (std::size_t size = 8; size <= 1100; size += 1 + random.below(size / 4)) {
    auto values = numbers<T>(order::random, size, random);
    // All but a few crowd about one value, in a range that those few make wide.
    const auto centre = std::bit_cast<detail::bits_t<T>>(T{1000});
    for (T& value : std::span(values).subspan(random.below(size / 2))) {
      value = std::bit_cast<T>(static_cast<detail::bits_t<T>>(centre + random.below(size)));
    }
    values[random.below(size)] = std::numeric_limits<T>::lowest();
    const indices sorted = reference(values, true);
    for (const std::size_t k : {size / 5 + 1, size / 2, size + 1}) {
      INFO("n ", size, ", k ", k);
      CHECK(top_indices(values, k) == first(k, sorted));
    }
  }
}

TEST_CASE("in sorted input with runs of ties, the earlier row comes first") {
  for (const int step : {1, -1}) {
    std::vector<float> values;
    std::vector<std::pair<float, int>> pairs;
    for (int i = 0; i < 120; ++i) {
      const int run = i / 4 * step;
      values.push_back(static_cast<float>(run));
      pairs.emplace_back(values.back(), i / 2 * step);
    }
    const indices sorted_pairs =
        sorted_positions(pairs.size(), [&](auto a, auto b) { return pairs[b] < pairs[a]; });
    for (const std::size_t k : {2U, 4U, 7U, 8U, 119U}) {
      CHECK(top_indices(values, k) == first(k, reference(values, true)));
      CHECK(top_indices(pairs, k) == first(k, sorted_pairs));
    }
  }
}

TEST_CASE("the winner of a tie does not depend on k") {
  const std::vector<float> values{6, 9, 2, 9, 9};
  CHECK(top_indices(values, 1) == indices{1});
  CHECK(top_indices(values, 2) == indices{1, 3});
  CHECK(top_indices(values, 3) == indices{1, 3, 4});
  CHECK(top_indices(values, 0).empty());
  CHECK(top_indices(std::vector<float>(), 2).empty());
  CHECK(bottom_indices(values, 2, reversed()) == indices{1, 3});
}

TEST_CASE("a sample that is too good or too poor changes no answer") {
  constexpr std::size_t size = 100'000, k = 2000;
  const detail::sample_plan plan = detail::plan_sample(size, k, sizeof(float), false);
  REQUIRE(plan.rank < k);
  for (const float shift : {1e6F, -1e6F}) {
    std::vector<float> values(size);
    std::iota(values.begin(), values.end(), 0.0F);
    // Too few good rows, one to a group, or nothing but poor ones, lie just where the sample looks.
    const std::size_t runs = shift > 0 ? plan.groups / detail::run_length : plan.runs;
    for (std::size_t run = 0; run < runs; ++run) {
      for (std::size_t i = 0; i < detail::run_length; ++i) values[plan.start_of(run) + i] += shift;
    }
    detail::local_shortlist<> list;
    detail::number_scanner<detail::direction::greatest, float> scanner({values.data()}, size);
    const std::uint64_t bar = scanner.estimate(list, k, false).at.rank;
    const auto above = static_cast<std::size_t>(std::ranges::count_if(values, [&](float value) {
      return detail::ordinal<detail::direction::greatest>(value) >= bar;
    }));
    REQUIRE((shift > 0 ? above < k : above > 10 * k));
    CHECK(top_indices(values, k) == first(k, reference(values, true)));
  }
}

TEST_CASE("keys inside rows are selected as a stable sort would, whatever their leads tell") {
  using row = std::pair<float, int>;
  const auto unless_third = [](const row& next) {
    return next.second % 3 != 0 ? std::optional(next.first) : std::nullopt;
  };
  rng random(6);
  for (const order kind : all_orders) {
    for (const std::size_t most : {200U, 2000U, 20'000U}) {
      std::vector<row> rows;
      for (const float lead : numbers<float>(kind, most / 2 + random.below(most / 2), random)) {
        rows.emplace_back(lead, static_cast<int>(random.below(50)));
      }
      indices by_lead = sorted_positions(rows.size(), [&](auto a, auto b) {
        return greater_number(rows[a].first, rows[b].first);
      });
      std::erase_if(by_lead, [&](std::size_t i) { return !unless_third(rows[i]); });
      const indices by_both = sorted_positions(rows.size(), [&](auto a, auto b) {
        return greater_number(rows[a].first, rows[b].first) ||
               (!greater_number(rows[b].first, rows[a].first) && rows[a].second > rows[b].second);
      });
      for (const std::size_t k : {1 + random.below(16), 1 + random.below(most / 4)}) {
        INFO("order ", static_cast<int>(kind), ", n ", rows.size(), ", k ", k);
        for_each_isa([&] {
          CHECK(top_indices(rows, k, unless_third) == first(k, by_lead));
          CHECK(top_indices(rows, k) == first(k, by_both));
        });
      }
    }
  }
}

TEST_CASE("text is ordered by its bytes, however long the common prefix") {
  rng random(3);
  for (const std::size_t prefix : {0U, 5U, 8U, 29U, 94U, 200U}) {
    std::vector<std::string> words(prefix == 29 ? 5000 : 700, std::string(prefix, 'p'));
    for (std::string& word : words) {
      for (std::size_t left = random.below(12); left != 0; --left) {
        word += "\0a\xFF"[random.below(3)];
      }
    }
    // A few words leave the prefix, on either side of it, where no guess at it is likely to look.
    for (std::size_t i = 1; i < 60 && prefix != 0; i += 2) {
      words[i][random.below(prefix)] = random.below(2) == 0 ? 'a' : 'z';
      if (i % 3 == 0) words[i].resize(random.below(prefix));
    }
    const indices sorted =
        sorted_positions(words.size(), [&](auto a, auto b) { return words[a] < words[b]; });
    for (const std::size_t k : {3U, 60U, 700U}) CHECK(bottom_indices(words, k) == first(k, sorted));
  }
}

TEST_CASE("no order of input takes many comparisons") {
  constexpr std::size_t size = 20'000;
  rng random(4);
  std::vector<std::vector<int>> inputs;
  for (const order kind : all_orders) inputs.push_back(numbers<int>(kind, size, random));
  // Good rows at a fixed step mislead a sample that has the same step.
  for (const std::size_t step : {5U, 9U, 17U, 33U, 65U}) {
    for (const int sign : {1, -1}) {
      auto& values = inputs.emplace_back(numbers<int>(order::ascending, size, random));
      for (std::size_t i = 0; i < size; i += step) values[i] += sign * 1'000'000;
    }
  }
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const indices sorted = reference(inputs[input], true);
    for (const std::size_t k : {10U, 200U, 10'000U}) {
      std::size_t calls = 0;
      CHECK(top_indices(inputs[input], k, {}, counting_less{&calls}) == first(k, sorted));
      INFO("input ", input, ", k ", k);
      const bool is_ordinary = input < std::size(all_orders) && k <= size / 100;
      CHECK(calls < (is_ordinary ? 2 : 16) * size);
    }
  }
}

TEST_CASE("an adversary that makes up the order as it is asked can't force quadratic time") {
  // A row has no value until it is compared with another that has none, and ranks above all that
  // have.
  constexpr std::size_t size = 20'000, unset = SIZE_MAX;
  for (const std::size_t k : {10U, 200U, 10'000U}) {
    std::vector<std::size_t> rows(size), values(size, unset);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    std::size_t calls = 0, next_value = 0, suspect = 0;
    (void)top_indices(rows, k, {}, [&](std::size_t a, std::size_t b) {
      ++calls;
      if (values[a] == unset && values[b] == unset) values[a == suspect ? a : b] = next_value++;
      suspect = values[a] == unset ? a : values[b] == unset ? b : suspect;
      return values[a] < values[b];
    });
    CHECK(calls < 20 * size);
  }
}

TEST_CASE("indices count every row of a range that can be read only once") {
  std::istringstream text("4 0 9 0 7 9");
  const auto unless_zero = [](int value) {
    return value != 0 ? std::optional(value) : std::nullopt;
  };
  CHECK(bottom_indices(std::views::istream<int>(text), 3, unless_zero) == indices{0, 4, 2});

  rng random(8);
  for (const order kind : all_orders) {
    const auto values = numbers<int>(kind, 900, random);
    indices sorted = reference(values, false);
    std::erase_if(sorted, [&](std::size_t i) { return values[i] == 0; });
    std::string line;
    for (const int value : values) line += std::to_string(value) + ' ';
    for (const std::size_t k : {1U, 20U, 200U, 2000U}) {
      std::istringstream many(line);
      CHECK(bottom_indices(std::views::istream<int>(many), k, unless_zero) == first(k, sorted));
    }
  }
}
