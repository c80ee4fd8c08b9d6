#include "daemon/top_client.hpp"

// clang-format off
#include "support/asio.hpp"
// clang-format on

#include <fmt/format.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace clrtap::commands {
namespace {

/// About 100,000 processes.
constexpr std::size_t max_overview_size = std::size_t{64} * 1024 * 1024;
constexpr Nanos daemon_patience = 5 * second;

Task<> download_overview(asio::io_context& context, Endpoint daemon, std::string& body) {
  namespace http = boost::beast::http;
  TcpClient client{context, daemon_patience};
  co_await client.connect(daemon);
  const std::string request =
      fmt::format("GET /api/processes HTTP/1.0\r\nHost: {}\r\n\r\n", daemon.text());
  co_await client.write(request);

  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(max_overview_size);
  std::string unparsed;
  std::vector<char> chunk(std::size_t{64} * 1024);
  while (!parser.is_done()) {
    const std::size_t size = co_await client.read_some(asio::buffer(chunk));
    unparsed.append(chunk.data(), size);
    boost::system::error_code error;
    unparsed.erase(0, parser.put(asio::buffer(unparsed), error));
    if (error && error != http::error::need_more) {
      throw boost::system::system_error{error};
    }
  }
  if (parser.get().result() != http::status::ok) {
    throw std::runtime_error{fmt::format("HTTP status {}", parser.get().result_int())};
  }
  body = std::move(parser.get().body());
}

}  // namespace

page::Overview fetch_overview(const Endpoint& daemon) {
  std::string cause;
  try {
    asio::io_context context;
    std::string body;
    spawn(context, download_overview(context, daemon, body));
    context.run();
    return page::Overview::parse(body);
  } catch (const boost::system::system_error& error) {
    cause = error.code().message();
  } catch (const std::runtime_error& error) {
    cause = error.what();
  }
  throw std::runtime_error{
      fmt::format("no table from {}: {}. Is `clrtap run` listening there?", daemon.text(), cause)};
}

}  // namespace clrtap::commands
