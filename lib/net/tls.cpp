#include "net/tls.hpp"

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/impl/src.hpp>

#include "base/files.hpp"

namespace clrtap::net {
namespace {

namespace ssl = boost::asio::ssl;

/// As in Prometheus, each certificate in a file of authorities is trusted, even if it is no root.
void trust_intermediates(ssl::context& context) {
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.native_handle()),
                              X509_V_FLAG_PARTIAL_CHAIN);
}

}  // namespace

std::shared_ptr<ssl::context> make_tls_context(const TlsSettings& settings) {
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  const auto use = [](const std::filesystem::path& file, const auto& load) {
    const auto pem = read_file(file, std::size_t{16} * 1024 * 1024);
    if (!pem) {
      throw_errno("cannot read " + file.string());
    }
    try {
      load(boost::asio::buffer(*pem));
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error{"cannot use " + file.string() + ": " + error.code().message()};
    }
  };
  // Without a callback, OpenSSL would ask the terminal for an encrypted key's password.
  context->set_password_callback([](auto /*size*/, auto /*purpose*/) { return std::string{}; });
  use(settings.certificate, [&](auto pem) { context->use_certificate_chain(pem); });
  use(settings.key, [&](auto pem) { context->use_private_key(pem, ssl::context::pem); });
  SSL_CTX* handle = context->native_handle();
  if (SSL_CTX_check_private_key(handle) != 1) {
    throw std::runtime_error{settings.key.string() + " is not the certificate's key"};
  }
  SSL_CTX_set_min_proto_version(handle, settings.min_version);
  SSL_CTX_set_max_proto_version(handle, settings.max_version);
  // A resumed session would skip the check of a client's certificate.
  SSL_CTX_set_session_cache_mode(handle, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(handle, 0);
  context->set_options(SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);

  using enum TlsSettings::Clients;
  if (settings.clients != not_asked) {
    const bool required = settings.clients == need_any || settings.clients == verified;
    context->set_verify_mode(ssl::verify_peer | (required ? ssl::verify_fail_if_no_peer_cert : 0));
  }
  if (settings.clients == asked || settings.clients == need_any) {
    context->set_verify_callback([](bool /*verified*/, auto& /*chain*/) { return true; });
  } else if (settings.clients != not_asked) {
    use(settings.client_authorities, [&](auto pem) { context->add_certificate_authority(pem); });
    trust_intermediates(*context);
  }
  return context;
}

std::shared_ptr<ssl::context> make_client_tls_context(const std::string& host,
                                                      const std::string& certificate) {
  auto context = std::make_shared<ssl::context>(ssl::context::tls_client);
  context->set_default_verify_paths();
  trust_intermediates(*context);
  context->set_verify_mode(ssl::verify_peer);
  context->set_verify_callback(ssl::host_name_verification{host});
  try {
    if (!certificate.empty()) {
      context->use_certificate_chain_file(certificate);
      context->use_private_key_file(certificate, ssl::context::pem);
    }
  } catch (const boost::system::system_error&) {
    throw std::runtime_error{"cannot read a certificate and its key from " + certificate};
  }
  return context;
}

}  // namespace clrtap::net
