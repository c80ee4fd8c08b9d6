#include "export/http_server.hpp"

// clang-format off
#include "support/asio.hpp"
// clang-format on

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <list>

#include "export/gzip.hpp"
#include "support/log.hpp"

namespace clrtap::exporters {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Request = http::request<http::empty_body>;
using Response = http::response<http::string_body>;

/// Longer than a usual scrape interval, so that Prometheus keeps its connection.
constexpr Nanos keep_alive = 5 * minute;
constexpr std::size_t smallest_to_compress = 512;

bool accepts_gzip(const Request& request) {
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

Response respond(const Request& request, const HttpServer::Handler& handler) {
  const bool is_head = request.method() == http::verb::head;
  const bool allowed = is_head || request.method() == http::verb::get;
  HttpResponse answer = allowed ? handler({request.target().data(), request.target().size()})
                                : HttpResponse{405, "Only GET and HEAD are allowed.\n"};
  Response response{static_cast<http::status>(answer.status), request.version()};
  response.set(http::field::content_type, std::string{answer.content_type});
  response.set(http::field::vary, "Accept-Encoding");
  response.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : answer.headers) {
    response.set(name, value);
  }
  if (!allowed) {
    response.set(http::field::allow, "GET, HEAD");
  }
  if (answer.body.size() >= smallest_to_compress && accepts_gzip(request)) {
    answer.body = gzip(answer.body);
    response.set(http::field::content_encoding, "gzip");
  }
  response.keep_alive(request.keep_alive());
  response.content_length(answer.body.size());
  if (!is_head) {
    response.body() = std::move(answer.body);
  }
  return response;
}

}  // namespace

struct HttpServer::Listener {
  struct Client {
    beast::tcp_stream stream;
    beast::flat_buffer input;
    std::size_t unsent_bytes = 0;
  };
  using ClientPointer = std::shared_ptr<Client>;

  Listener(asio::io_context& io, Nanos limit, Handler answer, Health& observer)
      : context{io}, acceptor{io}, timeout{limit}, handler{std::move(answer)}, health{observer} {}

  static Task<> accept(std::shared_ptr<Listener> self) {
    asio::steady_timer timer{self->context};
    while (self->acceptor.is_open()) {
      boost::system::error_code error;
      Tcp::socket socket =
          co_await self->acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (error) {
        co_await pause(timer, 100 * millisecond);  // Out of descriptors, or closed.
        continue;
      }
      auto client = std::make_shared<Client>(beast::tcp_stream{std::move(socket)});
      self->clients.push_back(client);
      self->shed_load();
      spawn(self->context, serve(self, client));
    }
  }

  static Task<> serve(std::shared_ptr<Listener> self, ClientPointer client) {
    try {
      for (bool again = true; again;) {
        again = co_await self->serve_request(client);
        if (again && client->input.size() == 0) {
          again = co_await await_next_request(*client);
        }
      }
    } catch (const boost::system::system_error& error) {
      self->on_failure(error.code());
    }
    self->clients.remove(client);
  }

  /// An idle connection that ends or times out is no fault.
  static Task<bool> await_next_request(Client& client) {
    boost::system::error_code error;
    client.stream.expires_after(as_duration(keep_alive));
    client.input.commit(co_await client.stream.async_read_some(
        client.input.prepare(512), asio::redirect_error(asio::use_awaitable, error)));
    co_return !error;
  }

  Task<bool> serve_request(ClientPointer client) {
    http::request_parser<http::empty_body> parser;
    parser.header_limit(max_header_size);
    client->stream.expires_after(as_duration(timeout));
    co_await http::async_read_header(client->stream, client->input, parser, asio::use_awaitable);
    if (!client->stream.socket().is_open()) {
      co_return false;
    }
    Response response = respond(parser.get(), handler);
    response.keep_alive(response.keep_alive() && parser.is_done());  // A body is never read.
    clients.remove(client);
    clients.push_back(client);
    client->unsent_bytes = response.body().size();
    shed_load();
    client->stream.expires_after(as_duration(6 * timeout));
    co_await http::async_write(client->stream, response, asio::use_awaitable);
    client->unsent_bytes = 0;
    co_return response.keep_alive();
  }

  void shed_load() {
    std::size_t unsent = 0;
    for (const ClientPointer& client : clients) {
      unsent += client->unsent_bytes;
    }
    while (clients.size() > 1 && (clients.size() > max_connections || unsent > max_unsent_bytes)) {
      unsent -= clients.front()->unsent_bytes;
      clients.front()->stream.close();
      clients.pop_front();
      health.on_drop(Drop::http_overload, 1);
      log::warning("HTTP: too many connections or slow readers; closing the longest quiet");
    }
  }

  void on_failure(const boost::system::error_code& cause) {
    const bool is_http = cause.category() == make_error_code(http::error::bad_method).category();
    if (acceptor.is_open() &&
        (cause == beast::error::timeout || (is_http && cause != http::error::end_of_stream))) {
      health.on_drop(is_http ? Drop::http_bad_request : Drop::http_timeout, 1);
      log::warning("HTTP: closed a connection: {}", cause.message());
    }
  }

  asio::io_context& context;
  Tcp::acceptor acceptor;
  Nanos timeout;
  Handler handler;
  Health& health;
  std::list<ClientPointer> clients;  // The longest quiet first.
};

HttpServer::HttpServer(EventLoop& loop, const Endpoint& address, Nanos timeout, Handler handler,
                       Health& health)
    : listener_{std::make_shared<Listener>(loop.context(), timeout, std::move(handler), health)} {
  try {
    const auto found = Tcp::resolver{loop.context()}.resolve(
        address.host, std::to_string(address.port), Tcp::resolver::passive);
    listener_->acceptor = Tcp::acceptor{loop.context(), found.begin()->endpoint()};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error{fmt::format("cannot listen on {} (web.listen_address): {}",
                                         address.text(), error.code().message())};
  }
  spawn(loop.context(), Listener::accept(listener_));
}

HttpServer::~HttpServer() {
  boost::system::error_code ignored;
  listener_->acceptor.close(ignored);
  for (const auto& client : listener_->clients) {
    client->stream.close();
  }
}

Endpoint HttpServer::address() const {
  const Tcp::endpoint local = listener_->acceptor.local_endpoint();
  return {local.address().to_string(), local.port()};
}

}  // namespace clrtap::exporters
