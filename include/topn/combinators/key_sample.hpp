#pragma once

// What a random sample of a batch says about its keys. Only speed and memory depend on it.

#include <topn/table/key_table.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// Chao's estimate of how many distinct words these were drawn from. It is low if some are far
/// rarer than others, and lowered by so many standard `deviations`.
template <class Words>  // A template costs nothing to a file that has no table.
TOPN_NOINLINE std::size_t likely_distinct(const Words& words, std::size_t deviations) {
  key_table<typename Words::value_type, std::size_t> drawn;
  drawn.reserve(words.size());
  for (const std::uint64_t word : words) {
    ++drawn.cell(drawn.intern(word, [] { return std::size_t{0}; }));
  }
  std::size_t seen[3] = {};  // How many were drawn once, and twice.
  for (group_id id = 0; id < drawn.size(); ++id) {
    if (drawn.cell(id) <= 2) ++seen[drawn.cell(id)];
  }
  std::size_t root = deviations;
  while (root * root < seen[2]) ++root;
  return drawn.size() + seen[1] * seen[1] / (2 * (seen[2] + deviations * root) + 1);
}

/// `Table` is the `key_table` that the keys are meant for.
template <class Table>
class key_sample {
 public:
  /// About 4 * sqrt(rows): then twenty rows to a group show hundreds of keys twice.
  static std::size_t usual_size(std::size_t rows) noexcept {
    return (std::min)(rows, std::size_t{4} << static_cast<std::size_t>(std::bit_width(rows)) / 2);
  }

  /// Draws rows until it has `size`.
  TOPN_NOINLINE void draw(const auto& key, const auto& rows, std::size_t size) {
    const std::uint64_t seed = hash_seed();
    const auto word_at = [&](std::size_t i) {
      return Table::word(Table::form::prepare(project(key, rows[i]), seed), seed);
    };
    std::size_t next = words_.size();
    for (words_.resize(size); next < size; ++next) {
      // With one round, the draws are too evenly spread, and meet too few keys twice.
      const std::uint64_t random = next_multiplier(next_multiplier(next * golden_multiplier));
      const auto at = static_cast<std::size_t>(multiply(random, rows.size()).high);
      words_[next] = word_at(at);
      in_runs_ += at != 0 && words_[next] == word_at(at - 1);
    }
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const noexcept { return words_; }

  /// Whether most rows have the key of the one before.
  [[nodiscard]] bool comes_in_runs() const noexcept { return 2 * in_runs_ > words_.size(); }

  [[nodiscard]] std::size_t likely_groups() const { return likely_distinct(words_, 0); }
  [[nodiscard]] std::size_t least_groups() const { return likely_distinct(words_, 3); }

 private:
  large_vector<std::uint64_t> words_;
  std::size_t in_runs_ = 0;
};

/// Beside adding this many groups, a sample costs little. It is just short of a doubling.
inline constexpr std::size_t sampled_groups = (std::size_t{1} << 17) - 1024;

/// Makes the room that doubling would surely reach on a batch, and saves a copy and a rebuild at
/// each step.
template <class Table>
TOPN_NOINLINE void reserve_by_sample(Table& table, const auto& key, const auto& rows) {
  key_sample<Table> sample;
  sample.draw(key, rows, 2 * sample.usual_size(rows.size()));
  table.reserve(
      std::bit_ceil((std::min<std::size_t>)({sample.least_groups(), rows.size(), max_groups})));
}

}  // namespace topn::detail::inline TOPN_TARGET
