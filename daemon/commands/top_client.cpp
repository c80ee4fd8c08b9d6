#include "daemon/commands/top_client.hpp"

// clang-format off
#include "base/asio.hpp"
// clang-format on

#include <fmt/format.h>

#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace clrtap::commands {
namespace {

/// About 100,000 processes.
constexpr std::size_t max_overview_size = std::size_t{64} * 1024 * 1024;
constexpr Nanos daemon_patience = 10 * second;

std::string overview_request(const DaemonAccess& daemon) {
  std::string authorization;
  if (!daemon.login.empty()) {
    std::vector<unsigned char> base64((daemon.login.size() * 2) + 4);
    const int size =
        EVP_EncodeBlock(base64.data(), reinterpret_cast<const unsigned char*>(daemon.login.data()),
                        static_cast<int>(daemon.login.size()));
    authorization =
        "Authorization: Basic " + std::string{base64.begin(), base64.begin() + size} + "\r\n";
  }
  return fmt::format("GET /api/processes HTTP/1.0\r\nHost: {}\r\n{}\r\n", daemon.address.text(),
                     authorization);
}

template <class Stream>
Task<std::string> exchange_on(Stream& stream, std::string request) {
  namespace http = boost::beast::http;
  co_await asio::async_write(stream, asio::buffer(request), asio::use_awaitable);
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(max_overview_size);
  std::string unparsed;
  std::vector<char> chunk(std::size_t{64} * 1024);
  while (!parser.is_done()) {
    const std::size_t size =
        co_await stream.async_read_some(asio::buffer(chunk), asio::use_awaitable);
    unparsed.append(chunk.data(), size);
    boost::system::error_code error;
    unparsed.erase(0, parser.put(asio::buffer(unparsed), error));
    if (error && error != http::error::need_more) {
      throw boost::system::system_error{error};
    }
  }
  if (parser.get().result() == http::status::unauthorized) {
    throw std::runtime_error{"it needs the right USER:PASSWORD in CLRTAP_LOGIN"};
  }
  if (parser.get().result() != http::status::ok) {
    throw std::runtime_error{fmt::format("HTTP status {}", parser.get().result_int())};
  }
  co_return std::move(parser.get().body());
}

asio::ssl::context client_tls(const DaemonAccess& daemon) {
  asio::ssl::context tls{asio::ssl::context::tls_client};
  tls.set_default_verify_paths();
  tls.set_verify_mode(asio::ssl::verify_peer);
  tls.set_verify_callback(asio::ssl::host_name_verification{daemon.address.host});
  try {
    if (!daemon.certificate.empty()) {
      tls.use_certificate_chain_file(daemon.certificate);
      tls.use_private_key_file(daemon.certificate, asio::ssl::context::pem);
    }
  } catch (const boost::system::system_error&) {
    throw std::runtime_error{"cannot read a certificate and its key from " + daemon.certificate};
  }
  return tls;
}

Task<> download_overview(asio::io_context& context, DaemonAccess daemon, std::string& body) {
  const auto addresses =
      Tcp::resolver{context}.resolve(daemon.address.host, std::to_string(daemon.address.port));
  boost::beast::tcp_stream plain{context};
  plain.expires_after(as_duration(daemon_patience));
  co_await plain.async_connect(addresses, asio::use_awaitable);
  if (!daemon.tls) {
    body = co_await exchange_on(plain, overview_request(daemon));
    co_return;
  }
  asio::ssl::context tls = client_tls(daemon);
  asio::ssl::stream<boost::beast::tcp_stream&> secure{plain, tls};
  co_await secure.async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
  body = co_await exchange_on(secure, overview_request(daemon));
}

}  // namespace

views::Overview fetch_overview(const DaemonAccess& daemon) {
  std::string cause;
  try {
    asio::io_context context;
    std::string body;
    spawn(context, download_overview(context, daemon, body));
    context.run();
    return views::Overview::parse(body);
  } catch (const boost::system::system_error& error) {
    cause = error.code().message() +
            (daemon.tls ? ". For a private authority, set SSL_CERT_FILE; for a client's "
                          "certificate, CLRTAP_CERTIFICATE"
                        : ". Is `clrtap run` listening there? If it has TLS, use https://");
  } catch (const std::runtime_error& error) {
    cause = error.what();
  }
  throw std::runtime_error{fmt::format("no table from {}: {}", daemon.address.text(), cause)};
}

}  // namespace clrtap::commands
