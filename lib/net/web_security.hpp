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

/// Throws std::runtime_error if the certificates or the key cannot be used.
void check_tls(const TlsSettings& settings);

}  // namespace clrtap::net
