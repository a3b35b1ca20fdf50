// Shares the rows among threads of the program's own, and merges what they found.

#include <topn/topn.hpp>

#include <future>
#include <iostream>
#include <span>

struct Score {
  int id;
  int points;
};

// Parts merged in the order of their rows give exactly what one pass would.
std::vector<Score> with_tasks(std::span<const Score> scores, std::size_t part_size) {
  auto total = topn::make_accumulator<Score>(topn::top(3, &Score::points));
  std::vector<std::future<decltype(total)>> parts;
  for (std::size_t first = 0; first < scores.size(); first += part_size) {
    const auto rows = scores.subspan(first, std::min(part_size, scores.size() - first));
    parts.push_back(std::async(std::launch::async, [rows, part = total.fresh()]() mutable {
      part.add_range(rows);
      return std::move(part);
    }));
  }
  for (auto& part : parts) total.merge(part.get());
  return total.result();
}

// OpenMP merges in no fixed order. With a unique id in the key there are no ties for it to decide.
std::vector<Score> with_openmp(std::span<const Score> scores) {
  const auto key = topn::by(&Score::points, topn::reversed(&Score::id));
  auto total = topn::make_accumulator<Score>(topn::top(3, key));
#pragma omp parallel
  {
    auto part = total.fresh();
#pragma omp for
    for (const Score& score : scores) part.add(score);
#pragma omp critical
    total.merge(std::move(part));
  }
  return total.result();
}

int main() {
  std::vector<Score> scores(100'000);
  for (int id = 0; Score & score : scores) {
    score = {id, id * 7919 % 1000};
    ++id;
  }
  const std::vector<Score> best = with_tasks(scores, 30'000);
  for (const auto& [id, points] : best) std::cout << id << '\t' << points << '\n';
  return std::ranges::equal(best, with_openmp(scores), {}, &Score::id, &Score::id) ? 0 : 1;
}
