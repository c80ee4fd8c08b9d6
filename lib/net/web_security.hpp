#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clrtap::net {

struct TlsSettings {
  enum class Clients : std::uint8_t { not_asked, asked, need_any, verified_if_given, verified };

  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_authorities;
  Clients clients = Clients::not_asked;
  int min_version = 0x0303;  // As on the wire: TLS 1.2.
  int max_version = 0;       // The newest.
};

/// What Prometheus's web config file says.
struct WebSecurity {
  std::optional<TlsSettings> tls;
  std::map<std::string, std::string> password_hashes;  // bcrypt, by user. Empty lets anyone in.
  std::vector<std::pair<std::string, std::string>> headers;
};

/// Reads a web config file as Prometheus's exporters take it, or gives no security for an empty
/// path. Keys that clrtap cannot honour are errors. Throws config::Error.
WebSecurity load_web_config(const std::filesystem::path& file);

}  // namespace clrtap::net
