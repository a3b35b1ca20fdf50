#pragma once

#include <topn/combinators/adaptor.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

template <class Pred>
struct filter_step {
  static constexpr bool drops_rows = true;
  [[no_unique_address]] Pred pred;

  template <class Row>
  using output = Row;
  template <class Row>
  static constexpr bool is_inert = is_inert_key<Pred, Row>;

  template <class Given>
  TOPN_INLINE void one(Given&& row, const auto& next) const {
    if (project(pred, row)) next(std::forward<Given>(row));
  }

  /// `pred` as a function that gives a bool.
  [[nodiscard]] auto test() const {
    return [this](const auto& row)
               TOPN_INLINE_LAMBDA { return static_cast<bool>(project(pred, row)); };
  }

  /// Writes every row's entry and counts only those that pass, so that no branch depends on
  /// `pred`. Numbers are copied, which keeps them on the vector path.
  template <class Ids, class Rows>
  void many(Ids ids, const Rows& rows, const auto& next) const {
    using Row = batch_row_t<Rows>;
    for_each_block(rows, [&](const Rows& block, std::size_t offset) {
      std::conditional_t<std::is_arithmetic_v<Row>, Row, std::uint32_t> entries[block_rows];
      [[maybe_unused]] group_id groups[block_rows];
      std::size_t passed = 0;
      for (std::size_t i = 0; i < block.size(); ++i) {
        if constexpr (std::is_arithmetic_v<Row>) {
          entries[passed] = block[i];
        } else {
          entries[passed] = static_cast<std::uint32_t>(i);
        }
        if constexpr (!std::is_null_pointer_v<Ids>) groups[passed] = ids[offset + i];
        passed += static_cast<bool>(project(pred, read_ahead(block, i)));
      }
      Ids passed_ids = nullptr;
      if constexpr (!std::is_null_pointer_v<Ids>) passed_ids = groups;
      if constexpr (std::is_arithmetic_v<Row>) {
        next(passed_ids, std::span<const Row>(entries, passed));
      } else {
        next(passed_ids, picked_batch<Rows>{block, {entries, passed}});
      }
    });
  }
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `where(pred, agg)`.
template <projection Pred, aggregation_like Agg>
struct where_t : detail::adaptor<detail::filter_step<Pred>, Agg> {
  using detail::adaptor<detail::filter_step<Pred>, Agg>::adaptor;
};

/// `agg` over the rows for which `pred` is true.
template <projection Pred, aggregation_like Agg>
[[nodiscard]] constexpr where_t<Pred, Agg> where(Pred pred, Agg agg) {
  return {{std::move(pred)}, std::move(agg)};
}

}  // namespace topn
