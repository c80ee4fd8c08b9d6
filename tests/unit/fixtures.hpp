#pragma once

#include <map>
#include <optional>

#include "base/health.hpp"
#include "process/process_table.hpp"

namespace clrtap::testing {

struct RecordedHealth final : Health {
  std::uint64_t events = 0;
  std::uint64_t events_lost = 0;
  std::uint64_t packets_lost = 0;
  std::map<Gap, std::uint64_t> gaps;
  std::map<Drop, std::uint64_t> drops;

  void on_read(std::uint64_t count, std::uint64_t /*bytes*/) override { events += count; }
  void on_lost(std::uint64_t count, std::uint64_t packets) override {
    events_lost += count;
    packets_lost += packets;
  }
  void on_gap(Gap reason) override { ++gaps[reason]; }
  void on_drop(Drop reason, std::uint64_t count) override { drops[reason] += count; }
};

struct NoSink final : clr::EventSink {
  void on_event(const clr::Event& /*event*/) override {}
  void on_progress(clr::HostId /*host*/, Nanos /*time*/) override {}
};

using Gaps = std::map<Gap, std::uint64_t>;

/// The sample with this Prometheus name, or else Graphite path, and these label values.
inline std::optional<metrics::Sample> find_sample(const metrics::Subject& subject,
                                                  std::string_view name,
                                                  const std::vector<std::string>& labels = {}) {
  for (const metrics::Sample& sample : subject.samples) {
    if ((sample.metric->name == name || sample.metric->graphite == name) &&
        sample.labels == labels) {
      return sample;
    }
  }
  return std::nullopt;
}

/// A process table for one host that has no /proc, and a way to send it events.
struct Table {
  process::Settings settings;
  RecordedHealth health;
  process::ProcessTable table{settings, nullptr, health};
  clr::Origin origin{.process = {.pid = 1}, .thread = 1};

  Table() { table.add_host({}); }

  void send(Nanos time, clr::Payload payload, std::uint32_t thread = 1) {
    origin.time = time;
    origin.thread = thread;
    table.on_event({origin, payload});
  }

  /// The events with which a runtime starts.
  void start(Nanos time, const std::string& assembly) {
    send(time, clr::RuntimeStart{});
    send(time + 1, clr::AssemblyLoad{"System.Private.CoreLib, Version=8.0.0.0, Culture=neutral"});
    send(time + 2, clr::AssemblyLoad{assembly + ", Version=1.0.0.0, Culture=neutral"});
  }

  std::vector<metrics::Subject> subjects(Nanos now = minute) {
    table.on_progress(0, now);
    return table.subjects(
        [&](const process::Host& host) { return host.latest_window(settings.window); });
  }

  /// Of the first process. Throws if it is absent.
  metrics::Sample sample(std::string_view name, const std::vector<std::string>& labels = {}) {
    return find_sample(subjects().at(0), name, labels).value();
  }
  double value(std::string_view name, const std::vector<std::string>& labels = {}) {
    return sample(name, labels).value;
  }
  bool has(std::string_view name, const std::vector<std::string>& labels = {}) {
    return find_sample(subjects().at(0), name, labels).has_value();
  }
};

}  // namespace clrtap::testing
