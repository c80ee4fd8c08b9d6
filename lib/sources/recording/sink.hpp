#pragma once

#include <functional>
#include <string>

#include "base/health.hpp"
#include "clr/event.hpp"
#include "clr/families.hpp"

namespace clrtap::recording {

/// Later than any real event, and early enough that adding to it cannot overflow.
constexpr Nanos end_of_time = Nanos{1} << 62U;

/// Receives the events of a recording of any format: all hosts together, in order of Unix time.
class Sink {
 public:
  /// Returns a host's id, adding the host if it is new. Add every host before the first event.
  /// Series get a `host` label if there are several hosts.
  virtual clr::HostId host_named(const std::string& name) = 0;
  /// Declares that these families were fully recorded, so their series may start at zero.
  virtual void note_recorded(clr::HostId host, clr::Families families) = 0;
  /// Gives a process's runtime version and app name, for a format that stores them outside the
  /// events. Either may be empty.
  virtual void introduce(const clr::Origin& origin, const std::string& version,
                         const std::string& app) = 0;

  virtual void on_event(const clr::Event& event) = 0;
  /// Counts events as read, whether or not they feed a metric.
  virtual void on_read(std::uint64_t events) = 0;
  virtual void on_lost(Gap reason, std::uint64_t events, std::uint64_t packets) = 0;
  virtual void on_malformed_event() = 0;

  virtual void show_status(const std::string& line) = 0;
  /// Adds a warning. Repeats are dropped, and after 20 warnings one last line replaces the rest.
  virtual void warn(const std::string& text) = 0;
  /// Warns, and marks the outcome as incomplete.
  virtual void note_damage(const std::string& text) = 0;
  /// Calls `open`, and notes it as damage if the file or folder `name` cannot be read.
  void unless_unreadable(const std::string& name, const std::function<void()>& open);

 protected:
  ~Sink() = default;
};

}  // namespace clrtap::recording
