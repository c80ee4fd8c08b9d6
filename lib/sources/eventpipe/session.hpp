#pragma once

// For this folder's source files only.

#include "sources/eventpipe/channel.hpp"
#include "sources/eventpipe/event_stream.hpp"
#include "sources/eventpipe/source.hpp"

namespace clrtap::eventpipe {

/// Reads one of an app's tracing sessions from its connection into an EventStream.
class Session {
 public:
  Session(Channel::Reply started, Role role, const clr::Origin& origin, const Context& context,
          std::optional<Backlog> backlog);

  /// Reads until the stream ends, is bad, or is closed.
  static Task<> read(std::shared_ptr<Session> self);
  /// Closes the connection. The runtime then ends the session when its next write fails.
  void close();

  /// While held, bytes are kept but not decoded.
  void hold(bool held);
  /// Delivers the ordered events that are waiting, if the runtime has been silent for 150 ms.
  void flush_if_quiet(Nanos now);

  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] bool has_ended() const { return ended_; }
  /// What was wrong with the stream, if that is why it ended.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  EventStream& stream() { return stream_; }

 private:
  Task<> read_to_end();

  std::uint64_t id_;
  Unix::socket connection_;
  asio::steady_timer rest_;
  EventStream stream_;
  Nanos last_read_ = 0;
  bool held_ = false;
  bool ended_ = false;
  std::string fault_;
};

}  // namespace clrtap::eventpipe
