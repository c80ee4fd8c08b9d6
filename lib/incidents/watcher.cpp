#include "incidents/watcher.hpp"

#include "base/log.hpp"
#include "incidents/triggers.hpp"
#include "inspect/naming.hpp"
#include "sources/lttng/relay/relay_folders.hpp"

namespace clrtap::incidents {
namespace {

constexpr Nanos poll_interval = 100 * millisecond;
/// A process is named within five seconds of its first event. One that a rule ignores never appears
/// in a snapshot, so its pause is given up after this long.
constexpr Nanos max_wait_for_name = 30 * second;
/// The relay's files are kept long enough for a pause of this length. After a longer one, the trace
/// may begin later than `incidents.before` asks.
constexpr Nanos longest_pause = 2 * minute;

bool is_too_long(Nanos pause, const Rule& rule) {
  return rule.measure == Measure::gc_pause && in_seconds(pause) > rule.limit;
}

}  // namespace

void Watcher::start() {
  table_.on_pause = std::bind_front(&Watcher::on_pause, this);
  listen();
  reconfigure();
}

void Watcher::listen() {
  if (socket_ && !socket_->is_removed()) {
    return;
  }
  try {
    socket_.emplace(loop_, setup_.state_dir,
                    [this](const auto& target, const auto& reply) { capture(target, reply); });
  } catch (const std::runtime_error& error) {
    log::error("clrtap capture will not work: {}", error.what());
  }
}

void Watcher::reconfigure() {
  sustained_rules_ = {};
  if (setup_.incidents.rules.empty()) {
    long_pauses_.clear();
    return;
  }
  log::info("incidents go to {}", setup_.incidents.directory.string());
  // Listing the folder also shows at once whether it can be written, before an incident needs it.
  if (!writers_.is_full()) {
    writers_.add(new_job(Job::Kind::list), [this](const Result& result) {
      record_result(result, "incidents cannot be kept");
    });
  }
  start_polling();
}

void Watcher::on_pause(const process::Process& process, const collectors::Pause& pause) {
  // This runs for every collection, so it leaves the costly tests to check_long_pauses().
  const auto may_fire = [&](const Rule& rule) {
    return is_too_long(pause.length, rule) &&
           (!process.identity.is_named() || !rule.match.app ||
            rule.match.app->matches_all_of(process.identity.app()));
  };
  const process::Host& host = table_.host(process.key.host);
  if (std::ranges::none_of(setup_.incidents.rules, may_fire) ||
      is_in_cooldown(host.local ? "" : host.name, process.identity.app())) {
    return;
  }
  LongPause& longest =
      long_pauses_.try_emplace(process.id, LongPause{}, monotonic_now()).first->second.first;
  if (pause.length > longest.length) {
    longest = {pause.end.time,
               pause.length,
               pause.time_to_suspend,
               pause.number,
               std::string{pause.generation},
               std::string{pause.reason},
               std::string{pause.kind}};
  }
  start_polling();
}

void Watcher::check_long_pauses() {
  const Nanos now = monotonic_now();
  if (long_pauses_.empty() || now < next_pause_check_) {
    return;
  }
  next_pause_check_ = now + second;  // A snapshot costs as much as a scrape.
  for (const metrics::Subject& process : hooks_.snapshot(second).subjects) {
    if (const auto waiting = long_pauses_.extract(process.id)) {
      const LongPause& pause = waiting.mapped().first;
      for (const Rule& rule : setup_.incidents.rules) {
        if (is_too_long(pause.length, rule)) {
          fire(rule, process, in_seconds(pause.length), pause);
        }
      }
    }
  }
  std::erase_if(long_pauses_, [&](const auto& one) {
    return elapsed(one.second.second, now) > max_wait_for_name;
  });
}

void Watcher::tend() {
  const std::vector<Rule>& rules = setup_.incidents.rules;
  if (const auto window = SustainedRules::window_for(rules)) {
    const metrics::Snapshot now = hooks_.snapshot(*window);
    for (const auto& [rule, process, value] :
         sustained_rules_.sample(rules, now.subjects, monotonic_now())) {
      fire(*rule, *process, value, std::nullopt);
    }
  }
}

void Watcher::fire(const Rule& rule, const metrics::Subject& process, double value,
                   const std::optional<LongPause>& pause) {
  if (is_in_cooldown(process.host, process.app)) {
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

  const inspect::Traits traits{.app = process.app, .unit = process.unit, .user = process.user};
  if (!rule.match.command_line) {
    if (rule.match.holds_for(traits)) {
      write_unless_in_cooldown(std::move(job));
    }
    return;
  }
  // Reading a command line hangs while the process is stuck in a file system. Several rules may
  // trip at once, so each has a read of its own.
  const std::uint32_t pid = process.exited ? 0 : VisiblePids{}.of(trigger);
  const auto rule_number = static_cast<std::uint64_t>(&rule - setup_.incidents.rules.data());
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
          write_unless_in_cooldown(job);
        }
      });
}

