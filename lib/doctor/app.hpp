#pragma once

#include <map>

#include "doctor/doctor.hpp"
#include "inspect/census.hpp"

namespace clrtap::doctor {

/// A .NET process from the inside, which only its own user and root may see.
class App {
 public:
  explicit App(const Sighting& sighting);

  [[nodiscard]] bool is_readable() const { return !mappings_.empty(); }
  [[nodiscard]] const Sighting& sighting() const { return sighting_; }
  [[nodiscard]] const inspect::Description& description() const { return description_; }
  /// The runtime's major and minor version, if its folder's name says.
  [[nodiscard]] std::optional<std::pair<int, int>> version() const;

  /// As the process was started. Empty if it was not set.
  [[nodiscard]] std::string variable(const std::string& name) const;
  /// A runtime setting such as "EnableEventLog", under whichever prefix this runtime reads.
  [[nodiscard]] std::string setting(const std::string& name) const;
  /// The path of a loaded library whose name starts so. Empty if there is none.
  [[nodiscard]] std::string library(std::string_view name) const;
  /// How this process reaches what the app calls `path`.
  [[nodiscard]] std::filesystem::path file(const std::filesystem::path& path) const;
  /// The content of one of the app's libraries. Empty unless it is an ordinary file.
  [[nodiscard]] std::string read_library(const std::filesystem::path& path) const;
  /// Whether its program is setuid or has capabilities, so that the loader distrusts its variables.
  [[nodiscard]] bool is_privileged() const;

  /// How to start it again with the environment that makes it traceable.
  [[nodiscard]] std::string how_to_opt_in(const Setup& setup) const;

 private:
  Sighting sighting_;
  inspect::Description description_;
  std::string mappings_;
  std::map<std::string, std::string> environment_;
};

// Each is true if it found nothing that keeps the app's events from arriving.

/// Whether the runtime could be traced at all, however it was started.
bool check_runtime(const App& app, Report& report);
/// The runtime's version and the variables.
bool check_environment(const App& app, const Setup& setup, Report& report);
/// Whether the runtime has loaded its tracepoint provider, and the bridge.
bool check_libraries(const App& app, const Setup& setup, Report& report);
/// The way from the app's LTTng to the session daemon.
bool check_sockets(const App& app, const Setup& setup, Report& report);
/// What the bridge says is wrong in the app itself. It needs no right to look inside the app.
bool check_bridge(const App& app, Report& report);
/// What the bridge says is wrong between it and the session daemon, if that lasts until `deadline`.
bool check_connection(const App& app, Nanos deadline, Report& report);

}  // namespace clrtap::doctor
