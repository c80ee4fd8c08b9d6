#pragma once

// Each parser throws std::invalid_argument with what it expected.

#include <string>
#include <string_view>

#include "base/endpoint.hpp"
#include "base/time.hpp"

namespace clrtap::config {

/// "500ms", "10s", "1.5m", "1h30m". The limits are written the same way.
Nanos parse_duration(std::string_view text, std::string_view least, std::string_view most);
/// "64MiB", "1.5 GB", "512k". A bare k, M or G is binary, as in LTTng and systemd.
std::uint64_t parse_size(std::string_view text, std::string_view least, std::string_view most);
std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);

/// A regular expression with two groups: an IPv6 address that was in brackets, or else a name.
constexpr std::string_view host_pattern = R"((?:\[([0-9A-Fa-f:.]+)\]|([A-Za-z0-9_.-]+)))";
/// The port that `digits` spell, or `otherwise` if there are none.
std::uint16_t port_or(const std::string& digits, unsigned otherwise, std::uint64_t least = 1);

/// "HOST:PORT" or "[IPV6]:PORT". The port may be left out if there is a default.
Endpoint parse_endpoint(const std::string& text, std::uint16_t default_port);
/// The same, but ":PORT" gives an empty host, which means every interface. Port 0 is any free one.
Endpoint parse_listen_address(const std::string& text);

}  // namespace clrtap::config