void Watcher::write_unless_in_cooldown(Job job) {
  const Trigger& trigger = job.trigger;
  if (is_in_cooldown(trigger.host, trigger.app)) {
    return;
  }
  history_.start_cooldown(trigger.host, trigger.app, monotonic_now(), setup_.incidents.cooldown);
  write(std::move(job), [](const Result& /*result*/) {});
}

void Watcher::capture(const std::string& target, const JobQueue::Done& reply) {
  Job job = new_job(Job::Kind::write);
  try {
    job.trigger = trigger_on_demand(target, hooks_.snapshot(second).subjects, table_);
  } catch (const std::runtime_error& error) {
    reply({.error = error.what()});
    return;
  }
  write(std::move(job), reply);
}

void Watcher::write(Job job, JobQueue::Done reply) {
  job.from = saturating_sub(job.trigger.start(), setup_.incidents.before);
  job.until = job.trigger.time + setup_.incidents.after;
  const Nanos now = monotonic_now();
  const Nanos host_now =
      job.trigger.host.empty() ? now : table_.host(job.trigger.process.host).progress;
  job.ready_at = now + elapsed(host_now, job.until) + (3 * setup_.lttng.live_timer);

  const auto done = [this, job, reply = std::move(reply)](const Result& result) {
    record_result(result, "an incident of " + job.trigger.app + " is lost");
    if (result.error.empty()) {
      log::info("kept an incident ({}): {}", name_of(job.trigger.measure), result.folder);
      history_.count(job.trigger, monotonic_now(), setup_.processes.window);
    }
    if (result.error.empty() && !job.command.empty()) {
      Job next = job;
      next.kind = Job::Kind::command;
      next.folder = result.folder;
      const auto finish = [this, what = "the command for " + next.folder](const Result& ending) {
        record_result(ending, what);
      };
      commands_.is_full() ? finish({.error = "too many are waiting"})
                          : commands_.add(std::move(next), finish);
    }
    reply(result);
  };
  writers_.is_full() ? done({.error = "too many incidents are waiting to be written"})
                     : writers_.add(std::move(job), done);
  needs_checkpoint_ = true;
  start_polling();
}

void Watcher::record_result(const Result& result, std::string_view failure) {
  if (result.newest) {
    history_.newest = *result.newest;
  }
  if (!result.error.empty()) {
    log::error("{}: {}", failure, result.error);
    history_.count_failure(monotonic_now(), setup_.processes.window);
  }
}

Job Watcher::new_job(Job::Kind kind) const {
  return {.kind = kind,
          .directory = setup_.incidents.directory,
          .max_count = setup_.incidents.max_count,
          .max_size = setup_.incidents.max_size,
          .relay_directory = setup_.lttng.relay_directory,
          .local_sessions = lttng::local_session_prefix(setup_.state_dir)};
}

bool Watcher::is_in_cooldown(const std::string& host, const std::string& app) const {
  return history_.is_in_cooldown(host, app, monotonic_now(), setup_.incidents.cooldown);
}

void Watcher::start_polling() {
  if (std::exchange(is_polling_, true)) {
    return;
  }
  // This is posted because the caller may be halfway through a packet, where no checkpoint can be
  // taken.
  loop_.post([this] {
    loop_.repeat([this] {
      check_long_pauses();
      // The cooldown is saved before a worker starts, so that a daemon that is killed and reads the
      // same events again does not write the incident twice.
      if (std::exchange(needs_checkpoint_, false)) {
        hooks_.save();
      }
      writers_.poll();
      commands_.poll();
      is_polling_ = !long_pauses_.empty() || !writers_.is_idle() || !commands_.is_idle();
      return is_polling_ ? poll_interval : never;
    });
  });
}

Nanos Watcher::look_back() const {
  if (!long_pauses_.empty() || !writers_.is_idle()) {
    return never;
  }
  // A pause is known only when it ends, but its trace is measured back from when it began.
  const bool watches_pauses =
      std::ranges::count(setup_.incidents.rules, Measure::gc_pause, &Rule::measure) > 0;
  // `after` covers a worker process that an earlier daemon started and that is still waiting.
  return setup_.incidents.before + setup_.incidents.after + (watches_pauses ? longest_pause : 0);
}

void Watcher::add_samples(std::vector<metrics::Sample>& samples, Nanos window) const {
  history_.add_samples(samples, metrics::Window::before(monotonic_now(), window, 0));
}

}  // namespace clrtap::incidents
