// Built twice into one program: with -march=haswell and -DWIDE, and for any x86-64. The second half
// runs alone on a processor without AVX2, and must not be served the first half's code.

#include <topn/topn.hpp>

#ifdef WIDE
#define HALF wide_half
#else
#define HALF plain_half
#endif

bool wide_half(topn::top_k<float>& best);

bool HALF(topn::top_k<float>& best) {
  std::vector<float> values(100'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 1000);
  best.add_range(values);
  best.add(1000);
  const auto stats = topn::all(topn::top(300), topn::minmax(), topn::sum());
  const auto [highest, range, total] = topn::aggregate(values, stats);
  const auto groups = topn::aggregate(topn::parallel{2}, values, topn::group_by({}, stats));
  return best.result()[0] == 1000 && highest.back() == 997 && range->max == 999 &&
         total == 49'950'000 && groups.size() == 1000;
}

#ifndef WIDE
int main() {
  topn::top_k<float> best{3};
  const bool has_avx2 = topn::simd::detect() == topn::simd::isa::avx2;
  return plain_half(best) && (!has_avx2 || wide_half(best)) ? 0 : 1;
}
#endif
