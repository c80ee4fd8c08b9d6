// The part of the process table that finds a new process in /proc and gives it its name.

#include "base/log.hpp"
#include "process/process_table.hpp"

namespace clrtap::process {

void ProcessTable::look_up_newcomers() {
  std::optional<inspect::Procfs::Containers> containers;
  for (Process* process : unnamed_) {
    if (process->presence.state != Presence::State::unchecked) {
      continue;
    }
    const clr::ProcessKey& key = process->key;
    process->presence.state = Presence::State::unknown;
    if (!hosts_[key.host].local) {
      continue;
    }
    if (key.pid_namespace == 0 || key.pid_namespace == procfs_->own_namespace()) {
      process->on_usage(process->presence.find_at(*procfs_, key.pid, clock()), clock());
      continue;
    }
    if (!containers) {
      containers = procfs_->containers();
    }
    const auto found = containers->pids.find({key.pid_namespace, key.pid});
    if (found != containers->pids.end()) {
      process->on_usage(process->presence.find_at(*procfs_, found->second, clock()), clock());
    } else if (containers->complete) {
      process->presence.mark_exited(clock());
    }
  }
}

void ProcessTable::name_newcomers() {
  look_up_newcomers();
  describe_newcomers();
  std::erase_if(unnamed_, [&](Process* process) {
    try_to_name(*process, host_of(*process));
    return process->identity.is_named();
  });
}

void ProcessTable::describe_newcomers() {
  if (lookups_ == nullptr) {
    return;
  }
  for (Process* process : unnamed_) {
    const Presence& presence = process->presence;
    if (!presence.is_running() || !process->identity.begin_description_lookup()) {
      continue;
    }
    const auto learn = [this, id = process->id](const auto& description) {
      const auto asker = std::ranges::find(unnamed_, id, &Process::id);
      if (asker != unnamed_.end()) {
        (*asker)->identity.learn_description(description);
        name_newcomers();
      }
    };
    lookups_->describe(presence.visible_pid, presence.start_ticks, learn);
  }
}

void ProcessTable::try_to_name(Process& process, const Host& host) {
  process.identity.try_to_name(process.presence.first_seen, host.progress, settings_.rules,
                               host.local ? lookups_ : nullptr);
}

void ProcessTable::label_users() {
  for (const auto& process : processes_) {
    if (process->identity.is_named() && hosts_[process->key.host].local) {
      process->identity.look_up_user(*lookups_);
    }
  }
}

void ProcessTable::warn_of_hung_lookups() {
  for (const Process* process : unnamed_) {
    if (const auto wait = process->identity.lookup_wait(); wait && wait->is_overdue()) {
      log::warning("pid {} is counted, but has no series until the lookup of its {} returns",
                   process->key.pid, wait->what);
    }
  }
}

Nanos ProcessTable::exported_until(clr::HostId host, Nanos progress) const {
  Nanos until = progress;
  for (const Process* process : unnamed_) {
    if (process->key.host == host && process->identity.is_about_to_be_named()) {
      until = std::min(until, process->presence.first_seen);
    }
  }
  return until;
}

}  // namespace clrtap::process
