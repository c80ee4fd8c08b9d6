#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/endpoint.hpp"
#include "base/event_loop.hpp"
#include "base/health.hpp"
#include "net/web_security.hpp"

namespace clrtap::net {

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
};

/// Answers GET and HEAD, with gzip where the client takes it.
class HttpServer {
 public:
  /// Past this many connections, the one that has been quiet longest is closed.
  static constexpr std::size_t max_connections = 64;
  /// The same happens when slow clients have left this many bytes of responses unread.
  static constexpr std::size_t max_unsent_bytes = std::size_t{256} * 1024 * 1024;
  static constexpr std::uint32_t max_header_size = 16 * 1024;

  /// Takes the request's target: the path, and any query.
  using Handler = std::function<HttpResponse(std::string_view target)>;

  struct Settings {
    /// An empty host means every interface, over IPv4 and IPv6.
    Endpoint address;
    /// The time that a client has to send a request. It has six times as long to read the response.
    Nanos timeout = 0;
    WebSecurity security;
  };

  /// The server listens from the first call of configure().
  HttpServer(EventLoop& loop, Handler handler, Health& health);
  ~HttpServer();

  /// Throws std::runtime_error if the address or the certificates cannot be used. The server then
  /// goes on as before.
  void configure(const Settings& settings);
  /// The address that is bound, with the port that the kernel chose for port 0.
  [[nodiscard]] Endpoint address() const;

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace clrtap::net
