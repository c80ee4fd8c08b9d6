#pragma once

#include <memory>

#include "net/web_security.hpp"

namespace boost::asio::ssl {
class context;
}

namespace clrtap::net {

/// Reads the files now. Throws std::runtime_error with the one that is at fault.
std::shared_ptr<boost::asio::ssl::context> make_tls_context(const TlsSettings& settings);

}  // namespace clrtap::net
