// Every release, on every processor, must decode these states.

#include <support/same.hpp>
#include <wire/golden_states.hpp>
#include <wire/samples.hpp>

#include <doctest/doctest.h>

namespace {

std::string to_hex(const std::vector<std::byte>& bytes) {
  std::string hex;
  for (const std::byte byte : bytes) {
    for (const std::byte digit : {byte >> 4, byte & std::byte{15}}) {
      hex += "0123456789abcdef"[static_cast<int>(digit)];
    }
  }
  return hex;
}

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

std::string golden_hex(std::string_view name) {
  for (const auto& [known, hex] : topn::test::golden_states) {
    if (known == name) return hex;
  }
  return {};
}

}  // namespace

TEST_CASE("each sample encodes to its golden state, which decodes to the same result") {
  using namespace topn::test;
  std::size_t samples = 0;
  for_each_sample([&](const std::string& name, const auto& agg) {
    INFO(name);
    const auto acc = filled(agg);
    CHECK(to_hex(topn::encode(acc)) == golden_hex(name));
    CHECK(same(topn::decode<order>(agg, from_hex(golden_hex(name))).result(), acc.result()));
    ++samples;
  });
  CHECK(samples == std::size(golden_states));
}

TEST_CASE("split puts each key in its golden piece") {
  using namespace topn::test;
  const auto agg =
      topn::group_by(topn::by(&order::user, &order::fee, &order::stars), topn::count());
  const auto pieces = topn::split(filled(agg), 7);
  std::string sizes;
  for (const auto& piece : pieces) sizes += std::to_string(piece.size());
  CHECK(sizes == golden_piece_sizes);
}
