#pragma once

#include <string>

#include "base/asio.hpp"
#include "net/http_reply.hpp"

namespace clrtap {

/// A GET in plain HTTP/1.0, whose reply ends with the connection or at about `max_size`. Throws as
/// `client` does, and leaves it open.
Task<HttpReply> http_get(TcpClient& client, Endpoint server, std::string path,
                         std::size_t max_size);

}  // namespace clrtap
