#include <support/same.hpp>
#include <topn/wire/signature.hpp>

#include <doctest/doctest.h>

#include <chrono>
#include <limits>
#include <map>
#include <set>
#include <unordered_set>
#include <variant>

namespace {

enum class colour : std::uint8_t { red, green };

struct point {
  std::int16_t x;
  std::int16_t y;
  bool operator==(const point&) const = default;
};

struct everything {
  std::optional<std::string> note;
  char code[3];
  point corners[2];
  std::array<bool, 2> flags;
  std::vector<point> path;
  std::pair<colour, std::monostate> pair;
  std::chrono::duration<std::int32_t, std::milli> wait;
  std::chrono::time_point<std::chrono::system_clock, std::chrono::duration<std::int64_t>> time;
  bool operator==(const everything&) const = default;
};

struct tree {
  std::vector<tree> children;
};

class money {
 public:
  explicit money(std::int32_t cents) : cents_(cents) {}
  [[nodiscard]] std::int32_t cents() const { return cents_; }
  bool operator==(const money&) const = default;

 private:
  std::int32_t cents_;
};

struct invoice {
  const std::int8_t id;
  money total;
  bool paid : 1;
  bool operator==(const invoice&) const = default;
};

}  // namespace

template <>
struct topn::codec<money> {
  static constexpr std::string_view name = "money";
  static void encode(byte_writer& out, const money& value) { out.write(value.cents()); }
  static money decode(byte_reader& in) { return money(in.read<std::int32_t>()); }
};

namespace {

using namespace std::string_literals;

template <class T>
std::string written(const T& value, topn::byte_writer out = topn::byte_writer()) {
  out.write(value);
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

topn::byte_reader reader(std::string_view bytes) {
  return topn::byte_reader(std::as_bytes(std::span(bytes)));
}

template <class T>
void check_layout(const T& value, const std::string& bytes, const std::string& name) {
  CHECK(written(value) == bytes);
  topn::byte_reader in = reader(bytes);
  CHECK(topn::test::same(in.read<T>(), value));
  CHECK(in.remaining() == 0);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS((void)reader(bytes.substr(0, size)).read<T>(), topn::decode_error);
  }
  topn::detail::signature shape;
  shape.type<T>();
  CHECK(shape.types == name + ';');
}

}  // namespace

TEST_CASE("each type has the layout and the name that the format specifies") {
  check_layout(std::int32_t{-2}, "\xFE\xFF\xFF\xFF", "i32");
  check_layout(-0.0, "\0\0\0\0\0\0\0\x80"s, "f64");
  check_layout("a\0b"s, "\3a\0b"s, "text");
  check_layout(std::tuple<>(), "\0"s, "()");
  check_layout(std::vector<bool>{true, false}, "\2\1\0"s, "list<bool>");
  check_layout(std::map<char, float>{{'a', 1.0F}}, "\1a\0\0\x80\x3F"s, "list<(char,f32)>");
  check_layout(invoice{1, money(2), true}, "\1\2\0\0\0\1"s, "(i8,custom:money,bool)");
  check_layout(
      everything{"n",
                 "xy",
                 {{1, 2}, {3, 4}},
                 {true, false},
                 {{5, 6}},
                 {colour::green, {}},
                 decltype(everything::wait)(7),
                 decltype(everything::time)(std::chrono::seconds(8))},
      "\1\1nxy\0\1\0\2\0\3\0\4\0\1\0\1\5\0\6\0\1\0\7\0\0\0\10\0\0\0\0\0\0\0"s,
      "(optional<text>,array<char,3>,array<(i16,i16),2>,array<bool,2>,list<(i16,i16)>,(enum8,()),"
      "duration<i32,1/1000>,time<i64,1/1>)");
}

TEST_CASE("borrowed text is written as a string") {
  const char* const text = "ab";
  CHECK(written(std::tuple(text, std::string_view("c"))) == written(std::tuple("ab"s, "c"s)));
}

TEST_CASE("a hash table's bytes do not depend on its history") {
  std::unordered_set<char> grown(1000);
  grown.insert({'c', 'a', 'b'});
  CHECK(written(grown) == "\3abc");
  CHECK(reader("\3abc").read<std::unordered_set<char>>() == grown);
}

TEST_CASE("keys that are equal as groups have equal bytes") {
  const topn::byte_writer key(topn::byte_writer::purpose::key);
  const auto nan = [](std::uint32_t bits) { return std::optional(std::bit_cast<float>(bits)); };
  CHECK(written(std::pair(-0.0, nan(0x7FC0'0000)), key) ==
        written(std::pair(0.0, nan(0xFFC0'0001)), key));
  CHECK(written(1.0, key) != written(-1.0, key));
}

TEST_CASE("a varint has one spelling") {
  for (unsigned bits = 0; bits < 64; ++bits) {
    for (const std::uint64_t value : {std::uint64_t{1} << bits, ~std::uint64_t{0} >> bits}) {
      topn::byte_writer out;
      out.write_varint(value);
      CHECK(out.bytes().size() == static_cast<std::size_t>(std::bit_width(value) + 6) / 7);
      CHECK(topn::byte_reader(out.bytes()).read_varint() == value);
    }
  }
  for (const std::string& bad :
       {"\x80\0"s, "\x80"s, std::string(9, '\xFF') + '\2', std::string(10, '\x81') + '\1'}) {
    CHECK_THROWS_AS((void)reader(bad).read_varint(), topn::decode_error);
  }
}

TEST_CASE("values that no writer makes are refused") {
  CHECK_THROWS_AS((void)reader("\2").read<bool>(), topn::decode_error);
  CHECK_THROWS_AS((void)reader("\1").read<std::monostate>(), topn::decode_error);
  CHECK_THROWS_AS((void)reader("\2aa").read<std::set<char>>(), topn::decode_error);
  CHECK_THROWS_AS((void)reader("\xFF\xFF\xFF\xFF\x7F").read<std::vector<bool>>(),
                  topn::decode_error);
  CHECK(reader("0123456789").affordable<std::array<char, 4096>>(10) == 0);
}

TEST_CASE("a recursive type nests up to the limit, and no further") {
  const auto chain = [](std::size_t depth) { return std::string(depth - 1, '\1') + '\0'; };
  const std::string deepest = chain(topn::byte_reader::max_depth);
  CHECK(written(reader(deepest).read<tree>()) == deepest);
  CHECK_THROWS_AS((void)reader(chain(1'000'000)).read<tree>(), topn::decode_error);
  topn::detail::signature shape;
  shape.type<tree>();
  CHECK(shape.types == "(list<self>);");
}
