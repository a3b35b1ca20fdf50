#include <support/law.hpp>
#include <topn/topn.hpp>

#include <cmath>
#include <numeric>

namespace {

using topn::decode_error;
using topn::test::rng;

template <class Row, class Agg>
auto holding(const Agg& agg, const std::vector<Row>& rows) {
  auto acc = topn::make_accumulator<Row>(agg);
  acc.add_range(rows);
  return acc;
}

// Concatenation shows any change in the order of the parts.
auto joined() { return topn::fold(std::string(), std::plus<>()); }

std::vector<std::byte> part(std::size_t index) {
  return topn::encode(holding(joined(), std::vector{std::to_string(index) + ' '}), "job");
}

// The message with which `agg` refuses a state of these bytes under a valid checksum.
template <class Row, class Agg, class... Values>
std::string refusal(const Agg& agg, const Values&... values) {
  topn::byte_writer out = topn::detail::begin_envelope(topn::detail::signature_of<Row>(agg), {});
  (out.write(values), ...);
  try {
    (void)topn::decode<Row>(agg, topn::detail::seal_envelope(out));
  } catch (const decode_error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("the checksum is XXH64") {
  const auto hash = [](const std::string& text) {
    return topn::detail::xxh64(std::as_bytes(std::span(text)));
  };
  CHECK(hash("") == 0xEF46'DB37'51D8'E999);
  CHECK(hash("topn wire") == 0xF6BC'C606'32B6'0F6F);
  CHECK(hash(std::string(70, 'x') + "123456789") == 0xF44A'850E'397A'ECC7);
}

TEST_CASE("truncated, extended or altered bytes are refused") {
  const std::vector<std::byte> bytes = part(12345);
  const auto decode = [](std::span<const std::byte> given) {
    return topn::decode<std::string>(joined(), given, "job").result();
  };
  CHECK(decode(bytes) == "12345 ");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    CHECK_THROWS_AS(decode(std::span(bytes).first(i)), decode_error);
    for (int bit = 0; bit < 8; ++bit) {
      std::vector<std::byte> altered = bytes;
      altered[i] ^= std::byte{1} << bit;
      CHECK_THROWS_AS(decode(altered), decode_error);
    }
  }
  std::vector<std::byte> longer = bytes;
  longer.push_back({});
  CHECK_THROWS_AS(decode(longer), decode_error);
}

TEST_CASE("a state of another shape is refused, and the error says what differs") {
  const auto bytes = topn::encode(holding(topn::top(3), std::vector{1, 2}));
  using doctest::Contains;
  CHECK_THROWS_WITH_AS((void)topn::decode<int>(topn::bottom(3), bytes), Contains("aggregation"),
                       decode_error);
  CHECK_THROWS_WITH_AS((void)topn::decode<int>(topn::top(3).with_ties(), bytes),
                       Contains("aggregation"), decode_error);
  CHECK_THROWS_WITH_AS((void)topn::decode<int>(topn::top(4), bytes), Contains("another k"),
                       decode_error);
  CHECK_THROWS_WITH_AS((void)topn::decode<float>(topn::top(3), bytes), Contains("types"),
                       decode_error);
  CHECK_THROWS_WITH_AS((void)topn::decode<int>(topn::top(3), bytes, "x"), Contains("tag"),
                       decode_error);
}

TEST_CASE("broken invariants are refused under a valid checksum") {
  const auto is_refused = [](const std::string& message) { return message != "accepted"; };
  const auto groups = topn::group_by({}, topn::count());
  CHECK(refusal<int>(topn::top(3), std::vector{2, 1}) == "accepted");
  CHECK(is_refused(refusal<int>(topn::top(3), std::vector{1, 2})));
  CHECK(is_refused(refusal<int>(topn::top(3), std::vector{4, 3, 2, 1})));
  CHECK(is_refused(refusal<int>(topn::top(3), std::vector{2, 1}, '\0')));
  CHECK(refusal<double>(groups, std::vector{0.0, 1.0}, '\1', '\1') == "accepted");
  CHECK(is_refused(refusal<double>(groups, std::vector{0.0, -0.0}, '\1', '\1')));
  CHECK(is_refused(refusal<double>(groups, ~std::uint32_t{0}, '\1')));
  CHECK(refusal<double>(topn::minmax(), true, -0.0, -0.0) == "accepted");
  CHECK(is_refused(refusal<double>(topn::minmax(), true, -0.0, 0.0)));
  CHECK(is_refused(refusal<double>(topn::minmax(), true, 2.0, 1.0)));
  // Total, floor, one counter: its key, its excess and what was deducted from it.
  CHECK(refusal<int>(topn::frequent(2), '\5', '\1', '\1', 9, '\2', '\1') == "accepted");
  CHECK(is_refused(refusal<int>(topn::frequent(2), '\5', '\1', '\1', 9, '\3', '\1')));
  CHECK(is_refused(refusal<int>(topn::frequent(2), '\5', '\1', '\1', 9, '\2', '\2')));
}

TEST_CASE("an encoded top-k is within 64 bytes of its rows") {
  std::vector<int> rows(50'000);
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::size_t k : {0U, 1U, 20'000U}) {
    CHECK(topn::encode(holding(topn::top(k), rows)).size() <= k * sizeof(int) + 64);
  }
}

TEST_CASE("a reducer takes parts in any order and ignores repeats") {
  rng random(1);
  for (std::size_t parts = 0; parts < 20; ++parts) {
    auto reducer = topn::make_reducer<std::string>(joined(), parts, "job");
    std::vector<bool> seen(parts);
    for (auto missing = seen.begin(); missing != seen.end();
         missing = std::find(seen.begin(), seen.end(), false)) {
      const std::string name = "part " + std::to_string(missing - seen.begin()) + " of";
      CHECK_THROWS_WITH_AS((void)reducer.result(), doctest::Contains(name.c_str()),
                           topn::merge_error);
      const std::size_t index = random.below(parts);
      CHECK(reducer.add(index, part(index)) == !seen[index]);
      seen[index] = true;
    }
    std::string expected;
    for (std::size_t i = 0; i < parts; ++i) expected += std::to_string(i) + ' ';
    CHECK(reducer.result() == expected);
    CHECK(std::move(reducer).result() == expected);
  }
}

TEST_CASE("a reducer is unchanged by a bad part, and its memory follows the parts that came") {
  auto reducer = topn::make_reducer<std::string>(joined(), 1, "job");
  CHECK_THROWS_AS(reducer.add(1, part(1)), topn::merge_error);
  CHECK_THROWS_AS(reducer.add(-1, part(1)), topn::merge_error);
  CHECK_THROWS_AS(reducer.add(0, std::string("junk")), decode_error);
  CHECK(!reducer.complete());
  reducer.add(0, part(0));
  CHECK(reducer.result() == "0 ");
  auto vast = topn::make_reducer<std::string>(joined(), SIZE_MAX, "job");
  CHECK(vast.add(SIZE_MAX - 1, part(0)));
  CHECK_THROWS_AS((void)vast.result(), topn::merge_error);
}

TEST_CASE("split spreads patterned keys evenly and keeps each key's result") {
  std::vector<std::uint64_t> rows(24'000);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = std::uint64_t{i % 8000} << 40;
  const auto whole = holding(topn::group_by({}, topn::count()), rows);
  auto rejoined = whole.fresh();
  for (const auto& piece : topn::split(whole, 8)) {
    CHECK(piece.size() > 900);
    CHECK(piece.size() < 1100);
    rejoined.merge(piece);
    for (const auto& [key, count] : piece.result()) REQUIRE(rejoined.find(key) == 3);
  }
  CHECK(rejoined.size() == whole.size());
  CHECK_THROWS_AS((void)topn::split(whole, 0), topn::error);
  CHECK_THROWS_AS((void)topn::split(whole, SIZE_MAX), topn::error);
}

TEST_CASE("keys that are one group go to one piece from every part") {
  using key = std::pair<double, std::optional<float>>;
  const auto piece_of = [](const key& row) {
    const auto pieces =
        topn::split(holding(topn::top_groups(1, {}, topn::count()), std::vector{row}), 500);
    return std::ranges::max_element(pieces, {}, [](const auto& acc) { return acc.size(); }) -
           pieces.begin();
  };
  CHECK(piece_of({0.0, std::nanf("1")}) == piece_of({-0.0, -std::nanf("2")}));
  CHECK(piece_of({0.0, 1.0F}) != piece_of({0.0, 2.0F}));
}
