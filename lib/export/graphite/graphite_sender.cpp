#include "export/graphite/graphite_sender.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <optional>
#include <random>

#include "base/asio.hpp"
#include "base/log.hpp"

namespace clrtap::exporters {
namespace {

/// The timeout for any step. It is long because a carbon whose cache is full stops reading for a
/// while.
constexpr Nanos patience = 30 * second;
constexpr Nanos connection_life = minute;
constexpr Nanos first_retry = 250 * millisecond;
constexpr Nanos slowest_retry = 5 * second;

/// A peer that did not close its side is tested again after this long.
constexpr Nanos hour = 60 * minute;
/// A peer that never closes is presumed to have read a batch if it still accepts all data this much
/// later. A hung peer stops accepting data once its kernel's buffer is full.
constexpr Nanos presumed_read_after = 5 * minute;

/// Whether the peer's kernel has acknowledged every byte. Our own close may still be outstanding.
bool is_all_acknowledged(Tcp::socket& socket) {
  int unacknowledged = 0;
  return ::ioctl(socket.native_handle(), SIOCOUTQ, &unacknowledged) == 0 && unacknowledged <= 1;
}

/// Carbon never writes, so anything readable means that it has closed, or is something else.
/// Throws if the connection has failed, or if the peer has closed with data still on its way.
bool has_peer_finished(Tcp::socket& socket) {
  char byte = 0;
  if (::recv(socket.native_handle(), &byte, 1, MSG_DONTWAIT) < 0) {
    if (errno != EAGAIN) {
      throw boost::system::system_error{errno, boost::system::system_category()};
    }
    return false;
  }
  if (!is_all_acknowledged(socket)) {
    throw boost::system::system_error{asio::error::connection_aborted};
  }
  return true;
}

}  // namespace

struct GraphiteSender::Connection {
  /// A connection that we have closed our side of. New batches go on another one meanwhile.
  struct Closing {
    Tcp::socket socket;
    std::uint64_t mark;  // The queue's, after the last batch that it carried.
    Nanos since;
  };
  /// The state while the peer is known not to close.
  struct Silence {
    Nanos since;
    std::uint64_t mark;  // The queue's, at `marked_at`.
    Nanos marked_at;
  };

  Connection(asio::io_context& context, Endpoint address, Health& health, GraphiteHealth& counters)
      : carbon{std::move(address)},
        own_metrics{counters},
        queue{health},
        client{context, patience},
        idle{context},
        backoff{context} {}

  static Task<> run(std::shared_ptr<Connection> self) {
    std::minstd_rand jitter{std::random_device{}()};
    while (!self->stopped) {
      try {
        co_await self->step();
        continue;
      } catch (const boost::system::system_error& error) {
        self->on_failure(error.code());
      }
      // The wait is random, or a whole fleet would return to a restarted carbon at once.
      const Nanos half = self->retry / 2;
      co_await pause(self->backoff, half + (half * (jitter() % 1000) / 1000));
      self->retry = std::min(2 * self->retry, slowest_retry);
    }
  }

  Task<> step() {
    check_closing();
    check_open();
    if (const GraphiteQueue::Batch batch = queue.next()) {
      if (!opened_at) {
        co_await client.connect(carbon);
        opened_at = monotonic_now();
      }
      co_await client.write(*batch);
      own_metrics.written_points.add(monotonic_now(), queue.mark_written(batch));
    } else {
      co_await pause(idle, closing ? 50 * millisecond : opened_at ? second : minute);
    }
  }

  /// Looks after the connection that batches are written to.
  void check_open() {
    if (!opened_at) {
      return;
    }
    const Nanos now = monotonic_now();
    const bool is_due =
        now >= *opened_at + connection_life || (now < distrust_until && !queue.next());
    if (has_peer_finished(client.socket())) {
      if (!silence) {
        throw boost::system::system_error{asio::error::connection_aborted};
      }
      // The peer closed an idle connection. Unread data would have caused a reset, so all was read.
      queue.confirm(queue.mark());
      close_open();
    } else if (silence && now < silence->since + hour) {
      presume_read(*silence, now);
    } else if (is_due && !closing) {
      client.socket().shutdown(Tcp::socket::shutdown_send);
      closing = {std::move(client.socket()), queue.mark(), now};
      close_open();
      silence.reset();
    }
  }

  void presume_read(Silence& state, Nanos now) {
    if (now >= state.marked_at + presumed_read_after && is_all_acknowledged(client.socket())) {
      queue.confirm(std::exchange(state.mark, queue.mark()));
      state.marked_at = now;
    }
  }

  /// Looks after the connection whose confirmation is awaited.
  void check_closing() {
    if (!closing) {
      return;
    }
    const Nanos now = monotonic_now();
    if (has_peer_finished(closing->socket)) {
      queue.confirm(closing->mark);
      closing.reset();
      retry = first_retry;
    } else if (now >= closing->since + patience) {
      if (!is_all_acknowledged(closing->socket)) {
        throw boost::system::system_error{asio::error::timed_out};
      }
      // The peer hangs, or never closes. In case it hangs, the points are written once more.
      closing.reset();
      queue.rewind();
      silence = {.since = now, .mark = queue.mark(), .marked_at = now};
      log::warning("carbon at {} does not close a finished connection, so it confirms no points",
                   carbon.text());
    }
  }

  void close_open() {
    client.close();
    opened_at.reset();
  }

  /// Gives up both connections, and so must write again all that they carried.
  void disconnect() {
    close_open();
    closing.reset();
    silence.reset();
    queue.rewind();
  }

  void on_failure(const boost::system::error_code& cause) {
    disconnect();
    if (!stopped) {
      distrust_until = monotonic_now() + hour;
      own_metrics.errors.add(monotonic_now());
      log::warning("carbon at {}: {}; points wait in the queue", carbon.text(), cause.message());
    }
  }

  Endpoint carbon;
  GraphiteHealth& own_metrics;
  GraphiteQueue queue;
  TcpClient client;
  std::optional<Nanos> opened_at;  // Set while `client` is connected.
  std::optional<Closing> closing;
  std::optional<Silence> silence;
  asio::steady_timer idle;
  asio::steady_timer backoff;
  Nanos retry = first_retry;
  /// After a failure each flush is confirmed at once: a proxy may be closing idle connections.
  Nanos distrust_until = 0;
  bool stopped = false;
};

GraphiteSender::GraphiteSender(EventLoop& loop, Endpoint carbon, Health& health,
                               GraphiteHealth& own_metrics)
    : connection_{
          std::make_shared<Connection>(loop.context(), std::move(carbon), health, own_metrics)} {
  spawn(loop.context(), Connection::run(connection_));
}

GraphiteSender::~GraphiteSender() {
  connection_->stopped = true;
  connection_->disconnect();
}

void GraphiteSender::send(GraphiteQueue::Batch batch, std::size_t byte_limit) {
  connection_->queue.push(std::move(batch), byte_limit);
  connection_->idle.cancel();
}

void GraphiteSender::redirect(Endpoint carbon) {
  if (carbon != connection_->carbon) {
    connection_->carbon = std::move(carbon);
    connection_->disconnect();
    connection_->idle.cancel();
    connection_->backoff.cancel();
  }
}

const Endpoint& GraphiteSender::address() const { return connection_->carbon; }

const GraphiteQueue& GraphiteSender::queue() const { return connection_->queue; }

}  // namespace clrtap::exporters
