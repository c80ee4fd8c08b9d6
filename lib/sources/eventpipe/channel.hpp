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

/// Who is at the other end, by the kernel's word.
struct Peer {
  std::uint32_t pid = 0;  // As clrtap sees it. Zero if it cannot.
  std::uint32_t user = 0;
};

Peer peer_of(Unix::socket& socket);

/// The way to one runtime. Each command uses up a connection: either clrtap makes one, or the
/// runtime does, and makes the next as soon as that is used.
class Channel {
 public:
  struct Reply {
    std::string payload;
    Unix::socket connection;  // A session's events follow on it.
  };

  /// `own_socket` is the runtime's own, or empty if the runtime connects.
  Channel(asio::io_context& context, WorkerPool& workers, Peer peer,
          std::filesystem::path own_socket);

  [[nodiscard]] const Peer& peer() const { return peer_; }
  [[nodiscard]] bool is_attached() const { return !own_socket_.empty(); }

  /// Takes a connection that the runtime has made, unless it has too many.
  bool offer(Unix::socket& connection);
  /// Whether the runtime has closed the connection that waits for the next command.
  bool has_hung_up();
  /// One at a time. Throws boost::system::system_error, BadData or ipc::Refused.
  Task<Reply> ask(std::string command);
  /// Fails the command in progress, and all later ones.
  void cancel();
  /// The same if that command was given before `time`.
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
