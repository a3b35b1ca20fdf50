// Totals for each id over two tables: A of prices and B of counts.

#include "common/job.hpp"

enum class Table : std::uint8_t { prices, counts };

template <>
struct topn::io::field<Table> {
  static constexpr std::string_view expected = "a table's tag, A or B";

  static std::optional<Table> parse(std::string_view tag) {
    if (tag.size() != 1 || tag[0] < 'A' || tag[0] > 'B') return std::nullopt;
    return static_cast<Table>(tag[0] - 'A');
  }
};

namespace {

struct Entry {
  Table table;
  std::int64_t id;
  double value;
};

template <Table Wanted>
auto rows_and_total() {
  return topn::where([](const Entry& entry) { return entry.table == Wanted; },
                     topn::all(topn::count(), topn::sum(&Entry::value)));
}

void join_totals(jobs::job& job) {
  const auto per_id = topn::group_by(
      &Entry::id, topn::all(rows_and_total<Table::prices>(), rows_and_total<Table::counts>()));
  const bool as_sql = job.has("--sql-join");
  const auto print = [&](topn::io::printer& out, const auto& ids) {
    for (const auto& [id, tables] : ids) {
      const auto [price_rows, price] = std::get<0>(tables);
      const auto [count_rows, count] = std::get<1>(tables);
      if (as_sql && (price_rows == 0 || count_rows == 0)) continue;
      // A join repeats each row once for every row that it matches in the other table.
      const auto total = [&](double sum, std::uint64_t matches) {
        return topn::io::rounded(as_sql ? sum * static_cast<double>(matches) : sum);
      };
      out.write("ID = ", id).tab().write("Sum(Count)=", total(count, price_rows));
      out.write("    Sum(Price)=", total(price, count_rows)).line();
    }
  };

  const bool has_two_files = job.has("--a") || job.has("--b");
  if (has_two_files) job.use_labelled_paths({{"--a", "A"}, {"--b", "B"}});
  const auto all_in_order = topn::bottom(SIZE_MAX, topn::element<0>);
  job.run<Entry>({has_two_files ? topn::io::path_label : "table", "id", "value"}, per_id.sorted(),
                 print, all_in_order);
}

}  // namespace

int main(int argc, char** argv) {
  return jobs::run_program(
      argc, argv,
      {.name = "join_totals",
       .summary =
           "Totals for each id, in lines such as \"A 1 2.4\" (a price) and \"B 2 8\" (a count).",
       .example = "join_totals --sql-join tables.txt",
       .fields = {{"table", 1}, {"id", 2}, {"value", 3}},
       .modes = {{join_totals}},
       .options = {{"--a PATH", "the prices, with the fields id, value", jobs::affects::paths},
                   {"--b PATH", "the counts, likewise", jobs::affects::paths},
                   {"--sql-join", "count each row once for each match, as SQL's JOIN does"}}});
}
