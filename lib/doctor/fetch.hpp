#pragma once

#include <optional>
#include <string>

#include "base/endpoint.hpp"
#include "net/http_reply.hpp"

namespace clrtap::doctor {

/// Where a client on this host reaches a server that listens at `address`.
Endpoint reachable(Endpoint address);

/// A GET in plain HTTP. Nothing if there is no whole answer in time.
std::optional<HttpReply> fetch(const Endpoint& address, const std::string& path);

}  // namespace clrtap::doctor
