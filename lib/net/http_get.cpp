#include "net/http_get.hpp"

#include <algorithm>
#include <charconv>

namespace clrtap {

Task<HttpReply> http_get(TcpClient& client, Endpoint server, std::string path,
                         std::size_t max_size) {
  const std::string request = "GET " + path + " HTTP/1.0\r\nHost: " + server.text() + "\r\n\r\n";
  std::string text;
  try {
    co_await client.connect(std::move(server));
    co_await client.write(request);
    std::string block(std::min<std::size_t>(max_size, 65536), '\0');
    while (text.size() < max_size) {
      text.append(block, 0, co_await client.read_some(asio::buffer(block)));
    }
  } catch (const boost::system::system_error& error) {
    if (error.code() != asio::error::eof && error.code() != asio::error::connection_reset) {
      throw;
    }
  }
  HttpReply reply;
  constexpr std::size_t status_at = std::string_view{"HTTP/1.0 "}.size();
  const std::size_t header_end = text.find("\r\n\r\n", status_at);
  if (text.starts_with("HTTP/1.") && header_end != std::string::npos) {
    std::from_chars(&text[status_at], &text[header_end], reply.status);
    reply.body = text.substr(header_end + 4);
  }
  co_return reply;
}

}  // namespace clrtap
