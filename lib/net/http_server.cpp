#include "net/http_server.hpp"

// clang-format off
#include "net/http_response.hpp"
// clang-format on

#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <list>
#include <set>

#include "base/log.hpp"
#include "net/listen_socket.hpp"
#include "net/passwords.hpp"
#include "net/tls.hpp"

namespace clrtap::net {
namespace {

/// Longer than a usual scrape interval, so that Prometheus keeps its connection.
constexpr Nanos keep_alive = 5 * minute;
/// While this many password checks are pending, a request that needs another gets status 429.
constexpr std::size_t max_waiting_passwords = 16;
constexpr std::size_t max_remembered_passwords = 1000;

/// A WebSecurity with its TLS context built. A connection keeps the context that it began with.
struct Guard {
  WebSecurity settings;
  std::shared_ptr<asio::ssl::context> tls;
  std::set<std::string> accepted;  // Digests of the Authorization headers that have passed.
};

Task<bool> check_password(std::string header, std::shared_ptr<const Guard> guard) {
  co_return is_authorized(header, guard->settings.password_hashes);
}

}  // namespace

struct HttpServer::Listener {
  struct Client {
    beast::tcp_stream stream;
    beast::flat_buffer input;
    std::size_t unsent_bytes = 0;
  };
  using ClientPointer = std::shared_ptr<Client>;

  Listener(asio::io_context& io, Handler on_request, Health& observer)
      : context{io}, acceptor{io}, handler{std::move(on_request)}, health{observer} {}

  static Task<> accept(std::shared_ptr<Listener> self) {
    asio::steady_timer timer{self->context};
    while (!self->stopped) {
      boost::system::error_code error;
      Tcp::socket socket =
          co_await self->acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (error) {
        co_await pause(timer, 100 * millisecond);  // Out of descriptors, or the socket has moved.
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
      if (const auto tls = self->guard->tls) {
        asio::ssl::stream<beast::tcp_stream&> secure{client->stream, *tls};
        client->stream.expires_after(as_duration(self->timeout));
        co_await secure.async_handshake(asio::ssl::stream_base::server, asio::use_awaitable);
        co_await self->converse(secure, client);
      } else {
        co_await self->converse(client->stream, client);
      }
    } catch (const boost::system::system_error& error) {
      self->on_failure(error.code());
    }
    self->clients.remove(client);
  }

  template <class Stream>
  Task<> converse(Stream& stream, ClientPointer client) {
    boost::system::error_code idle_end;  // An idle connection that ends or times out is no fault.
    while (!idle_end) {
      http::request_parser<http::empty_body> parser;
      parser.header_limit(max_header_size);
      client->stream.expires_after(as_duration(timeout));
      co_await http::async_read_header(stream, client->input, parser, asio::use_awaitable);
      const unsigned verdict =
          co_await admit(std::string{parser.get()[http::field::authorization]});
      if (!client->stream.socket().is_open()) {
        co_return;
      }
      Response response = make_response(parser.get(), answer(parser.get(), verdict));
      response.keep_alive(response.keep_alive() && parser.is_done());  // A body is never read.
      clients.remove(client);
      clients.push_back(client);
      client->unsent_bytes = response.body().size();
      shed_load();
      client->stream.expires_after(as_duration(6 * timeout));
      co_await http::async_write(stream, response, asio::use_awaitable);
      client->unsent_bytes = 0;
      if (!response.keep_alive()) {
        co_return;
      }
      std::string{}.swap(response.body());
      if (client->input.size() == 0) {
        client->stream.expires_after(as_duration(keep_alive));
        client->input.commit(co_await stream.async_read_some(
            client->input.prepare(512), asio::redirect_error(asio::use_awaitable, idle_end)));
      }
    }
  }

  /// Checks an Authorization header. Returns 200, or the status to refuse the request with.
  Task<unsigned> admit(std::string header) {
    const std::shared_ptr<Guard> current = guard;
    if (current->settings.password_hashes.empty()) {
      co_return 200;
    }
    const std::string digest = credentials_digest(header);
    if (current->accepted.contains(digest)) {
      co_return 200;
    }
    if (waiting_passwords >= max_waiting_passwords) {
      health.on_drop(Drop::http_overload, 1);
      co_return 429;
    }
    if (!password_thread) {
      password_thread.emplace(1);
    }
    ++waiting_passwords;
    const bool accepted = co_await asio::co_spawn(*password_thread, check_password(header, current),
                                                  asio::use_awaitable);
    --waiting_passwords;
    if (accepted && current->accepted.size() < max_remembered_passwords) {
      current->accepted.insert(digest);
    }
    co_return accepted ? 200 : 401;
  }

  [[nodiscard]] HttpResponse answer(const Request& request, unsigned verdict) const {
    HttpResponse response{verdict, "A valid name and password are needed.\n"};
    if (verdict != 200) {
      response.headers = {{"WWW-Authenticate", "Basic realm=\"clrtap\""}};
    } else if (request.method() == http::verb::get || request.method() == http::verb::head) {
      response = handler({request.target().data(), request.target().size()});
    } else {
      response = {.status = 405,
                  .body = "Only GET and HEAD are allowed.\n",
                  .headers = {{"Allow", "GET, HEAD"}}};
    }
    const auto& extra = guard->settings.headers;
    response.headers.insert(response.headers.end(), extra.begin(), extra.end());
    return response;
  }

  void close_clients() {
    for (const ClientPointer& client : clients) {
      client->stream.close();
    }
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
    const bool is_http = cause.category() == make_error_code(http::error::bad_method).category() ||
                         cause.category() == asio::error::get_ssl_category();
    if (!stopped &&
        (cause == beast::error::timeout || (is_http && cause != http::error::end_of_stream))) {
      health.on_drop(is_http ? Drop::http_bad_request : Drop::http_timeout, 1);
      log::warning("HTTP: closed a connection: {}", cause.message());
    }
  }

  asio::io_context& context;
  Tcp::acceptor acceptor;
  std::optional<Endpoint> address;  // As configured.
  bool stopped = false;
  Nanos timeout = 0;
  Handler handler;
  Health& health;
  std::shared_ptr<Guard> guard = std::make_shared<Guard>();
  std::optional<asio::thread_pool> password_thread;
  std::size_t waiting_passwords = 0;
  std::list<ClientPointer> clients;  // The longest quiet first.
};

HttpServer::HttpServer(EventLoop& loop, Handler handler, Health& health)
    : listener_{std::make_shared<Listener>(loop.context(), std::move(handler), health)} {}

HttpServer::~HttpServer() {
  listener_->stopped = true;
  boost::system::error_code ignored;
  listener_->acceptor.close(ignored);
  listener_->close_clients();
}

void HttpServer::configure(const Settings& settings) {
  const WebSecurity& security = settings.security;
  auto guard = std::make_shared<Guard>(
      Guard{security, security.tls ? make_tls_context(*security.tls) : nullptr});
  const bool moves = settings.address != listener_->address || !listener_->acceptor.is_open();
  if (moves) {
    listen_at(listener_->acceptor, settings.address);
  }
  if (moves || guard->tls || listener_->guard->tls) {
    listener_->close_clients();  // They connected under the old settings.
  }
  listener_->guard = std::move(guard);
  listener_->timeout = settings.timeout;
  if (!std::exchange(listener_->address, settings.address)) {
    spawn(listener_->context, Listener::accept(listener_));
  }
}

Endpoint HttpServer::address() const {
  const Tcp::endpoint local = listener_->acceptor.local_endpoint();
  return {local.address().to_string(), local.port()};
}

}  // namespace clrtap::net
