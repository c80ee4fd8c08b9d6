#pragma once

// For this folder's source files only, like the Asio headers that it needs.

#include <deque>
#include <filesystem>

#include "base/asio.hpp"
#include "base/worker_pool.hpp"
// clang-format off
#include <boost/asio/local/stream_protocol.hpp>
// clang-format on

namespace clrtap::eventpipe {

using Unix = asio::local::stream_protocol;

/// The process at the other end of a connection, from the socket's credentials.
struct Peer {
  std::uint32_t pid = 0;  // In clrtap's pid namespace. Zero if not visible there.
  std::uint32_t user = 0;
};

Peer peer_of(Unix::socket& socket);

/// Sends commands to one runtime. Each command uses up a connection. Either clrtap connects to the
/// runtime's socket, or the runtime connects to clrtap's and reconnects after each command.
class Channel {
 public:
  struct Reply {
    std::string payload;
    Unix::socket connection;  // A session's events follow on it.
  };

  /// `own_socket` is the path of the runtime's socket, or empty if the runtime connects to clrtap.
  Channel(asio::io_context& context, WorkerPool& workers, Peer peer,
          std::filesystem::path own_socket);

  [[nodiscard]] const Peer& peer() const { return peer_; }
  [[nodiscard]] bool is_attached() const { return !own_socket_.empty(); }

  /// Takes a connection that the runtime has made. Returns false if 4 are already waiting.
  bool offer(Unix::socket& connection);
  /// Whether the runtime has closed the connection that waits for the next command.
  bool has_hung_up();
  /// Sends a command and awaits the reply. Only one command may be in progress. Throws
  /// boost::system::system_error, BadData or ipc::Refused.
  Task<Reply> ask(std::string command);
  /// Fails the command in progress, and all later ones.
  void cancel();
  /// Like cancel(), but only if the command in progress began before `time`.
  void cancel_if_asked_before(Nanos time);

 private:
  Task<> take_offered();
  Task<> connect();
  Task<std::string> read(std::size_t size);

  WorkerPool& workers_;
  Peer peer_;
  std::filesystem::path own_socket_;
  std::deque<Unix::socket> offered_;
  Unix::socket current_;
  std::shared_ptr<asio::steady_timer> arrival_;  // Cancelled when there is a new connection.
  Nanos asked_ = never;
  bool cancelled_ = false;
};

}  // namespace clrtap::eventpipe
