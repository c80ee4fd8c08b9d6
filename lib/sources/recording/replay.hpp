#pragma once

#include <functional>
#include <memory>
#include <string>

#include "collectors/pipeline.hpp"
#include "process/process_table.hpp"
#include "sources/recording/outcome.hpp"
#include "sources/recording/scratch_folder.hpp"

namespace clrtap::recording {

/// Later than any real event, and early enough that adding to it cannot overflow.
constexpr Nanos end_of_time = Nanos{1} << 62U;

struct Options {
  process::Settings processes;
  /// If set, it gets what the daemon would have exported at each multiple of `interval`, and the
  /// Unix time. Processes then expire, as those of a remote host do in the daemon.
  std::function<void(const metrics::Snapshot&, std::uint64_t unix_seconds)> on_flush;
  Nanos interval = 10 * second;
  /// Called many times a second with a line for a person.
  std::function<void(const std::string&)> on_status = [](const std::string& /*line*/) {};
  /// Where a zip is unpacked.
  std::shared_ptr<const ScratchFolder> scratch = std::make_shared<ScratchFolder>();
};

/// What the reader of each format delivers to: the events of all hosts, in order of Unix time.
class Replay {
 public:
  explicit Replay(Options options);

  /// Name every host before the first event. Series have a `host` label if there are several.
  clr::HostId host_named(const std::string& name);
  /// For these families, no event means zero.
  void note_recorded(clr::HostId host, clr::Families families);

  /// For a format that says who a process is apart from its events. Either text may be empty.
  void introduce(const clr::Origin& origin, const std::string& version, const std::string& app) {
    table_.meet(origin, version, app);
  }

  void on_event(const clr::Event& event);
  /// Counts events as read, whether or not they feed a metric.
  void on_read(std::uint64_t events);
  void on_lost(Gap reason, std::uint64_t events, std::uint64_t packets);
  void on_malformed_event();
  void show_status(const std::string& line) const { options_.on_status(line); }

  /// Says each thing once, and only so many.
  void warn(const std::string& text);
  /// Warns, and marks the outcome as incomplete.
  void note_damage(const std::string& text);
  /// Calls `open`, and notes it as damage if the file or folder `name` cannot be read.
  void unless_unreadable(const std::string& name, const std::function<void()>& open);
  [[nodiscard]] const std::string& first_damage() const { return first_damage_; }

  Outcome finish();

 private:
  void flush_before(Nanos time);
  void flush(Nanos stamp, bool is_last);
  void advance_hosts(Nanos time);

  Options options_;
  collectors::PipelineMetrics health_;
  process::ProcessTable table_;
  std::map<std::string, clr::HostId> hosts_;
  Outcome outcome_;
  std::string first_damage_;
  Nanos next_flush_ = 0;
};

}  // namespace clrtap::recording
