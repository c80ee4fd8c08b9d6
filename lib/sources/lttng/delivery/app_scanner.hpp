#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "inspect/census.hpp"

namespace clrtap::lttng {

/// A running process that our session daemon serves, or is meant to.
struct App {
  inspect::Sighting process;
  std::string name;  // Looked up only for an app that is to be reported.
  /// What the app's bridge reports. Empty for a program that uses LTTng without the bridge, for a
  /// bridge of release 0.1.0, and for an app that a rule ignores.
  std::optional<inspect::BridgeStatus> bridge;
  bool is_paused = false;
};

struct Scan {
  Nanos began = 0;
  bool knows_pauses = false;  // Whether App::is_paused was checked.
  std::vector<App> apps;
  bool is_partial = false;    // /proc hides other users' processes.
  bool is_identified = true;  // False while the name of an app is being looked up.
};

/// Finds the apps in /proc, with no privilege. It remembers what it has seen, so that a scan reads
/// one file for each app and little else.
class AppScanner {
 public:
  struct Request {
    std::filesystem::path socket_directory;  // The session daemon's.
    bool find_pauses = false;                // Costs several more file reads for each app.
  };

  Scan scan(const Request& request);

 private:
  struct Seen {
    Nanos first_seen = 0;
    std::optional<App> app;
  };

  static void examine(std::uint32_t pid, const Request& request, Seen& seen);

  std::map<std::uint32_t, Seen> seen_;
  Nanos next_sweep_ = 0;
};

}  // namespace clrtap::lttng
