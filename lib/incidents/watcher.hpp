#pragma once

#include "base/worker_pool.hpp"
#include "incidents/capture_socket.hpp"
#include "incidents/ledger.hpp"
#include "incidents/streaks.hpp"
#include "incidents/workers.hpp"
#include "process/process_table.hpp"
#include "sources/lttng/relay/settings.hpp"
#include "views/incident.hpp"

namespace clrtap::incidents {

/// The daemon's side of incidents: it decides when there is one, and leaves all else to workers.
class Watcher {
 public:
  /// The parts of the config that the watcher reads. They may change; call reconfigure() then.
  struct Setup {
    const Settings& incidents;
    const lttng::Settings& lttng;
    process::Settings& processes;
    const std::filesystem::path& state_dir;
  };
  struct Hooks {
    std::function<metrics::Snapshot(Nanos window)> snapshot;
    /// Writes a checkpoint.
    std::function<void()> save;
  };

  /// `config` and `table` must outlive it, and after start() so must it the loop's run.
  Watcher(EventLoop& loop, Setup config, process::ProcessTable& table, Hooks hooks)
      : loop_{loop},
        config_{config},
        table_{table},
        hooks_{std::move(hooks)},
        command_line_readers_{loop} {}

  /// Call persist() first to resume.
  void start();
  /// Opens the socket for `clrtap capture`, unless it is there already.
  void listen();
  /// Call it after the config has been replaced. It sets the config's `on_pause`.
  void reconfigure();
  /// Samples for the rules that have a duration, if any. Call it every few seconds.
  void tend();
  /// Workers that are running finish by themselves.
  void stop() { socket_.reset(); }

  /// How much of the past an incident may yet need from the relay's ring. It may be `never`.
  [[nodiscard]] Nanos look_back() const;

  void add_samples(std::vector<metrics::Sample>& samples, Nanos window) const;
  [[nodiscard]] std::vector<views::Incident> newest() const;
  void persist(Archive& archive) { archive.fields(1, ledger_, pauses_); }

 private:
  void on_pause(const collectors::Pause& pause);
  void judge_pauses();
  /// Does nothing if the rule does not match, or the app is cooling down.
  void trip(const Rule& rule, const metrics::Subject& process, double value,
            const std::optional<LongPause>& pause);
  void write_unless_cooling(Job job);
  void capture(const std::string& target, const Workers::Done& reply);
  void write(Job job, Workers::Done reply);
  void note(const Result& result, std::string_view failure);
  [[nodiscard]] Job new_job(Job::Kind kind) const;
  [[nodiscard]] bool is_cooling(const std::string& host, const std::string& app) const;
  /// Polls for as long as there is work.
  void wake();

  EventLoop& loop_;
  Setup config_;
  process::ProcessTable& table_;
  Hooks hooks_;
  WorkerPool command_line_readers_;
  Ledger ledger_;
  Streaks streaks_;
  /// Each process's longest, and since when it waits: a process may have no name yet.
  std::map<std::uint64_t, std::pair<LongPause, Nanos>> pauses_;
  Nanos next_judgement_ = 0;
  Workers writers_;
  Workers commands_;  // Apart, so that those that hang cost no trace.
  std::optional<CaptureSocket> socket_;
  bool awake_ = false;
  bool unsaved_ = false;
};

}  // namespace clrtap::incidents
