#include <topn/topn.hpp>

#include <iostream>

struct Order {
  std::string user;
  double fee;
};

int main() {
  const std::vector<Order> orders = {{"ash", 10}, {"elm", 910}, {"ash", 701}, {"ash", 11.5}};
  const auto stats = topn::all(topn::sum(&Order::fee), topn::top(2, &Order::fee));
  for (const auto& [user, result] : topn::aggregate(orders, topn::group_by(&Order::user, stats))) {
    const auto& [total, dearest] = result;
    std::cout << user << " paid " << total << ", at most " << dearest[0].fee << " at once\n";
  }
}
