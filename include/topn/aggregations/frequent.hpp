#pragma once

#include <topn/aggregations/frequent_summary.hpp>
#include <topn/core/inert.hpp>
#include <topn/core/shape.hpp>
#include <topn/select/best_rows.hpp>

namespace topn {

/// A key that `frequent` lists. Its true weight lies from `lower` to `upper`.
template <class Key, class Weight = std::uint64_t>
struct heavy_hitter {
  Key key;
  Weight lower;
  Weight upper;

  friend bool operator==(const heavy_hitter&, const heavy_hitter&) = default;
};

/// The default weight: 1 for every row.
struct unit_weight {
  constexpr std::uint64_t operator()(const auto& /*row*/) const noexcept { return 1; }
};

/// The type of `frequent(capacity, key, weight)`.
template <projection Key, projection Weight>
class frequent_t {
  static constexpr bool is_weighted = !std::same_as<Weight, unit_weight>;

 public:
  template <class Row>
  static constexpr bool is_inert = !is_weighted && detail::is_inert_key<Key, Row>;
  template <class Row>
  static constexpr bool prefers_batches = true;

  constexpr frequent_t(std::size_t capacity, Key key, Weight weight)
      : capacity_(capacity), key_(std::move(key)), weight_(std::move(weight)) {}

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto start() const {
    using Given = detail::present_t<detail::key_t<Weight, Row>>;
    static_assert(std::is_arithmetic_v<Given> && (std::floating_point<Given> || sizeof(Given) <= 8),
                  "topn: a weight must be a number; for a duration, use its count()");
    using Total = std::conditional_t<std::floating_point<Given>, double, std::uint64_t>;
    using Room = std::conditional_t<is_weighted, std::uint16_t, std::uint8_t>;
    using Kept = detail::owned_t<detail::key_t<Key, Row>>;
    return detail::frequent_summary<Kept, Total, Room>(capacity_);
  }

  template <class Summary>
  TOPN_INLINE void add(Summary& summary, const auto& row) const {
    const auto given = detail::project(weight_, row);
    if (!detail::is_present(given)) return;
    const auto weight = checked_weight<Summary>(detail::present(given));
    summary.add_to_total(weight);
    summary.add(detail::project(key_, row), weight);
  }

  /// Keys that are temporaries, and weights that may be missing, go one row at a time.
  template <class Summary, batch Rows, class Row = detail::batch_row_t<Rows>>
    requires detail::outlives_key<detail::projected_t<Key, Row>> &&
             (!detail::optional_like<detail::key_t<Weight, Row>>)
  TOPN_ENTRY void add_batch(Summary& summary, const Rows& rows) const {
    detail::for_each_block(rows, [&](const Rows block, std::size_t /*offset*/) {
      const auto key_at = [&key = key_, block](std::size_t i) TOPN_INLINE_LAMBDA -> decltype(auto) {
        return detail::project(key, block[i]);
      };
      const auto fetch_next = [block]([[maybe_unused]] std::size_t i) TOPN_INLINE_LAMBDA {
        if constexpr (std::is_reference_v<decltype(block[i])>) {
          detail::prefetch_ahead(std::addressof(block[i]), detail::block_rows * sizeof(Row));
        }
      };
      if constexpr (is_weighted) {
        typename Summary::weight_type weights[detail::block_rows];
        typename Summary::weight_type total = 0;
        for (std::size_t i = 0; i < block.size(); ++i) {
          weights[i] = checked_weight<Summary>(detail::project(weight_, block[i]));
          total = Summary::checked_sum(total, weights[i]);
        }
        summary.add_to_total(total);
        summary.add_block(block.size(), key_at, fetch_next,
                          [&](std::size_t i) { return weights[i]; });
      } else {
        summary.add_to_total(block.size());
        summary.add_block(block.size(), key_at, fetch_next, unit_weight{});
      }
    });
  }

  template <class Summary>
  TOPN_ENTRY void merge(Summary& summary, Summary later) const {
    summary.merge(std::move(later));
  }

  template <class Summary>
  TOPN_ENTRY [[nodiscard]] auto result(const Summary& summary) const {
    using Total = typename Summary::weight_type;
    const std::vector<Total> excess = summary.excesses();
    detail::local_shortlist<> best;
    if (capacity_ != 0) {
      const detail::ranking<detail::direction::greatest, std::identity, std::less<>> highest{};
      detail::list_best<Total>(highest, std::span<const Total>(excess), {capacity_}, best);
    }
    std::vector<heavy_hitter<typename Summary::key_type, Total>> hitters;
    detail::reserve_large(hitters, best.size());
    for (const detail::candidate& listed : best) {
      const auto id = static_cast<group_id>(listed.position);
      hitters.push_back(
          {summary.key(id), summary.lower(id, excess[id]), summary.upper(excess[id])});
    }
    return hitters;
  }

  TOPN_ENTRY void clear(auto& summary) const { summary.clear(); }

  template <class Row>
  void describe(auto& shape) const {
    shape.kind("frequent");
    shape.parameter(capacity_);
    shape.template type<typename decltype(start<Row>())::key_type>();
    shape.template type<typename decltype(start<Row>())::weight_type>();
  }

  void save(auto& out, const auto& summary) const { summary.save(out); }

  template <class Row>
  TOPN_ENTRY [[nodiscard]] auto load(auto& in) const {
    auto summary = start<Row>();
    summary.load(in);
    return summary;
  }

 private:
  template <class Summary, class Given>
  TOPN_INLINE static auto checked_weight(Given given) {
    const auto weight = static_cast<typename Summary::weight_type>(given);
    if constexpr (std::is_signed_v<Given>) {
      if (std::integral<Given> ? given < 0 : !Summary::is_valid(weight)) fail_weight(given);
    }
    return weight;
  }

  TOPN_ENTRY [[noreturn]] TOPN_COLD static void fail_weight(auto weight) {
    detail::fail("a weight can't be negative, infinite or NaN: " + std::to_string(weight));
  }

  std::size_t capacity_;
  [[no_unique_address]] Key key_;
  [[no_unique_address]] Weight weight_;
};

/// The heaviest keys in O(capacity) memory: a `std::vector` of at most `capacity` `heavy_hitter`s,
/// highest `upper` first. With W the total weight, `upper - lower` is at most W / capacity, every
/// key above W / capacity is listed, and the bounds are equal while there are at most `capacity`
/// keys. That holds however rows are cut and merged, though the bounds themselves may differ.
/// Costs amortised O(1) a row. Throws `error` for a negative weight, and `sum_overflow` if W
/// overflows. A row whose weight is an empty optional is skipped.
template <class Count, projection Key = std::identity, projection Weight = unit_weight>
[[nodiscard]] constexpr frequent_t<Key, Weight> frequent(Count capacity, Key key = {},
                                                         Weight weight = {}) {
  return {detail::checked_count(capacity, "a capacity"), std::move(key), std::move(weight)};
}

}  // namespace topn
