#pragma once

// For this folder's source files only.

#include "sources/eventpipe/session.hpp"

namespace clrtap::eventpipe {

/// The sessions that clrtap has in one app. They are started, and replaced, together.
class Sessions {
 public:
  Sessions(asio::io_context& io, const Context& context, Channel& channel)
      : io_{io}, context_{context}, channel_{channel}, timer_{io} {}

  /// Moves to new sessions, so that no event is lost or counted twice. The sink is told from when
  /// they count. Throws as Channel::ask does.
  Task<> replace(Plan plan, clr::Origin origin);
  void close();
  void flush_if_quiet(Nanos now);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// A runtime ends its sessions when it exits.
  [[nodiscard]] bool any_has_ended() const;
  [[nodiscard]] bool all_have_ended() const;
  /// Throws BadData if a stream was bad.
  void check() const;
  /// The largest number of threads that have written to any one session.
  [[nodiscard]] std::size_t threads() const;

 private:
  using List = std::vector<std::shared_ptr<Session>>;

  /// Starts a session in the runtime. The caller must start reading it.
  Task<std::shared_ptr<Session>> start(const Request& request, const ipc::SessionOptions& options,
                                       clr::Origin origin);
  Task<> stop(Session& session);
  Task<bool> is_new_written_first(Nanos both_since);
  Task<> wait_for(std::function<bool()> condition, Nanos limit);

  asio::io_context& io_;
  const Context& context_;
  Channel& channel_;
  asio::steady_timer timer_;
  Plan plan_;
  List current_;
  List next_;
  List opener_;  // None or one.
};

}  // namespace clrtap::eventpipe
