#include "export/graphite_sender.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <random>

#include "support/asio.hpp"
#include "support/log.hpp"

namespace clrtap::exporters {
namespace {

/// A carbon whose cache is full stops reading for a while, so this is long.
constexpr Nanos patience = 30 * second;
constexpr Nanos connection_life = minute;
constexpr Nanos first_retry = 250 * millisecond;
constexpr Nanos slowest_retry = 5 * second;

}  // namespace

struct GraphiteSender::Connection {
  Connection(asio::io_context& context, Endpoint address, Health& observer)
      : carbon{std::move(address)},
        health{observer},
        queue{observer},
        client{context, patience},
        idle{context},
        backoff{context} {}

  static Task<> run(std::shared_ptr<Connection> self) {
    std::minstd_rand jitter{std::random_device{}()};
    Nanos retry = first_retry;
    while (!self->stopped) {
      if (!self->queue.next()) {
        co_await pause(self->idle, minute);
        continue;
      }
      try {
        co_await self->serve();
        retry = first_retry;
        continue;
      } catch (const boost::system::system_error& error) {
        self->on_failure(error.code());
      }
      // Spread out, or a fleet would return to a restarted carbon all at once.
      co_await pause(self->backoff, (retry / 2) + (retry / 2 * (jitter() % 1000) / 1000));
      retry = std::min(2 * retry, slowest_retry);
    }
  }

  Task<> serve() {
    co_await client.connect(carbon);
    const Nanos close_at = monotonic_now() + connection_life;
    while (monotonic_now() < close_at) {
      expect_silence();
      if (const GraphiteQueue::Batch batch = queue.next()) {
        co_await client.write(*batch);
        queue.mark_written(batch);
      } else if (monotonic_now() < distrust_until) {
        break;
      } else {
        co_await pause(idle, second);
      }
    }
    co_await confirm();
  }

  /// Carbon never writes, so anything readable means that it has closed, or is something else.
  void expect_silence() {
    char byte = 0;
    const auto size = ::recv(client.socket().native_handle(), &byte, 1, MSG_DONTWAIT);
    if (size >= 0) {
      throw boost::system::system_error{asio::error::connection_aborted};
    }
    if (errno != EAGAIN) {
      throw boost::system::system_error{errno, boost::system::system_category()};
    }
  }

  Task<> confirm() {
    expect_silence();
    client.socket().shutdown(Tcp::socket::shutdown_send);
    std::array<char, 1> byte{};
    try {
      co_await client.read_some(asio::buffer(byte));
    } catch (const boost::system::system_error& error) {
      // With bytes still unacknowledged, the peer closed for reasons of its own.
      int unacknowledged = 0;
      ::ioctl(client.socket().native_handle(), SIOCOUTQ, &unacknowledged);
      if (error.code() != asio::error::eof || unacknowledged > 1) {
        throw;
      }
    }
    queue.confirm();
    client.close();
  }

  void on_failure(const boost::system::error_code& cause) {
    client.close();
    if (!stopped) {
      queue.rewind();
      distrust_until = monotonic_now() + (60 * minute);
      health.on_graphite_error();
      log::warning("carbon at {}: {}; points wait in the queue", carbon.text(), cause.message());
    }
  }

  Endpoint carbon;
  Health& health;
  GraphiteQueue queue;
  TcpClient client;
  asio::steady_timer idle;
  asio::steady_timer backoff;
  /// After a failure each flush is confirmed at once: a proxy may be closing idle connections.
  Nanos distrust_until = 0;
  bool stopped = false;
};

GraphiteSender::GraphiteSender(EventLoop& loop, Endpoint carbon, Health& health)
    : connection_{std::make_shared<Connection>(loop.context(), std::move(carbon), health)} {
  spawn(loop.context(), Connection::run(connection_));
}

GraphiteSender::~GraphiteSender() {
  connection_->stopped = true;
  connection_->client.close();
}

void GraphiteSender::send(GraphiteQueue::Batch batch, std::size_t byte_limit) {
  connection_->queue.push(std::move(batch), byte_limit);
  connection_->idle.cancel();
}

void GraphiteSender::redirect(Endpoint carbon) {
  if (carbon != connection_->carbon) {
    connection_->carbon = std::move(carbon);
    connection_->client.close();
    connection_->idle.cancel();
    connection_->backoff.cancel();
  }
}

const GraphiteQueue& GraphiteSender::queue() const { return connection_->queue; }

}  // namespace clrtap::exporters
