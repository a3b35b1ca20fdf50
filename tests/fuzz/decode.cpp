// A libFuzzer target for `decode`. It seals its input in a valid envelope, so that every check
// behind the checksum is reached. The first byte picks a sample aggregation. The second says
// whether the rest is the state itself, or changes to a valid state, so that no seed corpus is
// needed.

#include <wire/samples.hpp>

#include <cstdlib>

namespace {

using topn::test::order;

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Agg>
std::vector<std::byte> sealed(const Agg& agg, bool is_change, std::span<const std::byte> input) {
  topn::byte_writer out = topn::detail::begin_envelope(topn::detail::signature_of<order>(agg), {});
  if (is_change) topn::detail::save(agg, out, topn::test::filled(agg).state());
  const std::span<std::byte> valid = out.bytes().subspan(topn::detail::header_bytes);
  const std::size_t overlap = std::min(valid.size(), input.size());
  for (std::size_t i = 0; i < overlap; ++i) valid[i] ^= input[i];
  out.write_bytes(input.subspan(overlap));
  return topn::detail::seal_envelope(out);
}

// Whatever decodes must be the one spelling of its state, and must stay sound when it is used.
template <class Agg>
void try_decoding(const Agg& agg, const std::vector<std::byte>& bytes) {
  std::optional<topn::accumulator<order, Agg>> acc;
  try {
    acc = topn::decode<order>(agg, bytes);
  } catch (const topn::decode_error&) {
    return;
  }
  require(topn::encode(*acc) == bytes);
  try {
    (void)acc->result();
    acc->add_range(topn::test::sample_orders());
    acc->merge(topn::decode<order>(agg, bytes));
    acc->merge(topn::test::filled(agg));
    (void)acc->result();
  } catch (const topn::sum_overflow&) {
    return;  // A valid state may hold a total that does not fit.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::span<const std::byte> input = std::as_bytes(std::span(data, size)).subspan(2);
  std::size_t sample = 0;
  topn::test::for_each_sample([&](const char* /*name*/, const auto& agg) {
    if (sample++ == data[0] % 32U) try_decoding(agg, sealed(agg, data[1] % 2 != 0, input));
  });
  return 0;
}
