#include "process/process.hpp"

#include "inspect/naming.hpp"

namespace clrtap::process {

using metrics::Kind;
using metrics::Label;
using metrics::Metric;

constexpr std::array info_labels{
    Label{"runtime_version"}, Label{"gc_mode"},       Label{"user"}, Label{"unit"},
    Label{"container_id"},    Label{"entry_assembly"}};
constexpr Metric process_info{.name = "dotnet_process_info",
                              .kind = Kind::info,
                              .help = "Facts about the process. Unknown ones are left out.",
                              .labels = info_labels,
                              .combine = metrics::Combine::max};

constexpr Metric process_running{
    .name = "dotnet_process_running",
    .graphite = "process.running",
    .kind = Kind::gauge,
    .help = "1 while the process runs, then 0. Absent if clrtap cannot see it in /proc."};

constexpr Metric partly_instrumented{
    .name = "dotnet_process_partly_instrumented",
    .graphite = "process.partly_instrumented",
    .kind = Kind::gauge,
    .help = "1 if only such events have come as need no EnableEventLog, so series are missing."};

void Process::on_sighting(const clr::Origin& origin) {
  presence.last_seen = std::max(presence.last_seen, origin.time);
  if (origin.time < presence.first_seen) {
    presence.first_seen = origin.time;
    identity.learn_user(origin.user);
  }
}

void Process::on_event(const clr::Event& event) {
  const clr::Origin& origin = event.origin;
  on_sighting(origin);
  if (identity.facts().ignored && !std::holds_alternative<clr::RuntimeStart>(event.payload)) {
    return;
  }
  std::visit(
      [&]<class Event>(const Event& payload) {
        if (coverage.admit<Event>(origin)) {
          if constexpr (requires { identity.learn(origin, payload); }) {
            identity.learn(origin, payload);
          }
          metrics_.on(origin, payload);
        } else if constexpr (std::is_same_v<Event, clr::ExceptionThrown>) {
          // The trace counts this exception by its catch, but does not know its type.
          metrics_.on(origin, clr::ExceptionNamed{payload.type});
        }
      },
      event.payload);
}

metrics::Subject Process::subject(const Host& host, metrics::Window window,
                                  std::uint64_t own_namespace, Nanos now) {
  const Identity::Facts& facts = identity.facts();
  metrics::Subject subject{.id = id,
                           .key = key,
                           .host = host.local ? std::string{} : host.name,
                           .app = facts.app,
                           .unit = facts.traits.unit,
                           .user = facts.traits.user,
                           .app_labels = {{"app", facts.app}},
                           .instance_labels = {{"pid", std::to_string(key.pid)}},
                           .exited = presence.has_exited(),
                           .complete = presence.exited_by <= host.progress};
  if (host.labelled) {
    subject.app_labels.emplace_back("host", host.name);
  }
  subject.app_labels.insert(subject.app_labels.end(), facts.rule_labels.begin(),
                            facts.rule_labels.end());
  if (key.pid_namespace != 0 && key.pid_namespace != own_namespace) {
    subject.instance_labels.emplace_back("pid_ns", std::to_string(key.pid_namespace));
  }

  auto& samples = subject.samples;
  samples.push_back({.metric = &process_info,
                     .labels = {facts.runtime_version, facts.gc_mode, facts.traits.user,
                                facts.traits.unit, facts.container, facts.stated_assembly},
                     .value = 1});
  if (presence.is_running() || presence.has_exited()) {
    samples.push_back({.metric = &process_running, .value = subject.exited ? 0.0 : 1.0});
  }
  samples.push_back(
      {.metric = &partly_instrumented, .value = coverage.is_complete(now) ? 0.0 : 1.0});
  window.start = std::max(window.start, presence.first_seen);
  const unsigned major = inspect::major_version(facts.runtime_version);
  metrics_.read({window, host.unix_offset}, coverage.supply(host.recorded, major, now), samples);
  return subject;
}

void Process::persist(Archive& archive) {
  Identity::Facts& facts = identity.facts_;
  archive.fields(1, id, key, presence.born, presence.first_seen, presence.last_seen,
                 presence.exited_by, presence.state, facts.ignored, identity.user_,
                 presence.visible_pid, presence.start_ticks, identity.runtime_started_,
                 identity.entry_assembly_, identity.entry_assembly_time_);
  archive.fields(15, facts.traits.app, facts.traits.unit, facts.traits.user, facts.app,
                 facts.rule_labels, facts.runtime_version, facts.gc_mode, facts.container,
                 facts.stated_assembly);
  archive.fields(24, coverage.is_set_up_for_lttng_, identity.has_answered_, coverage.sessions_,
                 coverage.everything_since_);
  archive.fields(28, [this](Archive& nested) {
    nested.fields(1, coverage.has_event_log_);
    metrics_.persist(nested);
  });
}

std::vector<const Metric*> Process::declarations() {
  return {&process_info, &process_running, &partly_instrumented};
}

}  // namespace clrtap::process
