#include "lttng/live_client.hpp"

#include <netinet/tcp.h>

#include "lttng/viewer.hpp"
#include "support/asio.hpp"
#include "support/receive_buffer.hpp"

namespace clrtap::lttng {

struct LiveClient::Connection {
  Connection(EventLoop& event_loop, Settings given, SessionReader& reader,
             std::function<void()> notify)
      : loop{event_loop},
        settings{std::move(given)},
        session{reader},
        on_change{std::move(notify)},
        client{loop.context(), settings.daemon_timeout},
        timer{loop.context()} {}

  static Task<> run(std::shared_ptr<Connection> self) {
    while (!self->stopped && self->state != State::ended) {
      try {
        co_await self->read();
      } catch (const boost::system::system_error& error) {
        self->enter(State::unreachable, error.code().message());
      } catch (const RelayRefused& error) {
        self->enter(State::unreachable, error.what());
      } catch (const SessionEnded& error) {
        self->enter(State::ended, error.what());
      } catch (const BadData& error) {
        self->session.context().health.on_drop(Drop::relay_bad_data, 1);
        self->enter(State::bad_data, error.what());
      }
      self->client.close();
      co_await pause(self->timer, self->state == State::bad_data ? second : 250 * millisecond);
    }
  }

  /// Once `stopped` is set the session may be gone, but every operation on the client then throws.
  Task<> read() {
    co_await client.connect(settings.relay.live());
    Viewer viewer{session, {settings.live_timer, settings.stall_timeout}};
    ReceiveBuffer input;
    for (;;) {
      const std::string requests = viewer.take_output();
      if (!requests.empty()) {
        co_await client.write(requests);
      }
      acknowledge_at_once();
      const std::span<char> space = input.space_for(viewer.needed());
      input.commit(co_await client.read_some(asio::buffer(space.data(), space.size())));
      input.discard(viewer.consume(input.data(), monotonic_now()));
      if (viewer.is_round_over()) {
        enter(viewer.has_stalled_stream() ? State::stalled : State::reading, {});
        input.shrink_if_idle();
        co_await pause(timer, viewer.rest());
        if (stopped) {
          co_return;
        }
        viewer.start_round();
      }
    }
  }

  /// The relay leaves Nagle's algorithm on, so a delayed acknowledgement would hold back all but
  /// the first of its replies for 40 ms.
  void acknowledge_at_once() {
    const int on = 1;
    ::setsockopt(client.socket().native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof(on));
  }

  void enter(State next, std::string why) {
    cause = std::move(why);
    if (next != state && !stopped) {
      state = next;
      since = monotonic_now();
      loop.post(on_change);
    }
  }

  EventLoop& loop;
  Settings settings;
  SessionReader& session;
  std::function<void()> on_change;
  TcpClient client;
  asio::steady_timer timer;
  State state = State::connecting;
  Nanos since = monotonic_now();
  std::string cause;
  bool stopped = false;
};

LiveClient::LiveClient(EventLoop& loop, const Settings& settings, SessionReader& session,
                       std::function<void()> on_change)
    : connection_{std::make_shared<Connection>(loop, settings, session, std::move(on_change))} {
  spawn(loop.context(), Connection::run(connection_));
}

LiveClient::~LiveClient() {
  connection_->stopped = true;
  connection_->client.close();
}

LiveClient::State LiveClient::state() const { return connection_->state; }

Nanos LiveClient::time_in_state() const { return elapsed(connection_->since, monotonic_now()); }

const std::string& LiveClient::cause() const { return connection_->cause; }

}  // namespace clrtap::lttng
