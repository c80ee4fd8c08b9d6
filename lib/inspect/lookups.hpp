#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/worker_pool.hpp"
#include "inspect/procfs.hpp"

namespace clrtap::inspect {

/// Finds out, off the event loop, those facts of a local process that can take for ever to get.
/// A command line is read from the process's memory, which is locked while that process waits for a
/// file server, and a user's name may come from a directory server.
class Lookups {
 public:
  /// `procfs` must outlive this object.
  Lookups(EventLoop& loop, const Procfs& procfs)
      : procfs_{procfs}, describers_{loop}, user_finders_{loop} {}

  [[nodiscard]] const Procfs& procfs() const { return procfs_; }

  /// `done` gets nothing if the pid is no longer that of the process that started at `start_ticks`.
  void describe(std::uint32_t pid, std::uint64_t start_ticks,
                std::function<void(std::optional<Description>)> done);

  /// The user's name, or the number if the user has none. Nothing if that is not known yet: then a
  /// lookup is started, and `on_user_found` says when to ask again.
  std::optional<std::string> user_name(std::uint32_t user);
  std::function<void()> on_user_found = [] {};

 private:
  struct User {
    std::optional<std::string> name;
    Nanos ask_again_at = 0;
  };

  const Procfs& procfs_;
  std::map<std::uint32_t, User> users_;
  // Apart, so that however many of one kind hang, the other kind still gets its answers.
  WorkerPool describers_;
  WorkerPool user_finders_;
};

}  // namespace clrtap::inspect
