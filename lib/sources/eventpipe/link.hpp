#pragma once

// For this folder's source files only.

#include "sources/eventpipe/sessions.hpp"

namespace clrtap::eventpipe {

/// Looks after one process: finds out who it is and whether LTTng sees it, keeps the right sessions
/// running in it, and renews them. Any failure ends the link; the next connection makes a new one.
class Link {
 public:
  Link(asio::io_context& io, WorkerPool& workers, const Context& context, Peer peer,
       std::filesystem::path own_socket);

  static Task<> run(std::shared_ptr<Link> self);
  void close();

  Channel& channel() { return channel_; }
  /// Whether it has ended, and long enough ago for the process to get another.
  [[nodiscard]] bool is_spent(Nanos now) const { return now >= spent_at_; }

 private:
  Task<> serve();
  Task<bool> is_supported();
  Task<> identify();
  Task<> await_name();
  Task<> follow(Plan plan);
  Task<> ask_process_info();
  Task<> tick();
  /// Null once the process has exited or been forgotten.
  process::Process* running_process();
  [[nodiscard]] bool has_lttng(const process::Process& process, Nanos now) const;
  [[nodiscard]] Plan plan_for(const process::Process& process, Nanos now) const;
  [[nodiscard]] bool is_due_for_renewal() const;

  const Context& context_;
  Channel channel_;
  Sessions sessions_;
  asio::steady_timer timer_;
  clr::Origin origin_;
  std::uint64_t process_id_ = 0;
  ipc::ProcessInfo info_;
  bool has_own_key_ =
      true;  // If not, LTTng knows the process under a key that clrtap cannot learn.
  bool may_have_lttng_ = true;
  Nanos watched_since_ = never;
  std::size_t renewals_ = 0;
  ipc::Format format_ = ipc::Format::nettrace;
  bool closed_ = false;
  Nanos spent_at_ = never;
};

}  // namespace clrtap::eventpipe
