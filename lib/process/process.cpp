#include "process/process.hpp"

#include "inspect/naming.hpp"

namespace clrtap::process {
namespace {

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

constexpr std::string_view command_line_lookup = "command line";
constexpr std::string_view user_lookup = "user's name";

/// How long a process may take to load its entry assembly before it is exported without it.
constexpr Nanos naming_patience = 5 * second;
/// A runtime's start event is among its first, so anything this much older is another process's.
constexpr Nanos start_event_slack = 500 * millisecond;

/// Not exceptions, collections or the thread pool: clrtap's EventPipe sessions send those to LTTng
/// too. Nor the runtime's start, which any session that is early enough does.
template <class Event>
constexpr bool shows_lttng_setup =
    std::is_same_v<Event, clr::JitStart> || std::is_same_v<Event, clr::AssemblyLoad>;

}  // namespace

void Process::on_sighting(const clr::Origin& origin) {
  last_seen = std::max(last_seen, origin.time);
  if (origin.time < first_seen) {
    first_seen = origin.time;
    user_ = user_ == clr::Origin::unknown_user ? origin.user : user_;
  }
}

void Process::on_event(const clr::Event& event) {
  const clr::Origin& origin = event.origin;
  on_sighting(origin);
  if (origin.time >= eventpipe_since_ && !origin.via_diagnostics) {
    return;
  }
  if (ignored_ && !std::holds_alternative<clr::RuntimeStart>(event.payload)) {
    return;
  }
  std::visit(
      [&]<class Event>(const Event& payload) {
        if constexpr (shows_lttng_setup<Event>) {
          seen_by_lttng_ = seen_by_lttng_ || !origin.via_diagnostics;
        }
        if constexpr (requires { this->learn(origin, payload); }) {
          learn(origin, payload);
        }
        metrics_.on(origin, payload);
      },
      event.payload);
}

void Process::learn(const clr::Origin& origin, const clr::RuntimeStart& start) {
  runtime_started_ = origin.time;
  runtime_version_ = inspect::runtime_version(start);
  gc_mode_ = inspect::gc_mode(start);
}

void Process::learn(const clr::Origin& origin, const clr::AssemblyLoad& load) {
  // The entry assembly is the first that is not the framework's.
  if (app_.empty() && origin.time < entry_assembly_time_) {
    if (std::string name = inspect::app_of_assembly(load.full_name); !name.empty()) {
      entry_assembly_ = std::move(name);
      entry_assembly_time_ = origin.time;
    }
  }
}

void Process::learn(const clr::Origin& origin, const clr::ModuleLoad& load) {
  const std::filesystem::path file{load.path};
  if (file.is_absolute()) {  // A dynamic module has only a name.
    learn(origin, clr::AssemblyLoad{file.stem().native()});
  }
}

void Process::learn_runtime(const std::string& version, const std::string& entry_assembly) {
  has_answered_ = true;
  if (runtime_version_.empty()) {
    runtime_version_ = version;
  }
  if (!entry_assembly.empty()) {
    stated_assembly_ = entry_assembly;
  }
}

bool Process::begin_diagnostics(Nanos replaces_lttng_at) {
  eventpipe_since_ = std::min(eventpipe_since_, replaces_lttng_at);
  return std::exchange(had_diagnostics_, true);
}

bool Process::predates(Nanos time) const {
  // A runtime answers on its socket before it has started, on a busy machine long before.
  const Nanos slack = has_answered_ ? naming_patience : start_event_slack;
  return runtime_started_ != never || elapsed(first_seen, time) > slack;
}

void Process::find_at(const inspect::Procfs& procfs, std::uint32_t visible_pid, Nanos now) {
  const auto usage = procfs.usage(visible_pid);
  if (!usage && procfs.is_hidden(visible_pid)) {
    presence = Presence::unknown;
    return;
  }
  if (!usage || usage->started > last_seen) {
    mark_exited(usage ? usage->started : now);
    return;
  }
  presence = Presence::running;
  visible_pid_ = visible_pid;
  start_ticks_ = usage->start_ticks;
  metrics_.usage().update(now, *usage);
}

void Process::ask_for_description(
    inspect::Lookups& lookups,
    const std::function<void(std::optional<inspect::Description>)>& done) {
  if (presence == Presence::running && !std::exchange(has_asked_for_description_, true)) {
    lookup_wait_ = {command_line_lookup, monotonic_now()};
    lookups.describe(visible_pid_, start_ticks_, done);
  }
}

void Process::learn_description(const std::optional<inspect::Description>& description) {
  lookup_wait_.reset();
  if (!description || description->user == clr::Origin::unknown_user) {
    return;  // It has ended meanwhile, and its events must name it.
  }
  traits_ = inspect::traits_of(*description);
  container_ = inspect::container_in(description->control_groups);
  user_ = description->user;
  if (runtime_version_.empty()) {
    runtime_version_ = inspect::version_in_path(description->runtime_library);
  }
}

void Process::look_up_user(inspect::Lookups& lookups) {
  if (traits_.user.empty() && user_ != clr::Origin::unknown_user) {
    traits_.user = lookups.user_name(user_).value_or("");
  }
}

void Process::poll(const inspect::Procfs& procfs, Nanos now) {
  const auto usage = procfs.usage(visible_pid_);
  if (usage && usage->start_ticks == start_ticks_) {
    metrics_.usage().update(now, *usage);
    metrics_.thread_pool().expire(now);
  } else {
    mark_exited(usage ? usage->started : now);
  }
}

void Process::mark_exited(Nanos time) {
  presence = Presence::exited;
  exited_by = std::min(exited_by, std::max(time, last_seen));
  metrics_.usage().on_exit();
  metrics_.thread_pool().expire(never);
}

void Process::try_to_name(const Host& host, const std::vector<inspect::Rule>& rules,
                          inspect::Lookups* lookups) {
  if (lookup_wait_ && lookup_wait_->what == command_line_lookup) {
    return;
  }
  if (traits_.app.empty()) {
    traits_.app = inspect::app_of_assembly(stated_assembly_);
  }
  if (const auto former = std::move(former_);
      former && traits_.app.empty() && runtime_started_ == never) {
    adopt(std::move(*former));
    return;
  }
  if (traits_.app.empty()) {
    // Without the start event, the first assembly seen may be any library.
    const bool saw_start = runtime_started_ != never;
    if (saw_start && entry_assembly_time_ <= host.progress) {
      traits_.app = entry_assembly_;
    } else if (elapsed(first_seen, host.progress) < (saw_start ? naming_patience : second)) {
      return;
    }
  }
  if (traits_.app.empty()) {
    traits_.app = "unknown";
  }
  if (user_ != clr::Origin::unknown_user) {
    if (lookups != nullptr) {
      look_up_user(*lookups);
    } else {
      traits_.user = std::to_string(user_);
    }
    if (traits_.user.empty()) {
      lookup_wait_ = lookup_wait_.value_or(LookupWait{user_lookup, monotonic_now()});
      // Unless a rule needs the user's name, that is only a label, which can be added later.
      if (!lookup_wait_->is_overdue() || depends_on_user(rules, traits_)) {
        return;
      }
    }
  }
  lookup_wait_.reset();
  const inspect::Rule* rule = inspect::find_rule(rules, traits_);
  app_ = rule != nullptr && !rule->name.empty() ? rule->name : traits_.app;
  if (rule != nullptr) {
    rule_labels_ = rule->labels;
    ignored_ = rule->ignore;
  }
  std::string{}.swap(traits_.command_line);
}

Process::Identity Process::identity() const {
  return {traits_,          app_,     rule_labels_, ignored_, runtime_version_,
          stated_assembly_, gc_mode_, container_};
}

void Process::adopt(Identity former) {
  traits_ = std::move(former.traits);
  app_ = std::move(former.app);
  rule_labels_ = std::move(former.rule_labels);
  ignored_ = former.ignored;
  runtime_version_ = std::move(former.runtime_version);
  stated_assembly_ = std::move(former.stated_assembly);
  gc_mode_ = std::move(former.gc_mode);
  container_ = std::move(former.container);
}

metrics::Subject Process::subject(const Host& host, metrics::Window window,
                                  std::uint64_t own_namespace) {
  metrics::Subject subject{.id = id,
                           .host = host.local ? std::string{} : host.name,
                           .app = app_,
                           .app_labels = {{"app", app_}},
                           .instance_labels = {{"pid", std::to_string(key.pid)}},
                           .exited = presence == Presence::exited,
                           .complete = exited_by <= host.progress};
  if (host.labelled) {
    subject.app_labels.emplace_back("host", host.name);
  }
  subject.app_labels.insert(subject.app_labels.end(), rule_labels_.begin(), rule_labels_.end());
  if (key.pid_namespace != 0 && key.pid_namespace != own_namespace) {
    subject.instance_labels.emplace_back("pid_ns", std::to_string(key.pid_namespace));
  }

  auto& samples = subject.samples;
  samples.push_back({.metric = &process_info,
                     .labels = {runtime_version_, gc_mode_, traits_.user, traits_.unit, container_,
                                stated_assembly_},
                     .value = 1});
  if (presence == Presence::running || presence == Presence::exited) {
    samples.push_back({.metric = &process_running, .value = subject.exited ? 0.0 : 1.0});
  }
  samples.push_back({.metric = &partly_instrumented, .value = metrics_.instrumented() ? 0.0 : 1.0});
  window.start = std::max(window.start, first_seen);
  metrics_.read({window, host.unix_offset}, host.recorded, samples);
  return subject;
}

void Process::persist(Archive& archive) {
  archive.fields(1, id, key, born, first_seen, last_seen, exited_by, presence, ignored_, user_,
                 visible_pid_, start_ticks_, runtime_started_, entry_assembly_,
                 entry_assembly_time_, traits_.app, traits_.unit, traits_.user, app_, rule_labels_,
                 runtime_version_, gc_mode_, container_, stated_assembly_);
  archive.fields(24, seen_by_lttng_, has_answered_, had_diagnostics_, eventpipe_since_);
  archive.fields(28, metrics_);
}

std::vector<const Metric*> Process::declarations() {
  return {&process_info, &process_running, &partly_instrumented};
}

}  // namespace clrtap::process
