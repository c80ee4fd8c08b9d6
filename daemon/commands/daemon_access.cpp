#include "daemon/commands/daemon_access.hpp"

#include <cstdlib>

#include "config/values.hpp"
#include "daemon_config/config.hpp"

namespace clrtap::commands {
namespace {

/// Where a client on this host reaches a server that listens at `address`.
Endpoint reachable(Endpoint address) {
  if (address.host.empty() || address.host == "0.0.0.0") {
    address.host = "127.0.0.1";
  } else if (address.host == "::") {
    address.host = "::1";
  }
  return address;
}

}  // namespace

net::HttpAccess daemon_access(const std::filesystem::path& config_file, std::string_view address) {
  // Credentials come from the environment, because other users can read a command line.
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string{value != nullptr ? value : ""};
  };
  net::HttpAccess daemon{.tls = address.starts_with("https://"),
                         .certificate = variable("CLRTAP_CERTIFICATE"),
                         .login = variable("CLRTAP_LOGIN")};
  if (address.empty()) {
    daemon.address = reachable(config::load(config_file).web.listen_address);
    return daemon;
  }
  if (daemon.tls || address.starts_with("http://")) {
    address.remove_prefix(address.find("//") + 2);
    address.remove_suffix(address.ends_with('/') ? 1 : 0);
  }
  const Endpoint usual = net::WebSettings{}.listen_address;
  try {
    daemon.address = config::parse_endpoint(std::string{address}, usual.port);
  } catch (const std::invalid_argument&) {
    throw std::runtime_error{"--address takes HOST:PORT or https://HOST:PORT, such as " +
                             usual.text()};
  }
  return daemon;
}

}  // namespace clrtap::commands
