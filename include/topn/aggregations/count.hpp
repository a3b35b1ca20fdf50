#pragma once

#include <topn/core/aggregation.hpp>

#include <cstdint>

namespace topn {

/// The type of `count()`.
struct count_t {
  template <class Row>
  static constexpr bool is_inert = true;

  static constexpr std::uint64_t start() noexcept { return 0; }
  static constexpr void add(std::uint64_t& rows, const auto& /*row*/) noexcept { ++rows; }
  static constexpr void add_batch(std::uint64_t& rows, const batch auto& more) {
    rows += more.size();
  }
  static constexpr void merge(std::uint64_t& rows, std::uint64_t later) noexcept { rows += later; }
  static constexpr std::uint64_t result(std::uint64_t rows) noexcept { return rows; }

  /// A window need keep no rows.
  struct counting_queue {
    std::uint64_t rows = 0;

    void push(const auto& /*agg*/, const auto& /*row*/) noexcept { ++rows; }
    void pop(const auto& /*agg*/) noexcept { --rows; }
    void pop_many(const auto& /*agg*/, std::size_t count) noexcept { rows -= count; }
    [[nodiscard]] std::uint64_t result(const auto& agg) const { return agg.result(rows); }
  };
  template <class Row>
  static counting_queue queue() noexcept {
    return {};
  }

  template <class Row>
  static void describe(auto& shape) {
    shape.kind("count");
  }
  static void save(auto& out, std::uint64_t rows) { out.write_varint(rows); }
  template <class Row>
  static std::uint64_t load(auto& in) {
    return in.read_varint();
  }
};

/// The number of rows, as a `std::uint64_t`.
[[nodiscard]] constexpr count_t count() noexcept { return {}; }

}  // namespace topn
