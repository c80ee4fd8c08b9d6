#include "doctor/fetch.hpp"

#include <re2/re2.h>

#include "doctor/doctor.hpp"
#include "support/asio.hpp"

namespace clrtap::doctor {
namespace {

/// Several times the page of a daemon that has as many processes as it allows.
constexpr std::size_t max_reply_size = std::size_t{512} * 1024 * 1024;

Task<> exchange(TcpClient& client, Endpoint address, std::string request,
                std::optional<std::string>& reply) {
  std::string text;
  try {
    co_await client.connect(std::move(address));
    co_await client.write(request);
    std::string block(65536, '\0');
    while (text.size() < max_reply_size) {
      text.append(block, 0, co_await client.read_some(asio::buffer(block)));
    }
  } catch (const boost::system::system_error& error) {
    if (error.code() == asio::error::eof || error.code() == asio::error::connection_reset) {
      reply = std::move(text);
    }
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

std::optional<Reply> fetch(const Endpoint& address, const std::string& path) {
  std::optional<std::string> text;
  asio::io_context context;
  TcpClient client{context, patience};
  const std::string request = "GET " + path + " HTTP/1.0\r\nHost: " + address.text() + "\r\n\r\n";
  spawn(context, exchange(client, address, request, text));
  context.run_for(as_duration(10 * patience));
  if (!text) {
    return std::nullopt;
  }
  Reply reply;
  if (const std::size_t header_end = text->find("\r\n\r\n"); header_end != std::string::npos) {
    RE2::PartialMatch(text->substr(0, 16), R"(^HTTP/1\.\d (\d+))", &reply.status);
    reply.body = text->substr(header_end + 4);
  }
  return reply;
}

}  // namespace clrtap::doctor
