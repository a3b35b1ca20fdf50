// Runs every kind of aggregation over awkward numbers and prints a digest of the results' bits. It
// needs no test framework, so that it builds under any flags; every build must print tour.txt.

#ifdef _WIN32
#include <windows.h>
#endif

#include <topn/io.hpp>
#include <topn/topn.hpp>

#include <cinttypes>
#include <cstdio>

namespace {

void show(const char* name, const auto& result) {
  topn::byte_writer out;
  out.write(result);
  std::uint64_t digest = 0;
  for (const std::byte byte : out.bytes()) digest = digest * 1'000'003 + std::uint64_t(byte);
  std::printf("%s %016" PRIx64 "\n", name, digest);
}

// Made from bits, because -ffast-math has no NaN, no -0.0 and no subnormals to offer.
template <class T, class Bits>
std::vector<T> awkward(std::size_t count, Bits keep, Bits set) {
  std::vector<T> values(count);
  std::uint64_t state = 1;
  for (T& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const auto bits =
        static_cast<Bits>((static_cast<Bits>(state >> (64 - 8 * sizeof(T))) & keep) | set);
    std::memcpy(&value, &bits, sizeof value);
  }
  return values;
}

template <class T>
void tour(const std::vector<T>& values) {
  using namespace topn;
  const auto stats = all(top(5), bottom(40), top(3).dense(), minmax(), max_by(), sum(), mean());
  show("serial", aggregate(values, stats));
  show("threads", detail::aggregate_on(3, values, stats));
  show("indices", top_indices(values, 7));
  auto one_by_one = make_accumulator<T>(group_by({}, count()).sorted());
  auto window = make_window<T>(50, all(minimum(), sum()));
  auto single = make_accumulator<T>(stats);
  for (const T& value : std::span(values).first(200)) single.add(value);
  show("single", single.result());
  show("grouped", aggregate(values, group_by({}, all(sum(), minmax(), max_by()))));
  for (const T& value : values) {
    one_by_one.add(value);
    window.add(value);
  }
  show("groups", decode<T>(one_by_one.aggregation(), encode(one_by_one)).result());
  show("window", window.result());
}

}  // namespace

int main(int /*argc*/, char** argv) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63, all_bits = ~std::uint64_t{0};
  tour(awkward<double>(5000, all_bits, std::uint64_t{0}));            // Any magnitude, and NaN.
  tour(awkward<double>(5000, sign | 0x700000000, std::uint64_t{0}));  // Zeros and subnormals.
  tour(awkward<double>(5000, sign | all_bits >> 10, std::uint64_t{0x400} << 52));  // Ordinary.
  tour(awkward<float>(5000, 0x8000'3000U, 0U));
  tour(awkward<float>(5000, 0x80C0'0000U, 0x7F00'0000U));  // Huge, infinite and NaN.
  tour(awkward<std::int32_t>(5000, ~0U, 0U));

  using price = std::tuple<std::string_view, int, double>;
  const auto prices = topn::group_by(topn::element<0>, topn::sum(topn::element<2>));
  show("file", topn::aggregate(topn::parallel{2}, topn::io::read<price>(argv[1]), prices));
}
