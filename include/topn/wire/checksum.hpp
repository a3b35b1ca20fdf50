#pragma once

// XXH64 with seed 0, from Yann Collet's published specification. A standard hash lets programs in
// other languages check a state, and unlike the tables' hash it is the same in every process.

#include <topn/core/bytes.hpp>

namespace topn::detail::inline TOPN_TARGET {

inline std::uint64_t xxh64(std::span<const std::byte> bytes) noexcept {
  using Word = std::uint64_t;
  constexpr Word prime1 = 0x9E37'79B1'85EB'CA87;
  constexpr Word prime2 = 0xC2B2'AE3D'27D4'EB4F;
  constexpr Word prime3 = 0x1656'67B1'9E37'79F9;
  constexpr Word prime4 = 0x85EB'CA77'C2B2'AE63;
  constexpr Word prime5 = 0x27D4'EB2F'1656'67C5;
  const auto round = [](Word lane, Word input) {
    return std::rotl(lane + input * prime2, 31) * prime1;
  };

  const std::byte* next = bytes.data();
  const std::byte* const end = next + bytes.size();
  Word hash = prime5;
  if (bytes.size() >= 32) {
    Word a = prime1 + prime2;
    Word b = prime2;
    Word c = 0;
    Word d = 0 - prime1;
    for (; end - next >= 32; next += 32) {
      a = round(a, load_little_endian<Word>(next));
      b = round(b, load_little_endian<Word>(next + 8));
      c = round(c, load_little_endian<Word>(next + 16));
      d = round(d, load_little_endian<Word>(next + 24));
    }
    hash = std::rotl(a, 1) + std::rotl(b, 7) + std::rotl(c, 12) + std::rotl(d, 18);
    for (const Word lane : {a, b, c, d}) hash = (hash ^ round(0, lane)) * prime1 + prime4;
  }
  hash += bytes.size();
  for (; end - next >= 8; next += 8) {
    hash = std::rotl(hash ^ round(0, load_little_endian<Word>(next)), 27) * prime1 + prime4;
  }
  if (end - next >= 4) {
    hash =
        std::rotl(hash ^ (load_little_endian<std::uint32_t>(next) * prime1), 23) * prime2 + prime3;
    next += 4;
  }
  for (; next != end; ++next) {
    hash = std::rotl(hash ^ (static_cast<Word>(*next) * prime5), 11) * prime1;
  }
  hash = (hash ^ (hash >> 33)) * prime2;
  hash = (hash ^ (hash >> 29)) * prime3;
  return hash ^ (hash >> 32);
}

}  // namespace topn::detail::inline TOPN_TARGET
