#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/worker_pool.hpp"
#include "inspect/procfs.hpp"

namespace clrtap::inspect {

/// Looks up, off the event loop, the facts about a local process whose lookup can hang. A command
/// line is read from the process's memory, which is locked while that process waits for a file
/// server, and a user's name may come from a directory server.
class Lookups {
 public:
  /// `procfs` must outlive this object.
  Lookups(EventLoop& loop, const Procfs& procfs)
      : procfs_{procfs}, describers_{loop}, user_finders_{loop} {}

  [[nodiscard]] const Procfs& procfs() const { return procfs_; }

  /// Describes a process. `done` gets nullopt if the pid has been reused, that is, if its process
  /// did not start at `start_ticks`.
  void describe(std::uint32_t pid, std::uint64_t start_ticks,
                std::function<void(std::optional<Description>)> done);

  /// The user's name, or the uid as text if the user has no name. If that is not known yet, starts
  /// a lookup and returns nullopt; `on_user_found` is called when the answer is ready.
  std::optional<std::string> user_name(std::uint32_t user);
  std::function<void()> on_user_found = [] {};

 private:
  struct User {
    std::optional<std::string> name;
    Nanos ask_again_at = 0;
  };

  const Procfs& procfs_;
  std::map<std::uint32_t, User> users_;
  // Separate pools, so that hung lookups of one kind cannot block the other kind.
  WorkerPool describers_;
  WorkerPool user_finders_;
};

}  // namespace clrtap::inspect
