#pragma once

// A bar for the best k of many numbers.
//
// Evenly spaced runs of numbers are folded, lane by lane, into the maxima of a few groups. Each
// maximum is another row, so at least j rows reach the j-th best of them, and not many more do.

#include <topn/select/number_source.hpp>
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

/// `cost` is that of reading one number, where listing and sorting one costs `candidate_cost`.
constexpr sample_plan plan_sample(std::size_t size, std::size_t k, std::size_t cost,
                                  bool cautious) noexcept {
  constexpr std::size_t candidate_cost = 256;
  // Beyond this k, the bar's error shrinks as fast as k grows.
  constexpr std::size_t steady_k = 128;
  // Neighbours in real data are alike, so a run is worth fewer independent draws than it has rows.
  constexpr std::size_t cluster = 2;
  if (size < 3 * run_length || k > size / 3) return {};

  // Reading size/stride numbers then costs as much as the k * stride candidates that they leave.
  const std::size_t stride = rough_root(size * cost / (candidate_cost * (std::min)(k, steady_k)));
  sample_plan plan;
  // The odd row keeps the runs out of step with data whose period is a power of two.
  plan.runs = size / (run_length * (cautious ? 1 : stride) + 1);
  plan.pitch = (std::uint64_t{size - run_length} << 8) / (plan.runs - 1);
  // Sorted input can put one run more on the good side of the bar than its share.
  plan.rank = cautious ? k : (std::min)(k, likely_rank(k, stride, cluster) + run_length);
  // With four groups for each row above the bar, few of those rows hide each other.
  const std::size_t wanted =
      plan.rank <= few_groups / 2 ? (std::min)(3 * plan.rank, few_groups) : 4 * plan.rank;
  plan.groups = (std::min)((wanted + run_length - 1) / run_length, plan.runs) * run_length;
  return plan.rank < plan.groups ? plan : sample_plan{};
}

/// Writes the signed ordinals of the groups' maxima to `maxima`.
template <direction Best, class T>
void fold_sample(const number_source<T>& numbers, const sample_plan& given_plan, void* maxima) {
  dispatch([&]<class Isa>(Isa) TOPN_KERNEL {
    constexpr std::size_t lanes = vec<T, Isa>::lanes;
    constexpr std::size_t width = run_length / lanes;
    const sample_plan plan = given_plan;
    const number_source<T> source = numbers;
    const std::size_t slots = plan.groups / run_length;
    T room[run_length];
    for (std::size_t slot = 0; slot < slots; ++slot) {
      best_lanes<Best, T, Isa, width, true> best;
      for (std::size_t run = slot; run < plan.runs; run += slots) {
        best.add(source.fetch(plan.start_of(run), run_length, room));
      }
      TOPN_UNROLL
      for (std::size_t v = 0; v < width; ++v) {
        best.ranks(v).store(static_cast<char*>(maxima) +
                            (slot * run_length + v * lanes) * sizeof(T));
      }
    }
  });
}

/// A value that `rank` of the values reach, and not many more unless they tie with it.
template <class Signed>
Signed bound_of_best(number_array<Signed> values, std::size_t count, std::size_t rank) noexcept {
  if (count <= few_groups) {
    Signed above[few_groups];
    count_greater(values, count, above);
    constexpr Signed none = (std::numeric_limits<Signed>::max)();
    Signed bound = none;
    for (std::size_t i = 0; i < count; ++i) {
      const Signed choices[] = {none, values[i]};  // A branch here would be taken at random.
      bound = (std::min)(bound, choices[above[i] < static_cast<Signed>(rank)]);
    }
    return bound;
  }
  return dispatch([=]<class Isa>(Isa) TOPN_KERNEL {
    using V = vec<Signed, Isa>;
    V greatest = V::load(values.data), least = greatest;
    for (std::size_t i = 0; i < count; i += V::lanes) {
      greatest.keep_max(V::load(values.at(i)));
      least.keep_min(V::load(values.at(i)));
    }
    Signed low = static_cast<Signed>(~greatest_lane(~least)), high = greatest_lane(greatest);
    while (low < high) {  // At least `rank` values reach `low`, and fewer exceed `high`.
      const auto middle = static_cast<Signed>((low >> 1) + (high >> 1) + (low & high & 1));
      std::size_t above = 0;
      for (std::size_t i = 0; i < count; i += run_length) {
        TOPN_UNROLL
        for (std::size_t v = 0; v < run_length; v += V::lanes) {
          above += static_cast<std::size_t>(
              std::popcount((V::load(values.at(i + v)) > V::splat(middle)).bits()));
        }
      }
      low = above >= rank ? static_cast<Signed>(middle + 1) : low;
      high = above >= rank ? high : middle;
      if (above - rank <= rank / 16) break;
    }
    return low;
  });
}

/// A bar that the best k of the numbers probably clear. The list is used as scratch space.
template <direction Best, class T>
bar sampled_bar(const number_source<T>& numbers, shortlist& list, std::size_t k, bool cautious) {
  const sample_plan plan = plan_sample(numbers.size, k, numbers.gather ? 32 : sizeof(T), cautious);
  if (plan.runs == 0) return {};
  list.resize(0);
  list.reserve((std::min)(numbers.size, 2 * k + shortlist_slack));
  fold_sample<Best>(numbers, plan, list.begin());
  const auto bound = bound_of_best<signed_t<T>>({list.begin()}, plan.groups, plan.rank);
  return {{unsigned_ordinal(bound), 0}, true};
}

}  // namespace topn::detail::inline TOPN_TARGET
