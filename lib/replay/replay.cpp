#include "replay/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "collectors/pipeline.hpp"
#include "sources/recording/recording.hpp"

namespace clrtap::replay {
namespace {

constexpr std::size_t max_warnings = 20;

/// Those of clrtap's own metrics that describe the data, and not a running daemon.
constexpr std::array data_metrics{&collectors::events_read, &collectors::data_gaps,
                                  &collectors::events_lost, &collectors::packets_lost,
                                  &collectors::drops};
constexpr auto reasons_in_recordings = std::to_array<std::string_view>(
    {"buffer_overflow", "ring_overrun", "bad_data", "malformed_event", "process_limit"});

bool is_daemon_only(const metrics::Sample& sample) {
  const auto lacks = [](const auto& list, const auto& word) {
    return std::ranges::find(list, word) == list.end();
  };
  return lacks(data_metrics, sample.metric) ||
         (sample.value == 0 && !sample.labels.empty() &&
          lacks(reasons_in_recordings, sample.labels.front()));
}

/// Counts what the readers deliver, in a process table of its own.
class Replay final : public recording::Sink {
 public:
  explicit Replay(Options options)
      : options_{std::move(options)},
        health_{options_.processes, [] { return Nanos{0}; }},
        table_{options_.processes, nullptr, health_} {
    table_.on_pause = [this](const process::Process& process, const collectors::Pause& pause) {
      outcome_.histories[process.id].add(pause);
    };
    table_.on_expiry = [this](const metrics::Subject& process) {
      outcome_.histories.erase(process.id);
      if (!options_.on_flush) {
        note_damage(
            fmt::format("there are more than {} processes, and the earliest are left out; "
                        "processes.limit in the config sets the number",
                        options_.processes.limit));
      }
    };
  }

  clr::HostId host_named(const std::string& name) override {
    const auto [host, is_new] = hosts_.try_emplace(clean_name(name));
    if (is_new) {
      host->second = table_.add_host({.name = host->first, .recorded = {}});
      table_.host(0).labelled = table_.host(host->second).labelled = hosts_.size() > 1;
    }
    return host->second;
  }

  void note_recorded(clr::HostId host, clr::Families families) override {
    table_.host(host).recorded = table_.host(host).recorded | families;
  }

  void introduce(const clr::Origin& origin, const std::string& version,
                 const std::string& app) override {
    table_.introduce(origin, version, app);
  }

  void on_event(const clr::Event& event) override {
    const Nanos time = event.origin.time;
    if (options_.on_flush && time >= next_flush_) {
      flush_before(time);
    }
    outcome_.first_event = std::min(outcome_.first_event, time);
    outcome_.last_event = std::max(outcome_.last_event, time);
    table_.on_event(event);
    if (const process::Process* process = table_.recipient()) {
      History& history = outcome_.histories[process->id];
      history.first_event = process->presence.first_seen;
      history.last_event = process->presence.last_seen;
    }
  }

  void on_read(std::uint64_t events) override {
    outcome_.events += events;
    health_.on_read(events, 0);
    show_status(fmt::format("Read {} events, {:.0f} s of the recording", outcome_.events,
                            in_seconds(elapsed(outcome_.first_event, outcome_.last_event))));
  }

  void on_lost(Gap reason, std::uint64_t events, std::uint64_t packets) override {
    health_.on_gap(reason);
    health_.on_lost(events, packets);
    warn(
        fmt::format("events are missing from the recording ({}): counts are lower bounds, and "
                    "pauses near a gap are left out",
                    gap_names.at(static_cast<std::size_t>(reason))));
  }

  void on_malformed_event() override {
    health_.on_drop(Drop::malformed_event, 1);
    note_damage("some events are malformed, and are left out");
  }

  void warn(const std::string& text) override {
    auto& warnings = outcome_.warnings;
    std::string line =
        warnings.size() < max_warnings ? printable(text) : "further warnings are left out";
    if (std::ranges::find(warnings, line) == warnings.end()) {
      warnings.push_back(std::move(line));
    }
  }

  void note_damage(const std::string& text) override {
    if (std::exchange(outcome_.complete, false)) {
      first_damage_ = text;
    }
    warn(text);
  }

  void show_status(const std::string& line) override { options_.on_status(line); }
  [[nodiscard]] const std::string& first_damage() const { return first_damage_; }

  Outcome finish() {
    advance_hosts(never - 1);  // Ends every process's wait for its name.
    if (next_flush_ != 0) {
      flush(next_flush_, true);
    }
    if (outcome_.first_event == never) {
      warn("none of the recording's events feeds a metric");
    }
    outcome_.snapshot.subjects =
        table_.subjects([](const process::Host&) { return metrics::Window{}; });
    outcome_.snapshot.own = health_.samples({}, {});
    std::erase_if(outcome_.snapshot.own, is_daemon_only);
    return std::move(outcome_);
  }

 private:
  void flush_before(Nanos time) {
    // Once a whole window has been empty, every flush until the next event would be the same.
    const Nanos settled =
        outcome_.last_event + options_.processes.window + options_.interval + second;
    for (; next_flush_ != 0 && next_flush_ <= std::min(time, settled);
         next_flush_ += options_.interval) {
      advance_hosts(next_flush_);
      flush(next_flush_, false);
      table_.tend();
    }
    next_flush_ = ((time / options_.interval) + 1) * options_.interval;
  }

  void flush(Nanos stamp, bool is_last) {
    // Nothing was observed after the last event, so the last rates do not reach past it.
    const Nanos end = is_last ? outcome_.last_event + 1 : stamp;
    metrics::Window window =
        metrics::Window::before(end + second - 1, options_.processes.window, 0);
    window.end = end;
    metrics::Snapshot snapshot{table_.subjects([&](const process::Host&) { return window; })};
    for (metrics::Subject& subject : snapshot.subjects) {
      // No process then waits for another's Graphite slot.
      subject.exited = subject.exited || is_last;
    }
    options_.on_flush(snapshot, stamp / second);
  }

  void advance_hosts(Nanos time) {
    for (const auto& [name, host] : hosts_) {
      table_.on_progress(host, time);
    }
  }

  Options options_;
  collectors::PipelineMetrics health_;
  process::ProcessTable table_;
  std::map<std::string, clr::HostId> hosts_;
  Outcome outcome_;
  std::string first_damage_;
  Nanos next_flush_ = 0;
};

}  // namespace

Outcome run(const std::filesystem::path& path, Options options) {
  const auto scratch = options.scratch;
  Replay replay{std::move(options)};
  try {
    recording::read(path, *scratch, replay);
  } catch (const BadData& cause) {
    // Damage may be why nothing was found, so it comes first.
    const std::string& damage = replay.first_damage();
    throw BadData{(damage.empty() ? "" : damage + "; ") + path.string() + ": " + cause.what()};
  }
  return replay.finish();
}

}  // namespace clrtap::replay
