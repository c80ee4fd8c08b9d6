#include "incidents/watcher.hpp"

#include "base/log.hpp"
#include "incidents/suspects.hpp"
#include "inspect/naming.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::incidents {
namespace {

constexpr Nanos poll_interval = 100 * millisecond;
/// A process has its name within five seconds of events, unless it is ignored.
constexpr Nanos wait_for_a_name = 30 * second;
/// The trace of a longer one may begin later than `incidents.before` asks.
constexpr Nanos longest_pause = 2 * minute;

bool is_too_long(Nanos pause, const Rule& rule) {
  return rule.measure == Measure::gc_pause && in_seconds(pause) > rule.limit;
}

}  // namespace

void Watcher::start() {
  listen();
  reconfigure();
}

void Watcher::listen() {
  if (socket_ && !socket_->is_removed()) {
    return;
  }
  try {
    socket_.emplace(loop_, config_.state_dir,
                    [this](const auto& target, const auto& reply) { capture(target, reply); });
  } catch (const std::runtime_error& error) {
    log::error("clrtap capture will not work: {}", error.what());
  }
}

void Watcher::reconfigure() {
  streaks_ = {};
  if (config_.incidents.rules.empty()) {
    pauses_.clear();
    return;
  }
  config_.processes.on_pause = [this](const collectors::Pause& pause) { on_pause(pause); };
  log::info("incidents go to {}", config_.incidents.directory.string());
  // This also shows now, and not at three in the morning, whether the folder can be written.
  if (!writers_.is_full()) {
    writers_.add(new_job(Job::Kind::list),
                 [this](const Result& result) { note(result, "incidents cannot be kept"); });
  }
  wake();
}

void Watcher::on_pause(const collectors::Pause& pause) {
  const process::Process& process = *table_.recipient();
  // Only what is cheap to test: in a storm, this runs for every collection.
  const auto may_trip = [&](const Rule& rule) {
    return is_too_long(pause.length, rule) &&
           (!process.identity.is_named() || !rule.match.app ||
            rule.match.app->matches_all_of(process.identity.app()));
  };
  const process::Host& host = table_.host(process.key.host);
  if (std::ranges::none_of(config_.incidents.rules, may_trip) ||
      is_cooling(host.local ? "" : host.name, process.identity.app())) {
    return;
  }
  LongPause& longest =
      pauses_.try_emplace(process.id, LongPause{}, monotonic_now()).first->second.first;
  if (pause.length > longest.length) {
    longest = {pause.end.time,
               pause.length,
               pause.time_to_suspend,
               pause.number,
               std::string{pause.generation},
               std::string{pause.reason},
               std::string{pause.kind}};
  }
  wake();
}

void Watcher::judge_pauses() {
  const Nanos now = monotonic_now();
  if (pauses_.empty() || now < next_judgement_) {
    return;
  }
  next_judgement_ = now + second;  // A snapshot costs as much as a scrape.
  for (const metrics::Subject& process : hooks_.snapshot(second).subjects) {
    if (const auto waiting = pauses_.extract(process.id)) {
      const LongPause& pause = waiting.mapped().first;
      for (const Rule& rule : config_.incidents.rules) {
        if (is_too_long(pause.length, rule)) {
          trip(rule, process, in_seconds(pause.length), pause);
        }
      }
    }
  }
  std::erase_if(pauses_,
                [&](const auto& one) { return elapsed(one.second.second, now) > wait_for_a_name; });
}

void Watcher::tend() {
  const std::vector<Rule>& rules = config_.incidents.rules;
  if (const auto window = Streaks::window_for(rules)) {
    const metrics::Snapshot now = hooks_.snapshot(*window);
    for (const auto& [rule, process, value] :
         streaks_.sample(rules, now.subjects, monotonic_now())) {
      trip(*rule, *process, value, std::nullopt);
    }
  }
}

void Watcher::trip(const Rule& rule, const metrics::Subject& process, double value,
                   const std::optional<LongPause>& pause) {
  if (is_cooling(process.host, process.app)) {
    return;
  }
  Job job = new_job(Job::Kind::write);
  Trigger& trigger = job.trigger = trigger_for(process, table_);
  trigger.measure = rule.measure;
  trigger.value = value;
  trigger.limit = rule.limit;
  trigger.duration = rule.duration;
  trigger.pause = pause;
  trigger.time = pause ? pause->end : trigger.time;
  job.command = rule.command;
  job.command_timeout = rule.command_timeout;

  const inspect::Traits traits = exported_traits(process);
  if (!rule.match.command_line) {
    if (rule.match.holds_for(traits)) {
      write_unless_cooling(std::move(job));
    }
    return;
  }
  // Reading a command line hangs while the process is stuck in a file system. Several rules may
  // trip at once, so each has a read of its own.
  const std::uint32_t pid = process.exited ? 0 : VisiblePids{}.of(trigger);
  const auto rule_number = static_cast<std::uint64_t>(&rule - config_.incidents.rules.data());
  const std::uint64_t subject = (rule_number << 32U) | pid;
  if (pid == 0 || command_line_readers_.is_busy_with(subject)) {
    return;
  }
  command_line_readers_.run(
      subject,
      [pid, traits, match = rule.match] {
        inspect::Traits all = traits;
        all.command_line = inspect::traits_of(inspect::Procfs{}.describe(pid)).command_line;
        return match.holds_for(all);
      },
      [this, job](bool matches) {
        if (matches) {
          write_unless_cooling(job);
        }
      });
}

