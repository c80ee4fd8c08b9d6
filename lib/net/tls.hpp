#pragma once

#include <memory>

#include "net/web_security.hpp"

namespace boost::asio::ssl {
class context;
}

namespace clrtap::net {

/// A server's TLS context. Reads the files now, and throws std::runtime_error naming any that is
/// unusable.
std::shared_ptr<boost::asio::ssl::context> make_tls_context(const TlsSettings& settings);

/// A client's TLS context. It trusts the system's authorities, or those in SSL_CERT_FILE, and
/// accepts only a certificate that names `host`. `certificate` is a PEM file with the client's own
/// certificate and key, or empty. Throws std::runtime_error if that file cannot be used.
std::shared_ptr<boost::asio::ssl::context> make_client_tls_context(const std::string& host,
                                                                   const std::string& certificate);

}  // namespace clrtap::net
