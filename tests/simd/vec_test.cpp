#include <support/law.hpp>
#include <topn/simd/vec.hpp>

#include <array>
#include <limits>

using namespace topn::detail;

TEST_CASE_TEMPLATE("each lane acts as a scalar does", T, std::uint8_t, std::uint16_t, std::uint32_t,
                   std::uint64_t) {
  using Signed = std::make_signed_t<T>;
  topn::test::rng random(1);
  std::array<T, 64> a{}, b{}, mixed{}, greatest{};
  for (T& value : a) value = static_cast<T>(random.bits());
  for (T& value : b) value = static_cast<T>(random.below(8));
  a[5] = a[63] = a[0];

  topn::test::for_each_isa([&] {
    const auto [equal, above] = dispatch([&]<class Isa>(Isa) TOPN_KERNEL {
      using V = vec<T, Isa>;
      for (std::size_t i = 0; i < 64; i += V::lanes) {
        const V x = V::load(&a[i]), y = V::load(&b[i]);
        (x > ~x).choose((x << y) + (x >> 3), (x >> y) - (x ^ y)).store(&mixed[i]);
        auto kept = x.template as<Signed>();
        kept.keep_max(y.template as<Signed>());
        kept.store(&greatest[i]);
      }
      const V first = V::splat(a[0]);
      return std::pair(
          bits_of_64<T, Isa>(a.data(), [&](const V& x) TOPN_KERNEL { return x == first; }),
          bits_of_64<T, Isa>(a.data(), [&](const V& x) TOPN_KERNEL { return x > first; }));
    });
    for (std::size_t i = 0; i < 64; ++i) {
      const T x = a[i], y = b[i];
      CHECK(mixed[i] == T(x > T(~x) ? (x << y) + (x >> 3) : (x >> y) - (x ^ y)));
      CHECK(Signed(greatest[i]) == std::max(Signed(x), Signed(y)));
      CHECK(bool(equal >> i & 1) == (x == a[0]));
      CHECK(bool(above >> i & 1) == (x > a[0]));
    }
  });
}

TEST_CASE_TEMPLATE("floating lanes keep their extremes", T, float, double) {
  topn::test::for_each_isa([] {
    const auto extremes = dispatch([]<class Isa>(Isa) TOPN_KERNEL {
      using V = vec<T, Isa>;
      V least = V::splat(1), greatest = least;
      for (const T value : {T(-2.5), T(7), T(3)}) {
        least.keep_min(V::splat(value));
        greatest.keep_max(V::splat(value));
      }
      return std::array{least[0], greatest[V::lanes - 1]};
    });
    CHECK(extremes == std::array{T(-2.5), T(7)});
  });
}
