#include "net/http_client.hpp"

#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "net/passwords.hpp"
#include "net/tls.hpp"

namespace clrtap::net {
namespace {

namespace http = boost::beast::http;

template <class Stream>
Task<> send_and_receive(Stream& stream, const HttpAccess& server, const std::string& path,
                        std::size_t max_size, HttpReply& reply) {
  constexpr unsigned http_1_0 = 10;
  http::request<http::empty_body> request{http::verb::get, path, http_1_0};
  request.set(http::field::host, server.address.text());
  if (!server.login.empty()) {
    request.set(http::field::authorization, authorization_header(server.login));
  }
  co_await http::async_write(stream, request, asio::use_awaitable);

  http::response_parser<http::string_body> parser;
  parser.body_limit(max_size);
  boost::beast::flat_buffer buffer;
  buffer.reserve(std::min<std::size_t>(max_size, 65536));  // Beast reads no more at a time.
  co_await http::async_read(stream, buffer, parser, asio::use_awaitable);
  reply = {parser.get().result_int(), std::move(parser.get().body())};
}

Task<> converse(Tcp::socket& socket, const HttpAccess& server, const std::string& path,
                std::size_t max_size, HttpReply& reply) {
  if (!server.tls) {
    co_return co_await send_and_receive(socket, server, path, max_size, reply);
  }
  const auto context = make_client_tls_context(server.address.host, server.certificate);
  asio::ssl::stream<Tcp::socket&> secure{socket, *context};
  co_await secure.async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
  co_await send_and_receive(secure, server, path, max_size, reply);
}

Task<> store(Task<HttpReply> request, HttpReply& reply) { reply = co_await std::move(request); }

}  // namespace

Task<HttpReply> http_get(TcpClient& client, HttpAccess server, std::string path,
                         std::size_t max_size) {
  HttpReply reply;
  try {
    co_await client.connect(server.address);
    co_await client.with_timeout(converse(client.socket(), server, path, max_size, reply));
  } catch (const boost::system::system_error& error) {
    reply.error = error.code().message();
    reply.is_not_http =
        error.code() == asio::error::connection_reset ||
        error.code().category() == make_error_code(http::error::bad_version).category();
  }
  client.close();
  co_return reply;
}

HttpReply fetch(const HttpAccess& server, const std::string& path, Nanos timeout) {
  // Several times the scrape of a daemon that has as many processes as it allows.
  constexpr std::size_t max_size = std::size_t{512} * 1024 * 1024;
  HttpReply reply;
  asio::io_context context;
  TcpClient client{context, timeout};
  asio::co_spawn(context, store(http_get(client, server, path, max_size), reply),
                 [&](const std::exception_ptr& error) {
                   // Otherwise run() would also wait for the client's timer.
                   error ? std::rethrow_exception(error) : context.stop();
                 });
  context.run();
  return reply;
}

}  // namespace clrtap::net
