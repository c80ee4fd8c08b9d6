#pragma once

#include <memory>

#include "net/web_security.hpp"

namespace boost::asio::ssl {
class context;
}

namespace clrtap::net {

/// For a server. Reads the files now. Throws std::runtime_error with the one that is at fault.
std::shared_ptr<boost::asio::ssl::context> make_tls_context(const TlsSettings& settings);

/// For a client, which trusts the system's authorities, or those in SSL_CERT_FILE, and only for a
/// certificate that names `host`. `certificate` is a PEM file with the client's own certificate and
/// key, or empty. Throws std::runtime_error if that file cannot be used.
std::shared_ptr<boost::asio::ssl::context> make_client_tls_context(const std::string& host,
                                                                   const std::string& certificate);

}  // namespace clrtap::net