void Watcher::write_unless_cooling(Job job) {
  const Trigger& trigger = job.trigger;
  if (is_cooling(trigger.host, trigger.app)) {
    return;
  }
  ledger_.start_cooldown(trigger.host, trigger.app, monotonic_now(), config_.incidents.cooldown);
  write(std::move(job), [](const Result& /*result*/) {});
}

void Watcher::capture(const std::string& target, const Workers::Done& reply) {
  Job job = new_job(Job::Kind::write);
  try {
    job.trigger = trigger_on_demand(target, hooks_.snapshot(second).subjects, table_);
  } catch (const std::runtime_error& error) {
    reply({.error = error.what()});
    return;
  }
  write(std::move(job), reply);
}

void Watcher::write(Job job, Workers::Done reply) {
  job.from = elapsed(config_.incidents.before, job.trigger.start());
  job.until = job.trigger.time + config_.incidents.after;
  const Nanos now = monotonic_now();
  const Nanos host_now =
      job.trigger.host.empty() ? now : table_.host(job.trigger.process.host).progress;
  job.ready_at = now + elapsed(host_now, job.until) + (3 * config_.lttng.live_timer);

  const auto done = [this, job, reply = std::move(reply)](const Result& result) {
    note(result, "an incident of " + job.trigger.app + " is lost");
    if (result.error.empty()) {
      log::info("kept an incident ({}): {}", name_of(job.trigger.measure), result.folder);
      ledger_.count(job.trigger, monotonic_now(), config_.processes.window);
    }
    if (result.error.empty() && !job.command.empty()) {
      Job next = job;
      next.kind = Job::Kind::command;
      next.folder = result.folder;
      const auto finish = [this, what = "the command for " + next.folder](const Result& ending) {
        note(ending, what);
      };
      commands_.is_full() ? finish({.error = "too many are waiting"})
                          : commands_.add(std::move(next), finish);
    }
    reply(result);
  };
  writers_.is_full() ? done({.error = "too many incidents are waiting to be written"})
                     : writers_.add(std::move(job), done);
  unsaved_ = true;
  wake();
}

void Watcher::note(const Result& result, std::string_view failure) {
  if (result.newest) {
    ledger_.newest = *result.newest;
  }
  if (!result.error.empty()) {
    log::error("{}: {}", failure, result.error);
    ledger_.count_failure(monotonic_now(), config_.processes.window);
  }
}

Job Watcher::new_job(Job::Kind kind) const {
  return {.kind = kind,
          .directory = config_.incidents.directory,
          .max_count = config_.incidents.max_count,
          .max_size = config_.incidents.max_size,
          .relay_directory = config_.lttng.relay_directory,
          .local_sessions = lttng::local_session_prefix(config_.state_dir)};
}

bool Watcher::is_cooling(const std::string& host, const std::string& app) const {
  return ledger_.is_cooling(host, app, monotonic_now(), config_.incidents.cooldown);
}

void Watcher::wake() {
  if (std::exchange(awake_, true)) {
    return;
  }
  // Posted: the caller may be in the middle of a packet, where no checkpoint can be taken.
  loop_.post([this] {
    loop_.repeat([this] {
      judge_pauses();
      // Before a worker starts, so that a killed daemon does not meet the same trigger again.
      if (std::exchange(unsaved_, false)) {
        hooks_.save();
      }
      writers_.poll();
      commands_.poll();
      awake_ = !pauses_.empty() || !writers_.is_idle() || !commands_.is_idle();
      return awake_ ? poll_interval : never;
    });
  });
}

Nanos Watcher::look_back() const {
  if (!pauses_.empty() || !writers_.is_idle()) {
    return never;
  }
  // A trace counts back from the start of a pause, which trips its rule only at its end.
  const bool watches_pauses =
      std::ranges::count(config_.incidents.rules, Measure::gc_pause, &Rule::measure) > 0;
  // `after` is for a worker that an earlier run has left behind.
  return config_.incidents.before + config_.incidents.after + (watches_pauses ? longest_pause : 0);
}

void Watcher::add_samples(std::vector<metrics::Sample>& samples, Nanos window) const {
  ledger_.add_samples(samples, metrics::Window::before(monotonic_now(), window, 0));
}

std::vector<views::Incident> Watcher::newest() const {
  std::vector<views::Incident> list;
  list.reserve(ledger_.newest.size());
  for (const Kept& kept : ledger_.newest) {
    list.push_back({kept.unix_time / second, kept.app, kept.pid, kept.rule, kept.folder});
  }
  return list;
}

}  // namespace clrtap::incidents
