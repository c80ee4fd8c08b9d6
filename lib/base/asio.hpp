#pragma once

// Include this from .cpp files only: Asio's headers are slow to compile.

// Boost 1.81's awaitable.hpp uses std::exchange without including it.
#include <utility>
// clang-format off
#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
// clang-format on

#include "base/endpoint.hpp"
#include "base/time.hpp"

namespace clrtap {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
template <class T = void>
using Task = asio::awaitable<T>;

/// Starts `task`. An exception that escapes the task is thrown out of the event loop's run().
void spawn(asio::io_context& context, Task<> task);

/// Waits for `span`, or until the timer is cancelled.
Task<> pause(asio::steady_timer& timer, Nanos span);

/// A TCP client whose operations throw boost::system::system_error when the peer makes no
/// progress for `timeout`, or once close() has been called.
class TcpClient {
 public:
  TcpClient(asio::io_context& context, Nanos timeout);
  ~TcpClient();

  /// Resolves the name afresh, so that a peer that has moved is found.
  Task<> connect(Endpoint endpoint);
  Task<std::size_t> read_some(asio::mutable_buffer buffer);
  Task<> write(std::string_view bytes);
  /// Awaits other work on socket(), such as TLS, under the timeout of a single operation.
  Task<> with_timeout(Task<> work);
  void close();
  Tcp::socket& socket();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace clrtap
