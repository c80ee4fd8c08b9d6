#pragma once

#include <optional>
#include <string>

#include "support/endpoint.hpp"

namespace clrtap::doctor {

struct Reply {
  unsigned status =
      0;  // Zero if the peer closed without speaking HTTP, as one that wants TLS does.
  std::string body;
};

/// Where a client on this host reaches a server that listens at `address`.
Endpoint reachable(Endpoint address);

/// A GET in plain HTTP. Nothing if there is no whole answer in time.
std::optional<Reply> fetch(const Endpoint& address, const std::string& path);

}  // namespace clrtap::doctor
