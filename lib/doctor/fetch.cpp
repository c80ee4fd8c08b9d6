#include "doctor/fetch.hpp"

#include "doctor/doctor.hpp"
#include "net/http_get.hpp"

namespace clrtap::doctor {
namespace {

/// Several times the page of a daemon that has as many processes as it allows.
constexpr std::size_t max_reply_size = std::size_t{512} * 1024 * 1024;

Task<> exchange(TcpClient& client, Endpoint address, std::string path,
                std::optional<HttpReply>& reply) {
  try {
    reply = co_await http_get(client, std::move(address), std::move(path), max_reply_size);
  } catch (const boost::system::system_error&) {
    reply.reset();
  }
  client.close();
}

}  // namespace

Endpoint reachable(Endpoint address) {
  if (address.host.empty() || address.host == "0.0.0.0") {
    address.host = "127.0.0.1";
  } else if (address.host == "::") {
    address.host = "::1";
  }
  return address;
}

std::optional<HttpReply> fetch(const Endpoint& address, const std::string& path) {
  std::optional<HttpReply> reply;
  asio::io_context context;
  TcpClient client{context, patience};
  spawn(context, exchange(client, address, path, reply));
  context.run_for(as_duration(10 * patience));
  return reply;
}

}  // namespace clrtap::doctor
