#pragma once

#include <string>

#include "base/endpoint.hpp"

namespace clrtap::net {

/// Where an HTTP server is, and what it wants from a client.
struct HttpAccess {
  Endpoint address;
  bool tls = false;         // The server's certificate must be trusted, and be for `address`.
  std::string certificate;  // A PEM file with a client's certificate and key, or empty.
  std::string login;        // "USER:PASSWORD", or empty.
};

}  // namespace clrtap::net
