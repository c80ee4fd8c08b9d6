#pragma once

#include <memory>
#include <string>

#include "collectors/process_metrics.hpp"
#include "inspect/lookups.hpp"
#include "inspect/rules.hpp"

namespace clrtap::process {

/// A machine, or a recording of one. Its instants are on its own clock.
struct Host {
  std::string name;
  bool local = false;     // Its processes are in this machine's /proc.
  bool labelled = false;  // Its series carry a `host` label.
  clr::Families recorded = clr::Families::all();
  Nanos unix_offset = 0;
  Nanos progress = 0;        // Every earlier event has been counted.
  Nanos progressed_at = 0;   // When that last moved, on this machine's clock.
  Nanos observed_since = 0;  // Rates leave out what came before, such as a gap.

  [[nodiscard]] metrics::Window latest_window(Nanos length) const {
    return metrics::Window::before(progress, length, observed_since);
  }
};

/// One life of one pid: who it is, whether it still runs, and its metrics.
class Process {
 public:
  enum class Presence : std::uint8_t { unchecked, running, unknown, exited };

  Process(const collectors::Settings& settings, std::uint64_t number, clr::ProcessKey process_key)
      : id{number}, key{process_key}, metrics_{settings} {}

  std::uint64_t id;
  clr::ProcessKey key;
  Nanos born = 0;  // Earlier events with this key belong to an earlier process.
  Nanos first_seen = never;
  Nanos last_seen = 0;
  Nanos exited_by = never;
  Presence presence = Presence::unchecked;

  /// It was running at that time.
  void on_sighting(const clr::Origin& origin);
  void on_event(const clr::Event& event);
  /// Whether a runtime that starts at `time` must be another process.
  [[nodiscard]] bool predates(Nanos time) const;

  /// What the runtime has said of itself on its diagnostics socket. Either may be empty.
  void learn_runtime(const std::string& version, const std::string& entry_assembly);
  /// A diagnostics session has begun. From `replaces_lttng_at`, which may be `never`, it is the
  /// process's only source for good, and LTTng's events are dropped: each kind of event has one
  /// source at a time, so none counts twice. Returns whether there was a session before.
  bool begin_diagnostics(Nanos replaces_lttng_at);
  /// A diagnostics session is recording every kind of event, whatever the app's environment.
  void set_instrumented() { metrics_.set_instrumented(); }
  [[nodiscard]] bool is_on_eventpipe() const { return eventpipe_since_ != never; }
  [[nodiscard]] Nanos eventpipe_since() const { return eventpipe_since_; }
  /// Whether LTTng has had an event that needs the app's environment to be set up for it.
  [[nodiscard]] bool is_seen_by_lttng() const { return seen_by_lttng_; }

  /// Looks at `visible_pid`, and takes it for this process if it is old enough.
  void find_at(const inspect::Procfs& procfs, std::uint32_t visible_pid, Nanos now);
  void poll(const inspect::Procfs& procfs, Nanos now);
  void mark_exited(Nanos time);

  /// Asks for its command line and the like, if it runs and has not asked before. `done` is to
  /// pass the answer to learn_description(), unless the process has been forgotten by then.
  void ask_for_description(inspect::Lookups& lookups,
                           const std::function<void(std::optional<inspect::Description>)>& done);
  void learn_description(const std::optional<inspect::Description>& description);
  /// Learns the user's name, if that is not known yet and `lookups` has it by now.
  void look_up_user(inspect::Lookups& lookups);
  struct LookupWait {
    std::string_view what;
    Nanos since = 0;
    /// Whether the lookup seems to hang. A healthy one takes a millisecond or so.
    [[nodiscard]] bool is_overdue() const { return elapsed(since, monotonic_now()) > second; }
  };
  /// Set while it lacks a name because a lookup has not returned.
  [[nodiscard]] const std::optional<LookupWait>& lookup_wait() const { return lookup_wait_; }

  /// Fixes the name for good, if enough is known or no more can be expected. It never guesses at
  /// what a lookup may yet tell. `lookups` is for a local host, and otherwise null.
  void try_to_name(const Host& host, const std::vector<inspect::Rule>& rules,
                   inspect::Lookups* lookups);
  /// All that says who a named process is.
  struct Identity {
    inspect::Traits traits;
    std::string app;
    metrics::Labels rule_labels;
    bool ignored = false;
    std::string runtime_version;
    std::string stated_assembly;
    std::string gc_mode;
    std::string container;
  };
  [[nodiscard]] Identity identity() const;
  /// A forgotten process had this pid. Unless this one shows itself to be another, it is taken for
  /// that process, which cannot say again who it is.
  void may_be(Identity former) { former_ = std::make_unique<Identity>(std::move(former)); }

  [[nodiscard]] bool is_exported() const { return !app_.empty() && !ignored_; }
  [[nodiscard]] bool is_ignored() const { return ignored_; }
  [[nodiscard]] bool is_named() const { return !app_.empty(); }
  [[nodiscard]] const std::string& app() const { return app_; }

  /// `own_namespace` is the pid namespace that needs no label.
  metrics::Subject subject(const Host& host, metrics::Window window, std::uint64_t own_namespace);
  void persist(Archive& archive);

  /// The metrics that describe a process, and that cannot be turned off.
  static std::vector<const metrics::Metric*> declarations();

 private:
  void learn(const clr::Origin& origin, const clr::RuntimeStart& start);
  void learn(const clr::Origin& origin, const clr::AssemblyLoad& load);
  void learn(const clr::Origin& origin, const clr::ModuleLoad& load);
  void adopt(Identity former);

  collectors::ProcessMetrics metrics_;
  bool ignored_ = false;
  bool seen_by_lttng_ = false;
  bool has_answered_ = false;  // On its diagnostics socket.
  bool had_diagnostics_ = false;
  // These two are not in the checkpoint, so the next run repeats a lookup that was under way.
  bool has_asked_for_description_ = false;
  std::optional<LookupWait> lookup_wait_;
  Nanos eventpipe_since_ = never;
  std::uint32_t user_ = clr::Origin::unknown_user;
  std::uint32_t visible_pid_ = 0;
  std::uint64_t start_ticks_ = 0;  // Tells this process from a later one with its pid.
  Nanos runtime_started_ = never;
  std::string entry_assembly_;
  Nanos entry_assembly_time_ = never;
  inspect::Traits traits_;  // Its command line is dropped once the rules have seen it.
  std::string app_;
  metrics::Labels rule_labels_;
  std::string runtime_version_;
  std::string stated_assembly_;  // The entry assembly, by the runtime's own word.
  std::string gc_mode_;
  std::string container_;
  std::unique_ptr<Identity> former_;  // Only until it has a name.
};

}  // namespace clrtap::process
