#pragma once

#include <cstdint>
#include <string>

namespace clrtap {

struct Endpoint {
  std::string host;  // A name, or an address without brackets.
  std::uint16_t port = 0;

  /// The host as written in a URL: an IPv6 address is in brackets.
  [[nodiscard]] std::string url_host() const {
    return host.find(':') == std::string::npos ? host : "[" + host + "]";
  }
  [[nodiscard]] std::string text() const { return url_host() + ":" + std::to_string(port); }
  bool operator==(const Endpoint&) const = default;
};

}  // namespace clrtap
