#include <support/law.hpp>
#include <topn/aggregations/count.hpp>

TEST_CASE("count counts rows") {
  for (const std::size_t n : {0U, 1U, 1000U}) {
    topn::test::check_law(std::vector<int>(n), topn::count(), n);
  }
}
