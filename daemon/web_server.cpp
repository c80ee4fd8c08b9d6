#include "daemon/web_server.hpp"

#include "config/web_config.hpp"

namespace clrtap {

WebServer::WebServer(EventLoop& loop, exporters::HttpServer::Handler handler, Health& health)
    : loop_{loop}, handler_{std::move(handler)}, health_{health} {}

void WebServer::configure(const config::Web& web) {
  const exporters::WebSecurity security = config::load_web_config(web.config_file);
  if (server_ && web.listen_address == web_.listen_address && web.timeout == web_.timeout) {
    server_->secure(security);
  } else {
    const bool was_listening = server_ != nullptr;
    server_.reset();  // The new address may overlap the old.
    try {
      listen(web, security);
    } catch (const std::runtime_error&) {
      if (was_listening) {
        listen(web_, security_);
      }
      throw;
    }
  }
  web_ = web;
  security_ = security;
  file_times_ = file_times();
}

void WebServer::listen(const config::Web& web, const exporters::WebSecurity& security) {
  auto server = std::make_unique<exporters::HttpServer>(loop_, web.listen_address, web.timeout,
                                                        handler_, health_);
  server->secure(security);
  server_ = std::move(server);
  log::info("serving {}://{}/metrics", security.tls ? "https" : "http", server_->address().text());
}

std::vector<std::filesystem::file_time_type> WebServer::file_times() const {
  const exporters::TlsSettings tls = security_.tls.value_or(exporters::TlsSettings{});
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
    // An editor empties a file before it writes it, and that must not open the door for a moment.
    const exporters::WebSecurity next = config::load_web_config(web_.config_file);
    if ((security_.tls && !next.tls) ||
        (!security_.password_hashes.empty() && next.password_hashes.empty())) {
      throw std::runtime_error{"turning off TLS or passwords takes a reload"};
    }
    server_->secure(next);
    security_ = next;
    file_times_ = file_times();
    log::info("the web config or its certificates have been reloaded");
  } catch (const std::runtime_error& error) {
    log::error("keeping the old web config: {}", error.what());
  }
}

}  // namespace clrtap
