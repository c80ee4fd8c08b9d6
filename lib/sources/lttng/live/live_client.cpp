#include "sources/lttng/live/live_client.hpp"

#include <netinet/tcp.h>

#include "base/asio.hpp"
#include "base/receive_buffer.hpp"
#include "sources/lttng/live/viewer.hpp"

namespace clrtap::lttng {

namespace {

constexpr Nanos quick_retry = 250 * millisecond;
/// Longer than the keeper waits before it replaces a session that gives bad data.
constexpr Nanos slow_retry = 5 * second;

}  // namespace

struct LiveClient::Connection {
  Connection(asio::io_context& context, Settings given, SessionReader& reader, LiveClient& watch)
      : settings{std::move(given)},
        session{reader},
        owner{&watch},
        client{context, settings.daemon_timeout},
        timer{context} {}

  static Task<> run(std::shared_ptr<Connection> self) {
    while (self->owner != nullptr && self->owner->status_.state != State::ended) {
      self->greeted_at = never;
      try {
        co_await self->read();
      } catch (const boost::system::system_error& error) {
        if (error.code() == asio::error::timed_out) {
          self->greeted_at = never;  // The relay hangs, which is not the session's fault.
        }
        self->fail(State::unreachable, error.code().message());
      } catch (const RelayRefused& error) {
        self->fail(State::unreachable, error.what());
      } catch (const SessionEnded& error) {
        self->fail(State::ended, error.what());
      } catch (const BadData& error) {
        self->session.context().health.on_drop(Drop::relay_bad_data, 1);
        self->fail(State::bad_data, error.what());
      }
      co_await pause(self->timer, self->keeps_failing() ? slow_retry : quick_retry);
    }
  }

  /// `session` may dangle once the owner has gone. That is safe, because every operation on the
  /// client then throws before the session is touched.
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
      greeted_at = std::min(greeted_at, monotonic_now());
      if (viewer.is_round_over()) {
        owner->enter(viewer.has_stalled_stream() ? State::stalled : State::reading);
        owner->status_.is_caught_up = viewer.rest() > 0;
        input.shrink_if_idle();
        co_await pause(timer, viewer.rest());
        if (owner == nullptr) {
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

  /// Whether four connections in a row have failed soon after the relay answered, as when its files
  /// are gone or another viewer has attached.
  [[nodiscard]] bool keeps_failing() const { return brief_connections >= 4; }

  void fail(State state, const std::string& cause) {
    client.close();
    const bool was_brief = greeted_at != never && elapsed(greeted_at, monotonic_now()) < slow_retry;
    brief_connections = was_brief ? brief_connections + 1 : 0;
    if (state == State::unreachable && keeps_failing()) {
      state = State::bad_data;
    }
    if (owner != nullptr) {
      owner->status_.is_caught_up = false;
      owner->enter(state, "relay at " + settings.relay.live().text() + ": " + cause);
    }
  }

  Settings settings;
  SessionReader& session;
  LiveClient* owner;
  TcpClient client;
  asio::steady_timer timer;
  Nanos greeted_at = never;
  unsigned brief_connections = 0;  // In a row.
};

LiveClient::LiveClient(EventLoop& loop, const Settings& settings, SessionReader& session,
                       std::function<void()> on_change)
    : SessionWatch{loop, std::move(on_change)},
      connection_{std::make_shared<Connection>(loop.context(), settings, session, *this)} {
  spawn(loop.context(), Connection::run(connection_));
}

LiveClient::~LiveClient() {
  connection_->owner = nullptr;
  connection_->client.close();
}

WatchStatus LiveClient::status() const {
  WatchStatus now = status_;
  now.is_drained = connection_->session.is_drained();
  return now;
}

}  // namespace clrtap::lttng
