#pragma once

// Makes the Trigger of an incident, and finds the trigger's process in /proc.

#include "incidents/job.hpp"
#include "process/process_table.hpp"

namespace clrtap::incidents {

/// A trigger for this process, at the time up to which its host's events have been read. The caller
/// fills in the cause.
Trigger trigger_for(const metrics::Subject& process, process::ProcessTable& table);

/// Turns a pid inside a container into the one that this machine's /proc shows. It scans the
/// containers once, when it first needs them.
class VisiblePids {
 public:
  /// Zero for another host's process, and for one in a container that cannot be seen or has ended.
  std::uint32_t of(const Trigger& trigger);

 private:
  inspect::Procfs procfs_;
  std::optional<inspect::Procfs::Containers> containers_;
};

/// The trigger for `clrtap capture`. `target` is a pid, an app's name, or empty for this whole
/// host. Throws std::runtime_error if no process matches, or several running ones do.
Trigger trigger_on_demand(const std::string& target, const std::vector<metrics::Subject>& processes,
                          process::ProcessTable& table);

}  // namespace clrtap::incidents
