#include "sources/lttng/delivery/delivery_check.hpp"

#include <ranges>

#include "base/log.hpp"
#include "inspect/naming.hpp"
#include "sources/lttng/control/control.hpp"

namespace clrtap::lttng {
namespace {

constexpr Nanos scan_interval = 2 * second;
/// On a host with thousands of apps, scans are spaced so that they take a hundredth of a CPU.
constexpr Nanos rest_per_scan_time = 100;
constexpr Nanos longest_scan_interval = 10 * second;
/// A scan that takes longer is stuck on some process, and decisions go on without it.
constexpr Nanos scan_patience = 2 * second;
constexpr Nanos time_to_look_up = 100 * millisecond;

}  // namespace

void DeliveryCheck::step(std::function<RollCall::ReaderState()> reading,
                         std::function<void()> on_scanned) {
  if (thread_.busy() || monotonic_now() < (wants_pauses_ ? next_quick_scan_ : next_scan_)) {
    return;
  }
  const auto scan = std::make_shared<Scan>();
  const AppScanner::Request request{
      .socket_directory = control::socket_directory(),
      .find_pauses = std::exchange(wants_pauses_, false) || roll_.needs_pauses()};
  thread_.run([scan, request, scanner = scanner_] { *scan = scanner->scan(request); },
              [this, scan, reading = std::move(reading),
               on_scanned = std::move(on_scanned)](const std::string& error) {
                const Nanos rest = rest_per_scan_time * elapsed(scan->began, monotonic_now());
                next_scan_ =
                    monotonic_now() + std::clamp(rest, scan_interval, longest_scan_interval);
                has_failed_ = !error.empty();
                if (has_failed_) {
                  log::error("cannot look for apps in /proc: {}", error);
                  return;
                }
                on_scan(*scan, reading());
                on_scanned();
              });
}

bool DeliveryCheck::identify(std::vector<App>& apps) {
  bool is_complete = true;
  std::map<std::uint32_t, Identity> running;
  for (App& app : apps) {
    const std::uint32_t pid = app.process.pid;
    if (auto known = identities_.extract(pid);
        known && known.mapped().started == app.process.started) {
      running.insert(std::move(known));
    } else if (app.is_paused || roll_.is_overdue(pid)) {
      running[pid] = {.started = app.process.started,
                      .awaited_until = monotonic_now() + scan_patience};
      look_up(app.process);
    } else {
      continue;
    }
    const Identity& identity = running[pid];
    is_complete = is_complete && identity.awaited_until < monotonic_now();
    app.name = identity.name;
    app.bridge = identity.is_ignored ? std::nullopt : app.bridge;
  }
  identities_ = std::move(running);
  return is_complete;
}

/// A command line can take for ever to read, so the scan leaves that to other threads.
void DeliveryCheck::look_up(const inspect::Sighting& process) {
  describers_.run(
      process.pid,
      [process, rules = hooks_.rules()] {
        const inspect::Description description = inspect::Procfs{}.describe(process.pid);
        return Identity{process.started, inspect::app_of_process(description),
                        !rules.empty() && inspect::is_ignored(description, rules)};
      },
      [this, pid = process.pid](const Identity& identity) { identities_[pid] = identity; });
}

void DeliveryCheck::on_scan(Scan& scan, const RollCall::ReaderState& reading) {
  for (App& app : scan.apps) {
    if (app.bridge && app.bridge->trouble && hooks_.is_counted_otherwise(app.process.pid)) {
      app.bridge.reset();
    }
  }
  scan.is_identified = identify(scan.apps);
  const RollCall::Changes changes = roll_.update(scan, reading);
  wants_pauses_ |= !scan.is_identified || (roll_.needs_pauses() && !scan.knows_pauses);
  next_quick_scan_ = scan.is_identified ? 0 : monotonic_now() + time_to_look_up;
  for (const App& app : changes.fell_silent) {
    log::warning("the events of {} cannot arrive: {}", list_of({app}),
                 describe_silence(app.bridge->trouble));  // NOLINT(*-optional-access)
  }
  for (const App& app : changes.recovered) {
    log::info("the events of {} arrive again", list_of({app}));
  }
  if (changes.has_new_loss) {
    log::warning("an app was cut off from the session for a moment, and may have lost events");
  }
  // A lack of buffers explains the silence, and has been counted as a gap of its own.
  if ((changes.has_new_loss || !changes.fell_silent.empty()) && buffer_problem_.empty()) {
    health_.on_gap(Gap::silent_process);
  }
}

bool DeliveryCheck::knows_pauses(Nanos since) {
  const bool is_known = roll_.pauses_known_at() >= since || has_failed_;
  wants_pauses_ = wants_pauses_ || (!is_known && !thread_.busy());
  return is_known || thread_.busy_for() > scan_patience;
}

void DeliveryCheck::on_buffers_checked(const std::string& cause) {
  if (buffer_problem_.empty() && !cause.empty()) {
    health_.on_gap(Gap::no_buffers);
  }
  if (cause != buffer_problem_) {
    cause.empty() ? log::info("every user can have buffers again") : log::warning("{}", cause);
  }
  buffer_problem_ = cause;
}

std::string DeliveryCheck::problem() const {
  if (buffer_problem_.empty() && roll_.wants_new_session()) {
    return "the events of some apps cannot arrive; clrtap doctor says why";
  }
  return buffer_problem_;
}

std::string list_of(const std::vector<App>& apps) {
  constexpr std::size_t most_named = 20;
  std::string text;
  for (const App& app : apps | std::views::take(most_named)) {
    text += fmt::format("{}{} (pid {})", text.empty() ? "" : ", ",
                        app.name.empty() ? "a process" : app.name, app.process.pid);
  }
  return apps.size() > most_named ? fmt::format("{} and {} more", text, apps.size() - most_named)
                                  : text;
}

}  // namespace clrtap::lttng
