#pragma once

// A bar for the best k of many numbers.
//
// Evenly spaced runs of numbers are folded, lane by lane, into the maxima of a few groups. Each
// maximum is another row, so at least j rows reach the j-th best of them, and not many more do.

#include <topn/select/lanes.hpp>
#include <topn/select/search.hpp>

#include <limits>

namespace topn::detail::inline TOPN_TARGET {

/// Up to this many maxima are ranked by comparing all pairs.
inline constexpr std::size_t few_groups = 32;

struct sample_plan {
  /// How many runs of `run_length` are read; 0 if a sample is of no use.
  std::size_t runs = 0;
  /// The distance from the start of one to the next, in 256ths of a row.
  std::uint64_t pitch = 0;
  /// How many maxima they are folded into: a multiple of `run_length`.
  std::size_t groups = 0;
  /// Which of those is the bar, from 1.
  std::size_t rank = 0;

  [[nodiscard]] constexpr std::size_t start_of(std::size_t run) const noexcept {
    return static_cast<std::size_t>((run * pitch + 255) >> 8);
  }
};

/// Beyond this k, the error of a sample's bar shrinks as fast as k grows.
inline constexpr std::size_t steady_k = 128;

/// A sample of one number in this many costs as much to read as the candidates that it leaves.
constexpr std::size_t sample_stride(std::size_t bytes, std::size_t k) noexcept {
  // Listing and sorting one number takes as long as reading this many bytes.
  constexpr std::size_t candidate_cost = 1024;
  return rough_root(bytes / candidate_cost / (std::min)(k, steady_k));
}

/// The sample for the best k of `size` numbers of `bytes` each.
TOPN_INLINE constexpr sample_plan plan_sample(std::size_t size, std::size_t k, std::size_t bytes,
                                              bool cautious) noexcept {
  // Neighbours in real data are alike, so a run is worth fewer independent draws than it has rows.
  constexpr std::size_t cluster = 2;
  // A sample has to rule out enough rows to pay for itself.
  const std::size_t losers = size - (std::min)(k, size);
  const std::size_t two_runs = 2 * (run_length + 1);
  if (losers < (std::max)(size / 3, two_runs + (std::min)(k / 2, two_runs))) return {};

  // The odd row keeps the runs out of step with data whose period is a power of two.
  sample_plan plan{.runs = size / (run_length + 1), .rank = k};
  if (const std::size_t stride = cautious ? 1 : sample_stride(size * bytes, k); stride > 1) {
    plan.runs = (std::max<std::size_t>)(size / (run_length * stride + 1), 2);
    // Sorted input can put one run more on the good side of the bar than its share.
    plan.rank = (std::min)(k, likely_rank(k, stride, cluster) + run_length);
  }
  plan.pitch = (std::uint64_t{size - run_length} << 8) / (plan.runs - 1);
  // With four groups for each row above the bar, few of those rows hide each other.
  const std::size_t wanted = (plan.rank <= few_groups / 2 ? 2 : 4) * plan.rank;
  plan.groups = (std::min)((wanted + run_length - 1) / run_length, plan.runs) * run_length;
  return plan.rank < plan.groups ? plan : sample_plan{};
}

/// Writes the signed ordinals of the groups' maxima to `maxima`.
template <direction Best, class Isa, class T>
TOPN_INLINE void fold_sample(number_array<T> numbers, const sample_plan& plan, void* maxima) {
  using V = vec<T, Isa>;
  constexpr std::size_t width = V::is_scalar ? 1 : run_length / V::lanes;
  const std::size_t slots = plan.groups / run_length;
  for (std::size_t group = 0; group < plan.groups; group += width * V::lanes) {
    V best[width];
    TOPN_UNROLL
    for (V& lanes : best) lanes = V::splat(worst_number<Best, T>);
    for (std::size_t run = group / run_length; run < plan.runs; run += slots) {
      const std::size_t first = plan.start_of(run) + (V::is_scalar ? group % run_length : 0);
      TOPN_UNROLL
      for (std::size_t v = 0; v < width; ++v) {
        keep_best<Best>(best[v], V::load(numbers.at(first + v * V::lanes)));
      }
    }
    TOPN_UNROLL
    for (std::size_t v = 0; v < width; ++v) {
      signed_ordinals<Best>(best[v]).store(static_cast<T*>(maxima) + group + v * V::lanes);
    }
  }
}

/// The `rank`-th greatest of at most `few_groups` values.
template <class Isa, class Signed>
TOPN_INLINE Signed nth_of_few(number_array<Signed> values, std::size_t count,
                              std::size_t rank) noexcept {
  using V = vec<Signed, Isa>;
  Signed above[few_groups];
  count_greater<Isa>(values, count, above);
  const V none = V::splat((std::numeric_limits<Signed>::max)());
  V least = none;
  for (std::size_t i = 0; i < count; i += V::lanes) {
    const V among_best = V::load(above + i) < V::splat(static_cast<Signed>(rank));
    least.keep_min(among_best.choose(V::load(values.at(i)), none));
  }
  return static_cast<Signed>(~greatest_lane(~least));
}

/// A value that `rank` of the values reach, and not many more unless they tie with it.
template <class Isa, class Signed>
TOPN_INLINE Signed bisect(number_array<Signed> values, std::size_t count,
                          std::size_t rank) noexcept {
  using V = vec<Signed, Isa>;
  V greatest = V::load(values.data), least = greatest;
  for (std::size_t i = 0; i < count; i += V::lanes) {
    greatest.keep_max(V::load(values.at(i)));
    least.keep_min(V::load(values.at(i)));
  }
  Signed low = static_cast<Signed>(~greatest_lane(~least)), high = greatest_lane(greatest);
  while (low < high) {  // At least `rank` values reach `low`, and fewer exceed `high`.
    const auto middle = static_cast<Signed>((low >> 1) + (high >> 1) + (low & high & 1));
    // A count that wraps around makes a poor bar, which only costs time.
    auto counts = vec<bits_t<Signed>, Isa>::splat(0);
    for (std::size_t i = 0; i < count; i += run_length) {
      TOPN_UNROLL_BY_4
      for (std::size_t j = 0; j < run_length; j += V::lanes) {
        counts =
            counts - (V::load(values.at(i + j)) > V::splat(middle)).template as<bits_t<Signed>>();
      }
    }
    std::size_t above = 0;
    TOPN_UNROLL
    for (std::size_t lane = 0; lane < V::lanes; ++lane) above += counts[lane];
    low = above >= rank ? static_cast<Signed>(middle + 1) : low;
    high = above >= rank ? high : middle;
    if (above - rank <= rank / 16) break;
  }
  return low;
}

/// A bar that the best k of the numbers probably clear. The list is used as scratch space.
template <direction Best, class T>
TOPN_INLINE bar sampled_bar(number_array<T> numbers, std::size_t size, shortlist& list,
                            std::size_t k, bool cautious) {
  const sample_plan plan = plan_sample(size, k, sizeof(T), cautious);
  if (plan.runs == 0) return {};
  list.resize(0);
  list.reserve((std::min)(size, 2 * k + shortlist_slack));
  const auto bound = dispatch([&]<class Isa>(Isa) TOPN_KERNEL {
    fold_sample<Best, Isa>(numbers, plan, list.begin());
    const number_array<signed_t<T>> maxima{list.begin()};
    return plan.groups <= few_groups ? nth_of_few<Isa>(maxima, plan.groups, plan.rank)
                                     : bisect<Isa>(maxima, plan.groups, plan.rank);
  });
  return {{unsigned_ordinal(bound), bar::any_row}, true};
}

}  // namespace topn::detail::inline TOPN_TARGET
