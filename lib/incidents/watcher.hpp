#pragma once

#include "base/worker_pool.hpp"
#include "incidents/capture_socket.hpp"
#include "incidents/history.hpp"
#include "incidents/job_queue.hpp"
#include "incidents/sustained_rules.hpp"
#include "process/process_table.hpp"
#include "sources/lttng/relay/settings.hpp"

namespace clrtap::incidents {

/// Decides when an incident has happened, from the rules or from `clrtap capture`. It runs on the
/// event loop, so it leaves reading the trace, writing the folder and running the command to worker
/// processes.
class Watcher {
 public:
  /// The parts of the config that the watcher reads. They may change; call reconfigure() then.
  struct Setup {
    const Settings& incidents;
    const lttng::Settings& lttng;
    const metrics::Settings& processes;
    const std::filesystem::path& state_dir;
  };
  struct Hooks {
    std::function<metrics::Snapshot(Nanos window)> snapshot;
    /// Writes a checkpoint.
    std::function<void()> save;
  };

  /// The watcher keeps references to the settings and the table. After start() the loop calls back
  /// into the watcher, so it must live until the loop has stopped.
  Watcher(EventLoop& loop, Setup setup, process::ProcessTable& table, Hooks hooks)
      : loop_{loop},
        setup_{setup},
        table_{table},
        hooks_{std::move(hooks)},
        command_line_readers_{loop} {}

  /// Call it after the checkpoint has been restored.
  void start();
  /// Opens the socket for `clrtap capture`, unless it is there already.
  void listen();
  /// Call it when the settings have changed.
  void reconfigure();
  /// Checks the rules that have a duration. Call it every few seconds.
  void tend();
  /// Stops taking requests. Worker processes that are running finish by themselves.
  void stop() { socket_.reset(); }

  /// How long the relay's files must be kept, so that an incident still finds its trace. While an
  /// incident is pending this is `never`, and no file may go.
  [[nodiscard]] Nanos look_back() const;

  void add_samples(std::vector<metrics::Sample>& samples, Nanos window) const;
  [[nodiscard]] const std::vector<Incident>& newest() const { return history_.newest; }
  void persist(Archive& archive) { archive.fields(1, history_, long_pauses_); }

 private:
  void on_pause(const process::Process& process, const collectors::Pause& pause);
  void check_long_pauses();
  /// Starts an incident, unless the rule does not match the process or its app is in cooldown.
  void fire(const Rule& rule, const metrics::Subject& process, double value,
            const std::optional<LongPause>& pause);
  void write_unless_in_cooldown(Job job);
  void capture(const std::string& target, const JobQueue::Done& reply);
  void write(Job job, JobQueue::Done reply);
  void record_result(const Result& result, std::string_view failure);
  [[nodiscard]] Job new_job(Job::Kind kind) const;
  [[nodiscard]] bool is_in_cooldown(const std::string& host, const std::string& app) const;
  /// Polls the pending pauses and the worker processes until none is left.
  void start_polling();

  EventLoop& loop_;
  Setup setup_;
  process::ProcessTable& table_;
  Hooks hooks_;
  WorkerPool command_line_readers_;
  IncidentHistory history_;
  SustainedRules sustained_rules_;
  /// By process id: the longest pause that may break a rule, and when the first was seen. A pause
  /// waits here until its process has a name that rules can match.
  std::map<std::uint64_t, std::pair<LongPause, Nanos>> long_pauses_;
  Nanos next_pause_check_ = 0;
  JobQueue writers_;
  JobQueue commands_;  // Separate, so that hung commands delay no trace.
  std::optional<CaptureSocket> socket_;
  bool is_polling_ = false;
  bool needs_checkpoint_ = false;
};

}  // namespace clrtap::incidents
