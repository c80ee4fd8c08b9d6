#include "net/listen_socket.hpp"

#include <fmt/core.h>

#include <boost/asio/ip/v6_only.hpp>
#include <optional>
#include <vector>

namespace clrtap::net {
namespace {

std::vector<Tcp::endpoint> candidates_for(const Endpoint& address,
                                          const asio::any_io_executor& executor) {
  if (address.host.empty()) {
    return {{Tcp::v6(), address.port}, {Tcp::v4(), address.port}};
  }
  const auto found = Tcp::resolver{executor}.resolve(address.host, std::to_string(address.port));
  return {found.begin(), found.end()};
}

Tcp::acceptor open_acceptor(const Tcp::endpoint& endpoint, const asio::any_io_executor& executor) {
  Tcp::acceptor acceptor{executor, endpoint.protocol()};
  acceptor.set_option(Tcp::acceptor::reuse_address{true});
  if (endpoint.protocol() == Tcp::v6()) {
    // One socket then takes IPv4 clients too, whatever net.ipv6.bindv6only says.
    acceptor.set_option(asio::ip::v6_only{false});
  }
  acceptor.bind(endpoint);
  acceptor.listen();
  return acceptor;
}

/// Opens the first candidate address that this host has. A host without IPv6 lacks [::] and [::1].
Tcp::acceptor open_first_available(const std::vector<Tcp::endpoint>& candidates,
                                   const asio::any_io_executor& executor) {
  boost::system::error_code failure = asio::error::host_not_found;
  for (const Tcp::endpoint& candidate : candidates) {
    try {
      return open_acceptor(candidate, executor);
    } catch (const boost::system::system_error& error) {
      failure = error.code();
      if (failure != boost::system::errc::address_family_not_supported &&
          failure != boost::system::errc::address_not_available) {
        break;
      }
    }
  }
  throw boost::system::system_error{failure};
}

}  // namespace

void listen_at(Tcp::acceptor& acceptor, const Endpoint& address) {
  const asio::any_io_executor executor = acceptor.get_executor();
  std::optional<Tcp::endpoint> previous;
  try {
    const std::vector<Tcp::endpoint> candidates = candidates_for(address, executor);
    if (acceptor.is_open()) {
      // The old socket closes first, as the kernel refuses an address that overlaps a bound one.
      previous = acceptor.local_endpoint();
      acceptor.close();
    }
    acceptor = open_first_available(candidates, executor);
  } catch (const boost::system::system_error& error) {
    if (previous) {
      acceptor = open_acceptor(*previous, executor);
    }
    throw std::runtime_error{
        fmt::format("cannot listen on {}: {}", address.text(), error.code().message())};
  }
}

}  // namespace clrtap::net
