#include "net/web_security.hpp"

#include "config/setters.hpp"
#include "net/tls.hpp"

namespace clrtap::net {
namespace {

using config::choice, config::Schema, config::Value;

Schema tls_schema(TlsSettings& tls, const std::filesystem::path& folder) {
  using enum TlsSettings::Clients;
  const config::Choices<int> versions{{"TLS12", 0x0303}, {"TLS13", 0x0304}};
  return {
      {"cert_file", config::file(tls.certificate, folder)},
      {"key_file", config::file(tls.key, folder)},
      {"client_ca_file", config::file(tls.client_authorities, folder)},
      {"client_auth_type", choice(tls.clients, {{"NoClientCert", not_asked},
                                                {"RequestClientCert", asked},
                                                {"RequireAnyClientCert", need_any},
                                                {"VerifyClientCertIfGiven", verified_if_given},
                                                {"RequireAndVerifyClientCert", verified}})},
      {"min_version", choice(tls.min_version, versions)},
      {"max_version", choice(tls.max_version, versions)},
  };
}

TlsSettings parse_tls(const Value& section, const std::filesystem::path& folder) {
  TlsSettings tls;
  config::apply(tls_schema(tls, folder), section);
  if (tls.certificate.empty() || tls.key.empty()) {
    section.fail("expected both cert_file and key_file");
  }
  if (tls.client_authorities.empty() == (tls.clients >= TlsSettings::Clients::verified_if_given)) {
    section.fail(
        "client_ca_file goes with a client_auth_type of RequireAndVerifyClientCert or "
        "VerifyClientCertIfGiven, and each needs the other");
  }
  try {
    make_tls_context(tls);
  } catch (const std::runtime_error& error) {
    section.fail(error.what());
  }
  return tls;
}

void parse_users(const Value& section, std::map<std::string, std::string>& hashes) {
  static const Pattern bcrypt{R"(\$2[aby]\$(0[4-9]|1[0-6])\$[./A-Za-z0-9]{53})"};
  for (const auto& [user, hash] : section.entries()) {
    if (!bcrypt.matches_all_of(hash.text())) {
      // Not quoted: it may be the password itself.
      hash.fail("expected a bcrypt hash of cost 16 at most, as from `htpasswd -nBC 10 USER`");
    }
    hashes[user] = hash.text();
  }
}

void parse_headers(const Value& section, WebSecurity& security) {
  static const Pattern allowed{
      "Strict-Transport-Security|X-Content-Type-Options|X-Frame-Options|X-XSS-Protection|"
      "Content-Security-Policy"};
  static const Pattern one_line{"[ -~]{1,1000}"};
  for (const auto& [name, value] : section.entries()) {
    if (!allowed.matches_all_of(name) || !one_line.matches_all_of(value.text())) {
      value.fail("expected one of the five security headers that Prometheus allows, on one line");
    }
    security.headers.emplace_back(name, value.text());
  }
}

}  // namespace

WebSecurity load_web_config(const std::filesystem::path& file) {
  WebSecurity security;
  const Schema schema{
      {"tls_server_config",
       [&](const Value& value) { security.tls = parse_tls(value, file.parent_path()); }},
      {"basic_auth_users",
       [&](const Value& value) { parse_users(value, security.password_hashes); }},
      {"http_server_config.headers", [&](const Value& value) { parse_headers(value, security); }},
      {"http_server_config.http2",
       [](const Value& value) { std::ignore = value.flag(); }},  // Clients fall back to HTTP/1.1.
  };
  config::apply(schema, config::parse_document(config::read_document(file), file));
  return security;
}

}  // namespace clrtap::net
