#pragma once

#include <memory>
#include <vector>

#include "net/http_server.hpp"
#include "net/settings.hpp"

namespace clrtap {

/// The HTTP server as the config has it. Certificates and passwords take effect when their files
/// change, without a reload.
class WebServer {
 public:
  WebServer(EventLoop& loop, net::HttpServer::Handler handler, Health& health);

  /// Throws std::runtime_error, and then goes on as before.
  void configure(const net::WebSettings& web);
  /// Applies the web config file and the certificates if they have changed. Call it every few
  /// seconds.
  void follow_files();
  void close() { server_.reset(); }

 private:
  void apply(const net::WebSettings& web, const net::WebSecurity& security);
  [[nodiscard]] std::vector<std::filesystem::file_time_type> file_times() const;

  net::WebSettings web_;
  net::WebSecurity security_;
  std::vector<std::filesystem::file_time_type> file_times_;
  std::unique_ptr<net::HttpServer> server_;
};

}  // namespace clrtap
