#include "daemon/service/web_server.hpp"

#include "base/log.hpp"
#include "net/web_security.hpp"

namespace clrtap {

WebServer::WebServer(EventLoop& loop, net::HttpServer::Handler handler, Health& health)
    : server_{std::make_unique<net::HttpServer>(loop, std::move(handler), health)} {}

void WebServer::configure(const net::WebSettings& web) {
  if (!server_) {
    return;  // A reload has come while the daemon stops.
  }
  apply(web, net::load_web_config(web.config_file));
  log::info("serving {}://{}/metrics", security_.tls ? "https" : "http", server_->address().text());
}

void WebServer::apply(const net::WebSettings& web, const net::WebSecurity& security) {
  server_->configure({web.listen_address, web.timeout, security});
  web_ = web;
  security_ = security;
  file_times_ = file_times();
}

std::vector<std::filesystem::file_time_type> WebServer::file_times() const {
  const net::TlsSettings tls = security_.tls.value_or(net::TlsSettings{});
  std::vector<std::filesystem::file_time_type> times;
  for (const auto& file : {web_.config_file, tls.certificate, tls.key, tls.client_authorities}) {
    std::error_code absent;
    times.push_back(std::filesystem::last_write_time(file, absent));
  }
  return times;
}

void WebServer::follow_files() {
  if (!server_ || web_.config_file.empty() || file_times() == file_times_) {
    return;
  }
  try {
    // An editor empties a file before it writes it, which must not turn off TLS or passwords for a
    // moment.
    const net::WebSecurity next = net::load_web_config(web_.config_file);
    if ((security_.tls && !next.tls) ||
        (!security_.password_hashes.empty() && next.password_hashes.empty())) {
      throw std::runtime_error{"turning off TLS or passwords takes a reload"};
    }
    apply(web_, next);
    log::info("the web config or its certificates have been reloaded");
  } catch (const std::runtime_error& error) {
    log::error("keeping the old web config: {}", error.what());
  }
}

}  // namespace clrtap
