#include "base/asio.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/impl/src.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>

#include "base/event_loop.hpp"

namespace clrtap {

void spawn(asio::io_context& context, Task<> task) {
  asio::co_spawn(context, std::move(task), [](const std::exception_ptr& error) {
    if (error) {
      std::rethrow_exception(error);
    }
  });
}

Task<> pause(asio::steady_timer& timer, Nanos span) {
  boost::system::error_code cancelled;
  timer.expires_after(as_duration(span));
  co_await timer.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
}

struct TcpClient::State : std::enable_shared_from_this<State> {
  State(asio::io_context& context, Nanos limit)
      : socket{context}, resolver{context}, watchdog{context}, timeout{limit} {}

  /// Starts an operation's timeout. One watchdog timer serves many operations, because arming a
  /// timer for each would cost a system call.
  void begin_operation() {
    started = monotonic_now();
    if (!watching) {
      watch();
    }
  }

  void watch() {
    watching = true;
    watchdog.expires_after(as_duration(timeout / 4));
    watchdog.async_wait([self = shared_from_this()](const boost::system::error_code&) {
      self->watching = false;
      if (self->started == never) {
        return;
      }
      // An operation times out only when two checks in a row find it overdue. If the event loop
      // itself was delayed, the reply may already be waiting at the first check.
      const bool overdue = elapsed(self->started, monotonic_now()) > self->timeout * 3 / 4;
      if (overdue && self->overdue_start == self->started) {
        self->fail(asio::error::timed_out);
        return;
      }
      self->overdue_start = overdue ? self->started : never;
      self->watch();
    });
  }

  void end_operation(const boost::system::error_code& error) {
    started = never;
    if (failure || error) {
      throw boost::system::system_error{failure ? failure : error};
    }
  }

  void fail(const boost::system::error_code& cause) {
    failure = cause;
    started = never;
    resolver.cancel();
    boost::system::error_code ignored;
    socket.close(ignored);
  }

  Tcp::socket socket;
  Tcp::resolver resolver;
  asio::steady_timer watchdog;
  Nanos timeout;
  Nanos started = never;
  Nanos overdue_start = never;  // `started` of the operation that the last check found overdue.
  bool watching = false;
  boost::system::error_code failure;
};

TcpClient::TcpClient(asio::io_context& context, Nanos timeout)
    : state_{std::make_shared<State>(context, timeout)} {}

TcpClient::~TcpClient() { close(); }

Task<> TcpClient::connect(Endpoint endpoint) {
  State& state = *state_;
  boost::system::error_code error;
  auto token = asio::redirect_error(asio::use_awaitable, error);
  const std::string port = std::to_string(endpoint.port);
  state.failure.clear();
  // A numeric address bypasses the resolver. Asio resolves all names on one thread, so the address
  // could otherwise wait behind a name whose DNS server hangs.
  std::vector<Tcp::endpoint> addresses{
      {asio::ip::make_address(endpoint.host, error), endpoint.port}};
  if (error) {
    state.begin_operation();
    const auto found = co_await state.resolver.async_resolve(endpoint.host, port, token);
    state.end_operation(error);
    addresses.assign(found.begin(), found.end());
  }
  state.begin_operation();
  co_await asio::async_connect(state.socket, addresses, token);
  state.end_operation(error);
  state.socket.set_option(Tcp::no_delay{true});
}

Task<std::size_t> TcpClient::read_some(asio::mutable_buffer buffer) {
  boost::system::error_code error;
  state_->begin_operation();
  const std::size_t size = co_await state_->socket.async_read_some(
      buffer, asio::redirect_error(asio::use_awaitable, error));
  state_->end_operation(error);
  co_return size;
}

Task<> TcpClient::write(std::string_view bytes) {
  while (!bytes.empty()) {
    boost::system::error_code error;
    state_->begin_operation();
    bytes.remove_prefix(co_await state_->socket.async_write_some(
        asio::buffer(bytes), asio::redirect_error(asio::use_awaitable, error)));
    state_->end_operation(error);
  }
}

Task<> TcpClient::with_timeout(Task<> work) {
  boost::system::error_code error;
  state_->begin_operation();
  try {
    co_await std::move(work);
  } catch (const boost::system::system_error& thrown) {
    error = thrown.code();
  }
  state_->end_operation(error);
}

void TcpClient::close() { state_->fail(asio::error::operation_aborted); }

Tcp::socket& TcpClient::socket() { return state_->socket; }

namespace {

Task<> run_repeatedly(asio::io_context& context, std::function<Nanos()> task) {
  asio::steady_timer timer{context};
  for (Nanos span = task(); span != never; span = task()) {
    co_await pause(timer, span);
  }
}

Task<> serve_signals(std::unique_ptr<asio::signal_set> signals, std::function<void(int)> handler) {
  for (;;) {
    handler(co_await signals->async_wait(asio::use_awaitable));
  }
}

}  // namespace

EventLoop::EventLoop() : context_{std::make_unique<asio::io_context>(1)} {}

EventLoop::~EventLoop() = default;

asio::io_context& EventLoop::context() { return *context_; }

void EventLoop::post(std::function<void()> task) { asio::post(*context_, std::move(task)); }

void EventLoop::repeat(std::function<Nanos()> task) {
  spawn(*context_, run_repeatedly(*context_, std::move(task)));
}

void EventLoop::on_signals(const std::vector<int>& signals, std::function<void(int)> handler) {
  auto set = std::make_unique<asio::signal_set>(*context_);
  for (const int signal : signals) {
    set->add(signal);
  }
  spawn(*context_, serve_signals(std::move(set), std::move(handler)));
}

void EventLoop::run() { context_->run(); }

void EventLoop::run_until(const std::function<bool()>& done, Nanos limit) {
  const Nanos deadline = monotonic_now() + limit;
  const auto keep_waiting = asio::make_work_guard(*context_);
  context_->restart();
  while (!done() && monotonic_now() < deadline) {
    context_->run_one_for(as_duration(20 * millisecond));
  }
}

void EventLoop::stop() { context_->stop(); }

}  // namespace clrtap
