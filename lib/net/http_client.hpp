#pragma once

#include "base/asio.hpp"
#include "net/http_access.hpp"

namespace clrtap::net {

struct HttpReply {
  unsigned status = 0;  // Zero if no whole reply came.
  std::string body;
  std::string error;  // Why no whole reply came.
  /// The server hung up or spoke another protocol, as one that wants TLS does.
  bool is_not_http = false;
};

/// One GET on a new connection, which is closed afterwards. The client's timeout applies once to
/// connecting and once to all the rest. A body of more than `max_size` bytes is an error.
/// Throws std::runtime_error only if the client's certificate cannot be read.
Task<HttpReply> http_get(TcpClient& client, HttpAccess server, std::string path,
                         std::size_t max_size);

/// A blocking http_get(), for subcommands, which have no event loop.
HttpReply fetch(const HttpAccess& server, const std::string& path, Nanos timeout);

}  // namespace clrtap::net
