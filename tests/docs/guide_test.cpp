// The manual's excerpts, and the answers that it gives for them.

#include <topn/topn.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cmath>

namespace {

struct Order {
  int id;
  std::string user;
  double fee;
};

std::vector<Order> some_orders() {
  return {{1, "ash", 10}, {2, "elm", 900}, {3, "ash", 700}, {4, "oak", 700}, {5, "ash", 250}};
}

struct any_negative {
  static bool start() { return false; }
  static void add(bool& state, double row) { state = state || row < 0; }
  static void merge(bool& state, bool later) { state = state || later; }
  static bool result(bool state) { return state; }
};

}  // namespace

TEST_CASE("the four classic queries") {
  const std::vector<Order> orders = some_orders();

  const auto dearest = topn::aggregate(orders, topn::top(2, &Order::fee));
  CHECK(dearest[1].id == 3);

  const auto with_ties = topn::aggregate(orders, topn::top(2, &Order::fee).with_ties());
  CHECK(with_ties.size() == 3);

  const auto per_user =
      topn::aggregate(orders, topn::group_by(&Order::user, topn::top(2, &Order::fee)));
  CHECK(per_user[0].second[1].id == 5);

  const auto best_users =
      topn::aggregate(orders, topn::top_groups(2, &Order::user, topn::sum(&Order::fee)));
  CHECK(best_users == std::vector<std::pair<std::string, double>>{{"ash", 960}, {"elm", 900}});
}

TEST_CASE("accumulators merge in order") {
  const std::vector<Order> monday = some_orders(), tuesday = some_orders();

  auto week = topn::make_accumulator<Order>(topn::group_by(&Order::user, topn::count()));
  week.add_range(monday);
  auto day = week.fresh();
  for (const Order& order : tuesday) day.add(order);
  week.merge(std::move(day));
  const std::optional<std::uint64_t> orders_of_ash = week.find("ash");

  CHECK(orders_of_ash == 6U);
}

TEST_CASE("nearest neighbours") {
  using Point = std::array<float, 2>;
  const std::vector<Point> points = {{0, 0}, {5, 5}, {1, 1}, {9, 0}};
  const Point query = {4, 4};

  const auto distance = [&](const Point& p) {
    return std::hypot(p[0] - query[0], p[1] - query[1]);
  };
  const std::vector<std::size_t> nearest = topn::bottom_indices(points, 2, distance);

  CHECK(nearest == std::vector<std::size_t>{1, 2});

  const std::vector<float> scores = {0.1F, 0.9F, 0.4F};
  const std::vector<std::int64_t> ids = {70, 71, 72};

  const auto hits = topn::aggregate(topn::zip(scores, ids), topn::top(2, topn::element<0>));

  CHECK(std::get<1>(hits[1]) == 72);
}

TEST_CASE("a leaderboard") {
  struct Player {
    std::string name;
    int score;
  };
  const std::vector<Player> players = {{"oak", 7}, {"elm", 9}, {"ash", 7}, {"fir", 2}};

  const auto by_score_then_name = topn::by(&Player::score, topn::reversed(&Player::name));
  const auto board = topn::aggregate(players, topn::top(3, by_score_then_name));
  const auto medals = topn::aggregate(players, topn::top(2, &Player::score).dense().ranked());

  CHECK(board[1].name == "ash");
  CHECK(medals[2].rank == 2);
}

TEST_CASE("top customers") {
  const std::vector<Order> orders = some_orders();

  const auto is_large = [](const Order& order) { return order.fee >= 100; };
  const auto stats = topn::all(topn::sum(&Order::fee), topn::where(is_large, topn::count()),
                               topn::max_by(&Order::fee));
  const auto customers = topn::aggregate(
      topn::parallel{}, orders, topn::top_groups(10, &Order::user, stats, topn::element<0>));

  const auto& [total, large_orders, dearest] = customers[0].second;
  CHECK(total == 960);
  CHECK(large_orders == 2);
  CHECK(dearest->id == 3);
}

TEST_CASE("an aggregation of one's own") {
  const std::vector<Order> orders = {{1, "ash", 5}, {2, "elm", -1}};

  const auto refunded = topn::group_by(&Order::user, topn::transform(&Order::fee, any_negative{}));

  CHECK(topn::aggregate(orders, refunded) ==
        std::vector<std::pair<std::string, bool>>{{"ash", false}, {"elm", true}});
}
