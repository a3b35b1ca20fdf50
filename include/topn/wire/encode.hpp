#pragma once

#include <topn/core/accumulator.hpp>
#include <topn/core/storage.hpp>
#include <topn/wire/envelope.hpp>

namespace topn {

/// Bytes as programs hold them: contiguous `std::byte`s, `char`s or `unsigned char`s.
template <class Bytes>
concept byte_range =
    std::ranges::contiguous_range<const Bytes> && std::ranges::sized_range<const Bytes> &&
    sizeof(std::ranges::range_value_t<const Bytes>) == 1;

/// The partial state of `acc` as bytes, which are the same from every compiler and processor.
/// Callables are not part of them, so a `tag` can name what they do.
template <class Row, class Agg>
TOPN_ENTRY [[nodiscard]] std::vector<std::byte> encode(const accumulator<Row, Agg>& acc,
                                                       std::string_view tag = {}) {
  byte_writer out = detail::begin_envelope(detail::signature_of<Row>(acc.aggregation()), tag);
  detail::save(acc.aggregation(), out, acc.state());
  return detail::seal_envelope(out);
}

/// The accumulator that `encode` was given. Throws `decode_error` if the bytes are truncated or
/// altered, break an invariant of the state, or come from another shape of aggregation or tag.
template <class Row, aggregation<Row> Agg, byte_range Bytes = std::span<const std::byte>>
TOPN_ENTRY [[nodiscard]] accumulator<Row, Agg> decode(const Agg& agg, const Bytes& bytes,
                                                      std::string_view tag = {}) {
  byte_reader in =
      detail::open_envelope(std::as_bytes(std::span(bytes)), detail::signature_of<Row>(agg), tag);
  accumulator<Row, Agg> acc(agg, detail::load<Row>(agg, in));
  in.require(in.remaining() == 0, "bytes are left over after the state");
  return acc;
}

}  // namespace topn
