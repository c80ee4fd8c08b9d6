#include "incidents/suspects.hpp"

#include <fmt/format.h>

namespace clrtap::incidents {
namespace {

constexpr clr::HostId this_host = 0;

std::string info_label(const metrics::Subject& process, std::string_view name) {
  for (const metrics::Sample& sample : process.samples) {
    for (std::size_t index = 0; index < sample.labels.size(); ++index) {
      if (sample.metric->kind == metrics::Kind::info && sample.metric->labels[index].name == name) {
        return sample.labels[index];
      }
    }
  }
  return {};
}

}  // namespace

Trigger trigger_for(const metrics::Subject& process, process::ProcessTable& table) {
  Trigger trigger{.app = process.app, .host = process.host};
  clr::ProcessKey& key = trigger.process;
  for (clr::HostId id = 0; id < table.host_count(); ++id) {
    key.host = !table.host(id).local && table.host(id).name == process.host ? id : key.host;
  }
  key.pid_namespace =
      key.host == this_host ? inspect::Procfs{}.own_namespace() : inspect::initial_namespace;
  for (const auto& [name, value] : process.instance_labels) {
    if (name == "pid") {
      key.pid = static_cast<std::uint32_t>(std::stoul(value));
    } else if (name == "pid_ns") {
      key.pid_namespace = std::stoull(value);
    }
  }

  trigger.time = table.host(key.host).progress;
  trigger.unix_offset = table.host(key.host).unix_offset;
  return trigger;
}

std::uint32_t VisiblePids::of(const Trigger& trigger) {
  const clr::ProcessKey& key = trigger.process;
  if (key.host != this_host || key.pid_namespace == procfs_.own_namespace()) {
    return key.host == this_host ? key.pid : 0;
  }
  if (!containers_) {
    containers_ = procfs_.containers();
  }
  const auto found = containers_->pids.find({key.pid_namespace, key.pid});
  return found == containers_->pids.end() ? 0 : found->second;
}

inspect::Traits exported_traits(const metrics::Subject& process) {
  return {
      .app = process.app, .unit = info_label(process, "unit"), .user = info_label(process, "user")};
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
