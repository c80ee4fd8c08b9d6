#pragma once

// For source files only: Beast is slow to compile.

// clang-format off
#include "base/asio.hpp"
// clang-format on

#include <boost/beast/http.hpp>

#include "net/gzip.hpp"
#include "net/http_server.hpp"

namespace clrtap::net {

namespace beast = boost::beast;
namespace http = beast::http;
using Request = http::request<http::empty_body>;
using Response = http::response<http::string_body>;

inline bool accepts_gzip(const Request& request) {
  for (const auto& [coding, parameters] : http::ext_list{request[http::field::accept_encoding]}) {
    if (beast::iequals(coding, "gzip")) {
      return std::none_of(parameters.begin(), parameters.end(), [](const auto& parameter) {
        return parameter.first == "q" &&
               parameter.second.find_first_not_of("0.") == beast::string_view::npos;
      });
    }
  }
  return false;
}

/// Turns `answer` into a response: gzipped if the client accepts that, and with no body for HEAD.
inline Response make_response(const Request& request, HttpResponse answer) {
  constexpr std::size_t smallest_to_compress = 512;
  Response response{static_cast<http::status>(answer.status), request.version()};
  response.set(http::field::content_type, std::string{answer.content_type});
  response.set(http::field::vary, "Accept-Encoding");
  response.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : answer.headers) {
    response.set(name, value);
  }
  if (answer.body.size() >= smallest_to_compress && accepts_gzip(request)) {
    answer.body = gzip(answer.body);
    response.set(http::field::content_encoding, "gzip");
  }
  response.keep_alive(request.keep_alive());
  response.content_length(answer.body.size());
  if (request.method() != http::verb::head) {
    response.body() = std::move(answer.body);
  }
  return response;
}

}  // namespace clrtap::net
