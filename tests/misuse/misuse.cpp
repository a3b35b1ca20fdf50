// Each case must fail to compile with one error, which has the text of the comment on its line.

#include <topn/topn.hpp>

struct order {
  int id;
  double fee;
};

struct opaque {
  bool operator==(const opaque&) const = default;
};

void misuse([[maybe_unused]] const std::vector<order>& orders,
            [[maybe_unused]] const std::vector<int>& numbers,
            [[maybe_unused]] const std::vector<opaque>& things) {
#ifdef comparator_as_key  // a comparator stands in the key's place
  (void)topn::aggregate(numbers, topn::top(3, std::greater<>()));
#endif
#ifdef comparator_as_key_of_max_by  // a comparator stands in the key's place
  (void)topn::aggregate(orders,
                        topn::max_by([](const order& a, const order& b) { return a.fee < b.fee; }));
#endif
#ifdef key_of_another_row  // the key can't be called on a const row
  (void)topn::aggregate(numbers, topn::minimum(&order::fee));
#endif
#ifdef comparator_of_rows  // the comparator can't be called on two const keys
  (void)topn::top_indices(orders, 3, &order::fee,
                          [](const order& a, const order& b) { return a.fee < b.fee; });
#endif
#ifdef fractional_k  // a count such as k must be an integer
  (void)topn::aggregate(numbers, topn::top(2.5));
#endif
#ifdef key_with_no_order  // the key has no order
  (void)topn::aggregate(orders, topn::top(3));
#endif
#ifdef value_with_no_order  // the key has no order
  (void)topn::aggregate(orders, topn::minmax());
#endif
#ifdef key_with_no_hash  // the group key has no hash
  (void)topn::aggregate(things, topn::group_by(std::identity(), topn::count()));
#endif
#ifdef two_tie_modes  // choose one of with_ties(), dense() and distinct_keys()
  (void)topn::top(3).dense().with_ties();
#endif
}
