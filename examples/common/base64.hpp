#pragma once

// Base64 with padding, as in RFC 4648.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jobs {

[[nodiscard]] std::string to_base64(std::span<const std::byte> bytes);

/// Empty for any text that `to_base64` would not have written.
[[nodiscard]] std::optional<std::vector<std::byte>> from_base64(std::string_view text);

}  // namespace jobs
