#include "sources/central/session_lister.hpp"

#include "base/asio.hpp"
#include "base/bytes.hpp"
#include "sources/lttng/relay/viewer_wire.hpp"

namespace clrtap::central {

namespace wire = lttng::wire;

struct SessionLister::Connection {
  Connection(asio::io_context& context, const lttng::Settings& settings, Handler on_list)
      : relay{settings.relay.live()},
        handler{std::move(on_list)},
        client{context, settings.daemon_timeout},
        timer{context} {}

  static Task<> run(std::shared_ptr<Connection> self) {
    while (self->handler) {
      try {
        co_await self->list_until_failure();
      } catch (const std::runtime_error&) {  // The keeper of this host's own session logs it.
        self->client.close();
      }
      if (self->handler) {
        self->handler(std::nullopt);
      }
      co_await pause(self->timer, second);
    }
  }

  Task<std::string> receive(std::size_t size) {
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < size;) {
      done += co_await client.read_some(asio::buffer(bytes) + done);
    }
    co_return bytes;
  }

  Task<> list_until_failure() {
    const std::string hello = wire::hello();
    const std::string request = wire::request(wire::Command::list_sessions);
    co_await client.connect(relay);
    co_await client.write(hello);
    co_await receive(sizeof(wire::Connect));
    for (;;) {
      co_await client.write(request);
      const std::string header = co_await receive(sizeof(wire::U32));
      const std::size_t count = wire::session_count(header.data());
      const std::string entries = co_await receive(count * sizeof(wire::Session));
      std::vector<ListedSession> sessions;
      for (std::size_t index = 0; index < count; ++index) {
        const auto entry = load<wire::Session>(entries.data() + (index * sizeof(wire::Session)));
        if (entry.live_timer != 0) {
          sessions.push_back({entry.id, wire::text_of(entry.host), wire::text_of(entry.name),
                              entry.live_timer * microsecond});
        }
      }
      handler(sessions);
      co_await pause(timer, second);
    }
  }

  Endpoint relay;
  Handler handler;
  TcpClient client;
  asio::steady_timer timer;
};

SessionLister::SessionLister(EventLoop& loop, const lttng::Settings& settings, Handler handler)
    : connection_{std::make_shared<Connection>(loop.context(), settings, std::move(handler))} {
  spawn(loop.context(), Connection::run(connection_));
}

SessionLister::~SessionLister() {
  connection_->handler = nullptr;
  connection_->client.close();
}

}  // namespace clrtap::central
