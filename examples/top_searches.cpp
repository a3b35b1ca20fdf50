// The most searched terms: exactly, or within stated bounds in fixed memory.

#include "common/job.hpp"

namespace {

using topn::element;
using topn::io::printer;

template <class Row>
void exact(jobs::job& job, const jobs::members& members, auto term, auto total) {
  const std::size_t n = job.number("-n");
  const auto print = [&](printer& out, const auto& terms) {
    for (const auto& [text, count] : terms) {
      job.has("--counts") ? out.line(text, count) : out.line(text);
    }
  };
  // After a shuffle, the best terms of all are the best of each reducer's best.
  const auto best_of_best = topn::top(n, topn::by(element<1>, topn::reversed(element<0>)));
  job.run<Row>(members, topn::top_groups(n, term, total), print, best_of_best);
}

using Hitter = topn::heavy_hitter<std::string>;

// Whether each of the first `n` terms is sure to outrank every later one, listed or not.
bool is_proven(const std::vector<Hitter>& terms, std::size_t n, std::uint64_t total,
               std::size_t capacity) {
  std::uint64_t unaccounted = total;
  for (const Hitter& term : terms) unaccounted -= term.lower;
  if (unaccounted == 0 && terms.size() < capacity) return true;
  for (std::size_t i = 0; i < n; ++i) {
    if (i == terms.size()) return unaccounted == 0;
    if (terms[i].lower <= std::min(unaccounted, total / capacity)) return false;
    if (i + 1 == terms.size()) continue;
    const Hitter& next = terms[i + 1];
    if (std::tie(terms[i].lower, next.key) < std::tie(next.upper, terms[i].key)) return false;
  }
  return true;
}

template <class Row>
void approximate(jobs::job& job, const jobs::members& members, auto term, auto weight, auto total) {
  const std::size_t n = job.number("-n");
  const std::size_t capacity = job.number("--approx", 1);
  const auto sketch = topn::all(topn::frequent(capacity, term, weight), total);
  job.allow_differing_repeats();
  job.run<Row>(members, sketch, [&](printer& out, auto result) {
    auto& [terms, searches] = result;
    std::ranges::sort(terms, [](const Hitter& a, const Hitter& b) {
      return std::tie(b.upper, a.key) < std::tie(a.upper, b.key);
    });
    for (const auto& [text, lower, upper] : std::span(terms).first(std::min(n, terms.size()))) {
      job.has("--counts") ? out.line(text, lower, upper) : out.line(text);
    }
    if (!is_proven(terms, n, searches, capacity)) {
      job.note("the bounds can't prove this order; raise the capacity of --approx");
    }
  });
}

void top_searches(jobs::job& job) {
  if (job.has("--raw")) {
    const jobs::members search{job.has("--columns") ? "term" : topn::io::whole_line};
    if (!job.has("--approx")) {
      return exact<std::string_view>(job, search, std::identity{}, topn::count());
    }
    return approximate<std::string_view>(job, search, std::identity{}, topn::unit_weight{},
                                         topn::count());
  }
  if (!job.has("--approx")) {
    using Search = std::tuple<std::string_view, std::int64_t>;
    return exact<Search>(job, {"term", "count"}, element<0>, topn::sum(element<1>));
  }
  using Search = std::tuple<std::string_view, std::uint64_t>;
  approximate<Search>(job, {"term", "count"}, element<0>, element<1>, topn::sum(element<1>));
}

}  // namespace

int main(int argc, char** argv) {
  return jobs::run_program(
      argc, argv,
      {.name = "top_searches",
       .summary = "The terms with the highest totals, in lines of a term, a tab and a count.",
       .example = "top_searches -n 2 --counts searches.tsv",
       .fields = {{"term", 1}, {"count", 2}},
       .modes = {{top_searches}},
       .options = {{"-n N", "how many terms", jobs::affects::query, "10"},
                   {"--counts", "print each total, or its bounds", jobs::affects::output},
                   {"--raw", "each whole line, or the one column given, is one search"},
                   {"--approx CAPACITY", "use fixed memory, for about this many terms"}}});
}
