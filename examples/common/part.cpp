#include "part.hpp"

#include "base64.hpp"

#include <topn/core/codec.hpp>
#include <topn/io/printer.hpp>
#include <topn/io/read.hpp>

namespace jobs {
namespace {

/// The most that the reader takes.
constexpr std::size_t max_line_bytes = std::size_t{1} << 29;

/// An engine sends lines with one key to one reducer.
std::string key_of(const part_label& label) {
  return label.is_combined ? "combined" : "piece-" + std::to_string(label.piece);
}

}  // namespace
}  // namespace jobs

template <>
struct topn::io::field<jobs::part> {
  static constexpr std::string_view expected = "an intact line from --stage map";

  static std::optional<jobs::part> parse(std::string_view line) {
    const std::size_t tab = line.find('\t');
    auto bytes = jobs::from_base64(line.substr(tab + 1));
    if (tab == std::string_view::npos || !bytes) return std::nullopt;
    try {
      byte_reader in(*bytes);
      auto label = in.read<jobs::part_label>();
      const std::string tag = label.tag();
      const auto written = std::as_bytes(std::span(tag));
      const auto [tag_end, state] = std::ranges::mismatch(written, *bytes);
      if (tag_end != written.end() || line.substr(0, tab) != jobs::key_of(label)) {
        return std::nullopt;
      }
      bytes->erase(bytes->begin(), state);
      return jobs::part{std::move(label), std::move(*bytes)};
    } catch (const decode_error&) {
      return std::nullopt;
    }
  }
};

namespace jobs {

std::string part_label::tag() const {
  topn::byte_writer out;
  out.write(*this);
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

void write_part(const part& whole) {
  const std::string tag = whole.label.tag();
  const auto label = std::as_bytes(std::span(tag));
  std::vector<std::byte> bytes(label.begin(), label.end());
  bytes.insert(bytes.end(), whole.state.begin(), whole.state.end());
  const std::string key = key_of(whole.label);
  const std::string value = to_base64(bytes);
  if (key.size() + 1 + value.size() > max_line_bytes) {
    throw topn::error("a part would exceed 512 MiB; use more parts, or more --reducers");
  }
  topn::io::printer out;
  out.line(key, value);
  out.flush();
}

void read_parts(const std::vector<std::string>& paths,
                const std::function<void(const part&)>& take) {
  const topn::io::options whole_lines{.columns = {topn::io::whole_line},
                                      .header = false,
                                      .max_line_bytes = max_line_bytes,
                                      .sample_lines = 1};
  for (const part& next : topn::io::read<part>(paths, whole_lines)) take(next);
}

}  // namespace jobs
