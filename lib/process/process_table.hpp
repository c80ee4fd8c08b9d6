#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "base/checkpoint.hpp"
#include "base/health.hpp"
#include "process/process.hpp"
#include "process/settings.hpp"

namespace clrtap::process {

/// Routes each event to its process's collectors, and keeps the list of processes.
class ProcessTable final : public sources::Sink {
 public:
  /// `lookups` may be null if no host is local. All three must outlive the table.
  ProcessTable(const Settings& settings, inspect::Lookups* lookups, Health& health);
  ~ProcessTable();

  /// Hosts are numbered in the order in which they are added, from zero.
  clr::HostId add_host(Host host);
  Host& host(clr::HostId id) { return hosts_.at(id); }
  /// The keys of the host's processes that have not exited, including ignored ones.
  [[nodiscard]] std::set<clr::ProcessKey> keys(clr::HostId host) const;

  void on_event(const clr::Event& event) override;
  void on_progress(clr::HostId host, Nanos time) override;
  void name_host(clr::HostId id, const std::string& name) override;
  [[nodiscard]] std::map<clr::HostId, Nanos> hosts_named(const std::string& name) const override;
  [[nodiscard]] std::size_t host_count() const override { return hosts_.size(); }
  [[nodiscard]] Nanos progress(clr::HostId id) const override { return hosts_.at(id).progress; }
  void on_observing(clr::HostId id, Nanos since) override { host(id).observed_since = since; }
  void on_families(clr::HostId id, clr::Families recorded) override {
    host(id).recorded = recorded;
  }
  std::optional<std::uint64_t> introduce(const clr::Origin& origin, const std::string& version,
                                         const std::string& entry_assembly) override;
  void on_entry_assembly(const clr::ProcessKey& key, const std::string& name) override;
  [[nodiscard]] std::optional<sources::Advice> advise(const clr::ProcessKey& key,
                                                      sources::LttngHints hints) const override;
  void on_sessions_start(const clr::ProcessKey& key, sources::Share share, Nanos since) override;
  void on_sessions_end(const clr::ProcessKey& key, bool was_by_runtime) override;
  void on_silence(const clr::ProcessKey& key) override;

  /// The process that the current or latest event went to. Null if that event was dropped.
  [[nodiscard]] const Process* recipient() const { return recent_; }

  /// The time before which all of the host's counted events are exported: `progress`, or earlier
  /// while a new process is about to get its name.
  [[nodiscard]] Nanos exported_until(clr::HostId host, Nanos progress) const;

  /// Polls /proc for the running processes, and forgets those that have been gone long enough.
  void tend();
  /// Called with a process's final values just before the process is forgotten.
  std::function<void(const metrics::Subject&)> on_expiry;
  /// Optional. Sees each pause for the garbage collector as it ends.
  std::function<void(const Process&, const collectors::Pause&)> on_pause;
  /// This machine's monotonic time.
  std::function<Nanos()> clock = monotonic_now;

  /// Every process that has a name and is not ignored, oldest first. Rates and quantiles are
  /// over the window that `window_of` gives for its host.
  std::vector<metrics::Subject> subjects(
      const std::function<metrics::Window(const Host&)>& window_of);

  void persist(Archive& archive);
  checkpoint::Section section();

  /// Every metric that a subject can have.
  static std::vector<const metrics::Metric*> catalogue();

 private:
  struct Index;
  enum class Cause : std::uint8_t { expiry, eviction };
  struct Forgotten {
    Identity::Facts identity;
    Cause cause = Cause::expiry;
    bool has_returned = false;
  };

  /// The latest process with this key, or null.
  [[nodiscard]] Process* find(const clr::ProcessKey& key) const;
  std::unique_ptr<Process> make_process(std::uint64_t id, const clr::ProcessKey& key);
  Process* route(const clr::Event& event);
  Process* add_unknown(const clr::Event& event);
  void note_return(Forgotten& forgotten);
  Process* add(const clr::ProcessKey& key, Nanos born);
  void look_up_newcomers();
  void poll(Process& process, Nanos now);
  void make_room();
  void forget_if(Cause cause, const std::function<bool(const Process&)>& condition);
  void name_newcomers();
  void describe_newcomers();
  void try_to_name(Process& process, const Host& host);
  void label_users();
  void warn_of_hung_lookups();
  [[nodiscard]] Host host_of(const Process& process) const;
  metrics::Subject subject_of(Process& process, metrics::Window window);

  const Settings& settings_;
  inspect::Lookups* lookups_;
  const inspect::Procfs* procfs_;
  Health& health_;
  std::vector<Host> hosts_;
  std::vector<std::unique_ptr<Process>> processes_;
  std::unique_ptr<Index> latest_;  // The latest process with each key.
  Process* recent_ = nullptr;      // A cache: consecutive events are usually from one process.
  std::vector<Process*> unnamed_;
  /// Processes that were forgotten because they were silent, and so may still be running.
  std::map<clr::ProcessKey, Forgotten> forgotten_;
  /// Until then, a process is evicted only after a long silence. See note_return().
  Nanos cautious_until_ = 0;
  std::uint64_t next_id_ = 1;
  bool full_ = false;  // No room could be made. Cleared by the next tend().
};

}  // namespace clrtap::process
