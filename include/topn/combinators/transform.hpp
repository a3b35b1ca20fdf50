#pragma once

#include <topn/combinators/adaptor.hpp>

namespace topn {
namespace detail::inline TOPN_TARGET {

/// The rows of another batch, seen through a projection that is as cheap to repeat as to store.
template <class Rows, class F>
struct projected_batch {
  Rows rows;
  const F* f;

  [[nodiscard]] std::size_t size() const noexcept { return rows.size(); }
  decltype(auto) operator[](std::size_t i) const { return project(*f, rows[i]); }
  [[nodiscard]] projected_batch subspan(std::size_t offset, std::size_t count) const {
    return {rows.subspan(offset, count), f};
  }
};

template <class F>
struct map_step {
  static constexpr bool drops_rows = false;
  [[no_unique_address]] F f;

  template <class Row>
  using output = typename row_of<key_t<F, Row>>::type;
  template <class Row>
  static constexpr bool is_inert = is_inert_key<F, Row>;

  template <class Given>
  TOPN_INLINE void one(const Given& row, const auto& next) const {
    if constexpr (std::same_as<key_t<F, Given>, output<Given>>) {
      next(project(f, row));
    } else {
      next(output<Given>(project(f, row)));
    }
  }

  template <class Ids, class Rows>
  void many(Ids ids, const Rows& rows, const auto& next) const {
    using Output = output<batch_row_t<Rows>>;
    const auto ids_from = [&]([[maybe_unused]] std::size_t offset) {
      if constexpr (std::is_null_pointer_v<Ids>) {
        return ids;
      } else {
        return ids + offset;
      }
    };
    if constexpr (has_key_array<Rows, F>) {
      next(ids, std::span<const Output>(key_array(rows, f), rows.size()));
    } else if constexpr (std::same_as<projected_t<F, batch_row_t<Rows>>, const Output&>) {
      next(ids, projected_batch<Rows, F>{rows, &f});
    } else if constexpr (light_row<Output>) {
      for_each_block(rows, [&](const Rows& block, std::size_t offset) {
        row_block<Output> outputs;
        for (std::size_t i = 0; i < block.size(); ++i) {
          outputs.put(i, project(f, read_ahead(block, i)));
        }
        next(ids_from(offset), outputs.first(block.size()));
      });
    } else {
      std::vector<Output> outputs;
      outputs.reserve((std::min)(rows.size(), block_rows));
      for_each_block(rows, [&](const Rows& block, std::size_t offset) {
        outputs.clear();
        for (std::size_t i = 0; i < block.size(); ++i) {
          outputs.emplace_back(project(f, read_ahead(block, i)));
        }
        next(ids_from(offset), std::span<const Output>(outputs));
      });
    }
  }
};

}  // namespace detail::inline TOPN_TARGET

/// The type of `transform(f, agg)`.
template <projection F, aggregation_like Agg>
struct transform_t : detail::adaptor<detail::map_step<F>, Agg> {
  using detail::adaptor<detail::map_step<F>, Agg>::adaptor;
};

/// `agg` over `f(row)` in place of each row.
template <projection F, aggregation_like Agg>
[[nodiscard]] constexpr transform_t<F, Agg> transform(F f, Agg agg) {
  return {{std::move(f)}, std::move(agg)};
}

}  // namespace topn
