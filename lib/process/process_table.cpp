#include "process/process_table.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>
#include <set>

#include "base/bytes.hpp"

namespace clrtap::process {
namespace {

/// After an evicted process has sent events again, eviction is restricted for this long to
/// processes that have exited or have been silent for `long_silence`.
constexpr Nanos caution_span = 10 * minute;
constexpr Nanos long_silence = minute;

struct KeyHash {
  std::size_t operator()(const clr::ProcessKey& key) const {
    return (key.pid_namespace << 24U) ^ key.pid ^ (std::uint64_t{key.host} << 48U);
  }
};

/// Since when a process has given no sign of life, or `never` while it is known to run.
Nanos quiet_since(const Process& process) {
  if (process.presence.has_exited()) {
    return process.presence.exited_by;
  }
  return process.presence.is_unknown() ? process.presence.last_seen : never;
}

/// Whether a process whose exit cannot be seen fell silent about when a newer process of its app
/// started. Keeping the old one's gauges would make the app's heap seem to grow with each restart.
bool seems_replaced(const Process& process, Nanos latest_start, Nanos now) {
  constexpr Nanos silence = 30 * second;
  return process.presence.is_unknown() && process.presence.first_seen < latest_start &&
         elapsed(latest_start, process.presence.last_seen) < 10 * silence &&
         elapsed(process.presence.last_seen, now) > silence;
}

}  // namespace

struct ProcessTable::Index : boost::unordered_flat_map<clr::ProcessKey, Process*, KeyHash> {};

ProcessTable::ProcessTable(const Settings& settings, inspect::Lookups* lookups, Health& health)
    : settings_{settings},
      lookups_{lookups},
      procfs_{lookups == nullptr ? nullptr : &lookups->procfs()},
      health_{health},
      latest_{std::make_unique<Index>()} {
  if (lookups_ != nullptr) {
    lookups_->on_user_found = [this] {
      name_newcomers();
      label_users();
    };
  }
}

ProcessTable::~ProcessTable() = default;

clr::HostId ProcessTable::add_host(Host host) {
  hosts_.push_back(std::move(host));
  return static_cast<clr::HostId>(hosts_.size() - 1);
}

void ProcessTable::name_host(clr::HostId id, const std::string& name) {
  hosts_.resize(std::max<std::size_t>(hosts_.size(), id + 1), {.labelled = true});
  if (hosts_[id].name != name) {
    hosts_[id] = {.name = name, .labelled = true};
  }
}

std::map<clr::HostId, Nanos> ProcessTable::hosts_named(const std::string& name) const {
  std::map<clr::HostId, Nanos> found;
  for (clr::HostId id = 0; id < hosts_.size(); ++id) {
    if (hosts_[id].labelled && hosts_[id].name == name) {
      found[id] = hosts_[id].progress;
    }
  }
  for (const auto& process : processes_) {
    if (const auto host = found.find(process->key.host); host != found.end()) {
      host->second = std::max(host->second, process->presence.last_seen);
    }
  }
  return found;
}

Process* ProcessTable::find(const clr::ProcessKey& key) const {
  const auto found = latest_->find(key);
  return found == latest_->end() ? nullptr : found->second;
}

std::set<clr::ProcessKey> ProcessTable::keys(clr::HostId host) const {
  std::set<clr::ProcessKey> found;
  for (const auto& process : processes_) {
    if (process->key.host == host && !process->presence.has_exited()) {
      found.insert(process->key);
    }
  }
  return found;
}

std::optional<std::uint64_t> ProcessTable::introduce(const clr::Origin& origin,
                                                     const std::string& version,
                                                     const std::string& entry_assembly) {
  if (Process* earlier = find(origin.process)) {
    poll(*earlier, saturating_sub(origin.time, 1));  // Its pid may have just been reused.
  }
  Process* process = route({origin});
  if (process != nullptr) {
    process->on_sighting(origin);
    process->identity.learn_runtime(version, entry_assembly);
    name_newcomers();
  }
  recent_ = nullptr;
  return process == nullptr ? std::nullopt : std::optional{process->id};
}

void ProcessTable::on_entry_assembly(const clr::ProcessKey& key, const std::string& name) {
  if (Process* process = find(key)) {
    process->identity.learn_runtime({}, name);
  }
}

std::optional<sources::Advice> ProcessTable::advise(const clr::ProcessKey& key,
                                                    sources::LttngHints hints) const {
  const Process* process = find(key);
  if (process == nullptr || process->presence.has_exited()) {
    return std::nullopt;
  }
  const auto share = process->coverage.share(hints, progress(key.host), clock());
  return sources::Advice{.process_id = process->id,
                         .is_ignored = process->identity.facts().ignored,
                         .is_about_to_be_named = process->identity.is_about_to_be_named(),
                         .share = share.value_or(sources::Share::supplement),
                         .is_share_settled = share.has_value()};
}

void ProcessTable::on_sessions_start(const clr::ProcessKey& key, sources::Share share,
                                     Nanos since) {
  Process* process = find(key);
  if (process != nullptr && process->coverage.on_sessions_start(share, since)) {
    health_.on_gap(Gap::diagnostics_lost);
  }
}

void ProcessTable::on_sessions_end(const clr::ProcessKey& key, bool was_by_runtime) {
  if (Process* process = find(key)) {
    process->coverage.on_sessions_end(was_by_runtime, !process->presence.is_unknown(), clock());
  }
}

void ProcessTable::on_silence(const clr::ProcessKey& key) {
  if (Process* process = find(key)) {
    process->coverage.on_silence(clock());
  }
}

void ProcessTable::on_event(const clr::Event& event) {
  const clr::Origin& origin = event.origin;
  if (recent_ == nullptr || recent_->key != origin.process ||
      origin.time < recent_->presence.born || origin.time > recent_->presence.exited_by ||
      std::holds_alternative<clr::RuntimeStart>(event.payload)) {
    recent_ = route(event);
    if (recent_ == nullptr) {
      health_.on_drop(Drop::process_limit, 1);
      return;
    }
  }
  recent_->on_event(event);
}

Process* ProcessTable::route(const clr::Event& event) {
  const clr::Origin& origin = event.origin;
  const auto found = latest_->find(origin.process);
  if (found == latest_->end()) {
    return add_unknown(event);
  }
  Process* latest = found->second;
  if (origin.time < latest->presence.born) {
    // Streams advance independently, so a pid's last owner may still have events on the way.
    for (const auto& process : processes_ | std::views::reverse) {
      if (process->key == origin.process && origin.time >= process->presence.born) {
        return process.get();
      }
    }
  } else if (origin.time > latest->presence.exited_by) {
    return add(origin.process, latest->presence.exited_by + 1);
  } else if (std::holds_alternative<clr::RuntimeStart>(event.payload) &&
             latest->identity.rules_out_start_after(
                 elapsed(latest->presence.first_seen, origin.time))) {
    latest->presence.mark_exited(origin.time);
    latest->on_usage(std::nullopt, origin.time);
    latest->presence.exited_by = saturating_sub(origin.time, 1);
    return add(origin.process, origin.time);
  }
  return latest;
}

Process* ProcessTable::add_unknown(const clr::Event& event) {
  const clr::ProcessKey& key = event.origin.process;
  if (std::holds_alternative<clr::RuntimeStart>(event.payload)) {
    forgotten_.erase(key);
  } else if (const auto known = forgotten_.find(key); known != forgotten_.end()) {
    note_return(known->second);
  }
  Process* added = add(key, 0);
  if (added != nullptr) {
    if (auto former = forgotten_.extract(key)) {
      added->identity.may_be(std::move(former.mapped().identity));
    }
  }
  return added;
}

/// Notes that a forgotten process has sent events again. Evicting the longest-silent process is
/// harmless while short-lived processes fill the table. But if an evicted one returns, the table is
/// full of running processes, which would evict each other in turn until no counter was right. The
/// table then keeps the processes that it has, and refuses new ones.
void ProcessTable::note_return(Forgotten& forgotten) {
  if (forgotten.cause == Cause::eviction) {
    cautious_until_ = clock() + caution_span;
    if (!std::exchange(forgotten.has_returned, true)) {
      health_.on_drop(Drop::process_limit, 1);
    }
  }
}

std::unique_ptr<Process> ProcessTable::make_process(std::uint64_t id, const clr::ProcessKey& key) {
  auto process = std::make_unique<Process>(settings_, id, key);
  process->pauses().on_pause = [this, paused = process.get()](const collectors::Pause& pause) {
    if (on_pause) {
      on_pause(*paused, pause);
    }
  };
  return process;
}

Process* ProcessTable::add(const clr::ProcessKey& key, Nanos born) {
  if (processes_.size() >= settings_.limit && !full_) {
    make_room();
    full_ = processes_.size() >= settings_.limit;
  }
  if (full_ || key.host >= hosts_.size()) {
    return nullptr;
  }
  Process& process = *processes_.emplace_back(make_process(next_id_++, key));
  process.presence.born = born;
  (*latest_)[key] = &process;
  unnamed_.push_back(&process);
  return &process;
}

void ProcessTable::make_room() {
  look_up_newcomers();
  const bool is_cautious = clock() < cautious_until_;
  const auto may_go = [&](const Process& process) {
    const Nanos silence = elapsed(process.presence.last_seen, host_of(process).progress);
    return process.presence.has_exited() ||
           (process.presence.is_unknown() && (!is_cautious || silence > long_silence));
  };
  std::vector<Nanos> quiet;
  for (const auto& process : processes_) {
    if (may_go(*process)) {
      quiet.push_back(quiet_since(*process));
    }
  }
  if (quiet.empty()) {
    return;
  }
  // Evict a tenth of the limit at once, so that the table is not searched for each new process.
  std::ranges::sort(quiet);
  const Nanos newest_to_go = quiet[std::min(quiet.size() - 1, settings_.limit / 10)];
  forget_if(Cause::eviction, [&](const Process& process) {
    return may_go(process) && quiet_since(process) <= newest_to_go;
  });
}

void ProcessTable::forget_if(Cause cause, const std::function<bool(const Process&)>& condition) {
  std::erase_if(unnamed_, [&](const Process* process) { return condition(*process); });
  std::erase_if(processes_, [&](const std::unique_ptr<Process>& process) {
    if (!condition(*process)) {
      return false;
    }
    if (!process->identity.is_named()) {
      Host finished = hosts_[process->key.host];
      finished.progress = never - 1;
      try_to_name(*process, finished);
    }
    if (!process->identity.is_named()) {
      health_.on_drop(Drop::process_limit, 1);  // Better lost than given to the wrong app.
    } else if (process->presence.is_unknown()) {
      if (forgotten_.size() >= settings_.limit) {
        forgotten_.erase(forgotten_.begin());
      }
      forgotten_[process->key] = {process->identity.facts(), cause};
    }
    if (on_expiry && process->identity.is_exported()) {
      on_expiry(subject_of(*process, {}));
    }
    if (const auto latest = latest_->find(process->key);
        latest != latest_->end() && latest->second == process.get()) {
      latest_->erase(latest);
    }
    return true;
  });
  recent_ = nullptr;
}

void ProcessTable::on_progress(clr::HostId host, Nanos time) {
  if (Host& known = hosts_.at(host); time > known.progress) {
    known.progress = time;
    known.progressed_at = clock();
  }
  name_newcomers();
}

void ProcessTable::poll(Process& process, Nanos now) {
  if (process.presence.is_running() && procfs_ != nullptr) {
    process.on_usage(process.presence.poll(*procfs_, now), now);
  }
}

void ProcessTable::tend() {
  for (const auto& process : processes_) {
    poll(*process, clock());
    if (!process->presence.has_exited() && process->identity.is_exported() &&
        process->coverage.check_for_lapse(clock())) {
      health_.on_gap(Gap::diagnostics_lost);
    }
  }
  if (lookups_ != nullptr) {
    name_newcomers();
    label_users();
    warn_of_hung_lookups();
  }
  // Silence is measured on the host's progress, not on the clock: during an outage, a silent
  // process's events may still arrive.
  forget_if(Cause::expiry, [&](const Process& process) {
    const Nanos keep =
        process.presence.has_exited() ? settings_.keep_exited : settings_.keep_silent;
    const Host host = host_of(process);
    const bool host_has_gone = host.labelled && host.progressed_at != 0 &&
                               elapsed(host.progressed_at, clock()) > settings_.keep_silent;
    return !process.identity.lookup_wait() &&
           (host_has_gone || elapsed(quiet_since(process), host.progress) > keep);
  });
  full_ = false;
}

Host ProcessTable::host_of(const Process& process) const {
  return process.coverage.view_of(hosts_[process.key.host], clock());
}

metrics::Subject ProcessTable::subject_of(Process& process, metrics::Window window) {
  const Host host = host_of(process);
  return process.subject(
      host, window, host.local ? procfs_->own_namespace() : inspect::initial_namespace, clock());
}

std::vector<metrics::Subject> ProcessTable::subjects(
    const std::function<metrics::Window(const Host&)>& window_of) {
  std::map<std::pair<clr::HostId, std::string_view>, Nanos> latest_start;
  for (const auto& process : processes_) {
    Nanos& latest = latest_start[{process->key.host, process->identity.app()}];
    latest = std::max(latest, process->presence.first_seen);
  }
  std::vector<metrics::Subject> subjects;
  for (const auto& process : processes_) {
    if (!process->identity.is_exported()) {
      continue;
    }
    const Host host = host_of(*process);
    metrics::Subject& subject = subjects.emplace_back(subject_of(*process, window_of(host)));
    if (seems_replaced(*process, latest_start[{process->key.host, process->identity.app()}],
                       host.progress)) {
      std::erase_if(subject.samples, [](const metrics::Sample& sample) {
        return sample.metric->kind == metrics::Kind::gauge;
      });
    }
  }
  std::set<std::pair<metrics::Labels, metrics::Labels>> taken;
  for (metrics::Subject& subject : subjects | std::views::reverse) {
    subject.shadowed = !taken.emplace(subject.instance_labels, subject.app_labels).second;
  }
  return subjects;
}

void ProcessTable::persist(Archive& archive) {
  archive.fields(1, next_id_);
  archive.list(2, hosts_.size(), [this](Archive& entry, std::size_t index) {
    Host& host = index < hosts_.size() ? hosts_[index] : hosts_.emplace_back();
    entry.fields(1, host.name, host.labelled, host.unix_offset, host.progress, host.progressed_at,
                 host.observed_since);
  });
  archive.list(3, processes_.size(), [this](Archive& entry, std::size_t index) {
    if (!entry.reading()) {
      processes_[index]->persist(entry);
      return;
    }
    auto process = make_process(0, clr::ProcessKey{});
    process->persist(entry);
    process->coverage.on_restart(clock());
    if (process->key.host >= hosts_.size()) {
      throw BadData{"a process is of an unknown host"};
    }
    (*latest_)[process->key] = process.get();
    if (!process->identity.is_named()) {
      unnamed_.push_back(process.get());
    }
    processes_.push_back(std::move(process));
  });
}

checkpoint::Section ProcessTable::section() {
  // Other sections refer to processes by id, so ids must not be reused if this section is lost. Ids
  // then continue from the microseconds since boot, which exceed any id given out so far.
  return {"processes", [this](Archive& archive) { persist(archive); },
          [this] { next_id_ = monotonic_now() / 1000; }};
}

std::vector<const metrics::Metric*> ProcessTable::catalogue() {
  std::vector<const metrics::Metric*> declared = Process::declarations();
  for (const auto& [family, metric] : collectors::ProcessMetrics::declarations()) {
    declared.push_back(metric);
  }
  return declared;
}

}  // namespace clrtap::process
