#pragma once

// From a process in a snapshot to what rules and workers need to know of it.

#include "incidents/job.hpp"
#include "process/process_table.hpp"

namespace clrtap::incidents {

/// A trigger with only its process filled in, and with its host's progress as the time.
Trigger trigger_for(const metrics::Subject& process, process::ProcessTable& table);

/// Turns a process's own pid into the one in this machine's /proc, looking at containers only once.
class VisiblePids {
 public:
  /// Zero for another host's process, and for one in a container that cannot be seen or has ended.
  std::uint32_t of(const Trigger& trigger);

 private:
  inspect::Procfs procfs_;
  std::optional<inspect::Procfs::Containers> containers_;
};

/// What a rule can match, apart from the command line. `app` is the exported name.
inspect::Traits exported_traits(const metrics::Subject& process);

/// What `clrtap capture` was asked for: a pid, an app, or if empty the whole of this host. Throws
/// std::runtime_error unless there is just one such process.
Trigger trigger_on_demand(const std::string& target, const std::vector<metrics::Subject>& processes,
                          process::ProcessTable& table);

}  // namespace clrtap::incidents
