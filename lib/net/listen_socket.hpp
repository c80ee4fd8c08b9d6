#pragma once

#include "base/asio.hpp"

namespace clrtap::net {

/// Makes `acceptor` listen at `address`, and no longer where it did. An empty host means every
/// interface, over both IPv4 and IPv6 if the kernel has both. Throws std::runtime_error if the
/// address cannot be used, and the acceptor then listens where it did before.
void listen_at(Tcp::acceptor& acceptor, const Endpoint& address);

}  // namespace clrtap::net
