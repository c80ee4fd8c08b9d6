#include "incidents/triggers.hpp"

#include <fmt/format.h>

namespace clrtap::incidents {
namespace {

constexpr clr::HostId this_host = 0;

}  // namespace

Trigger trigger_for(const metrics::Subject& process, process::ProcessTable& table) {
  const process::Host& host = table.host(process.key.host);
  return {.app = process.app,
          .host = process.host,
          .process = process.key,
          .time = host.progress,
          .unix_offset = host.unix_offset};
}

std::uint32_t VisiblePids::of(const Trigger& trigger) {
  const clr::ProcessKey& key = trigger.process;
  if (key.host != this_host || key.pid_namespace == 0 ||
      key.pid_namespace == procfs_.own_namespace()) {
    return key.host == this_host ? key.pid : 0;
  }
  if (!containers_) {
    containers_ = procfs_.containers();
  }
  const auto found = containers_->pids.find({key.pid_namespace, key.pid});
  return found == containers_->pids.end() ? 0 : found->second;
}

Trigger trigger_on_demand(const std::string& target, const std::vector<metrics::Subject>& processes,
                          process::ProcessTable& table) {
  if (target.empty()) {
    return {
        .app = "all", .time = monotonic_now(), .unix_offset = table.host(this_host).unix_offset};
  }
  VisiblePids pids;
  std::vector<Trigger> running;
  std::vector<Trigger> exited;
  for (const metrics::Subject& process : processes) {
    Trigger trigger = trigger_for(process, table);
    const std::uint32_t visible = pids.of(trigger);
    const std::uint32_t pid = visible != 0 ? visible : trigger.process.pid;
    const std::string on_host = process.host.empty() ? "" : "@" + process.host;
    if (target == process.app + on_host || target == std::to_string(pid) + on_host) {
      trigger.time = process.host.empty() ? monotonic_now() : trigger.time;
      (process.exited ? exited : running).push_back(std::move(trigger));
    }
  }
  if (running.size() > 1) {
    throw std::runtime_error{
        fmt::format("{} processes are called {}; give the pid of one", running.size(), target)};
  }
  if (running.empty() && exited.empty()) {
    throw std::runtime_error{"no traced process has the pid or app name " + target};
  }
  return running.empty() ? exited.back() : running.front();
}

}  // namespace clrtap::incidents
