#pragma once

#include "base/endpoint.hpp"
#include "views/text_table.hpp"

namespace clrtap::commands {

/// How to reach a daemon's web server.
struct DaemonAccess {
  Endpoint address;
  bool tls = false;         // The server's certificate must be trusted, and be for `address`.
  std::string certificate;  // A PEM file with a client's certificate and key, or empty.
  std::string login;        // "USER:PASSWORD", or empty.
};

/// Asks a running daemon for its table. Throws std::runtime_error with the cause.
views::Overview fetch_overview(const DaemonAccess& daemon);

}  // namespace clrtap::commands
