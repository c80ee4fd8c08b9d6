#pragma once

// For this folder's source files only.

#include "sources/eventpipe/link_policy.hpp"
#include "sources/eventpipe/sessions.hpp"

namespace clrtap::eventpipe {

/// The connection to one process's runtime. It asks for the runtime's version and entry assembly,
/// and keeps running the sessions that LinkPolicy chooses. Any failure ends the link; the next
/// connection makes a new one.
class Link {
 public:
  Link(asio::io_context& io, WorkerPool& workers, const Context& context, Peer peer,
       std::filesystem::path own_socket);

  static Task<> run(std::shared_ptr<Link> self);
  void close();

  Channel& channel() { return channel_; }
  [[nodiscard]] bool is_spent() const { return policy_.is_spent(); }

 private:
  Task<> serve();
  Task<bool> is_supported();
  void introduce();
  Task<> follow(Plan plan);
  Task<> ask_process_info();
  Task<> tick();
  /// Nothing once the process has exited or been forgotten, or the link has been closed.
  std::optional<sources::Advice> advice();
  [[nodiscard]] LinkPolicy::Situation situation() const;

  const Context& context_;
  LinkPolicy policy_{context_.settings, context_.families, monotonic_now};
  Channel channel_;
  Sessions sessions_;
  asio::steady_timer timer_;
  clr::Origin origin_;
  std::optional<std::uint64_t> process_id_;
  ipc::ProcessInfo info_;
  sources::LttngHints hints_;
  std::size_t renewals_ = 0;
  bool closed_ = false;
};

}  // namespace clrtap::eventpipe
