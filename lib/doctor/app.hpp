#pragma once

#include <map>

#include "doctor/doctor.hpp"
#include "inspect/census.hpp"

namespace clrtap::doctor {

/// The environment, libraries and files of a .NET process, which only its own user and root may
/// read.
class App {
 public:
  explicit App(const Sighting& sighting);

  [[nodiscard]] bool is_readable() const { return !mappings_.empty(); }
  [[nodiscard]] const Sighting& sighting() const { return sighting_; }
  [[nodiscard]] const inspect::Description& description() const { return description_; }
  /// The runtime's major and minor version, if its folder's name says.
  [[nodiscard]] std::optional<std::pair<int, int>> version() const;

  /// An environment variable as it was when the process started. Empty if it was not set.
  [[nodiscard]] std::string variable(const std::string& name) const;
  /// A runtime setting such as "EnableEventLog", under whichever prefix this runtime reads.
  [[nodiscard]] std::string setting(const std::string& name) const;
  /// The path of a loaded library whose name starts so. Empty if there is none.
  [[nodiscard]] std::string library(std::string_view name) const;
  /// The path by which doctor can open the file that the app knows as `path`.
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

// Each check returns true if it found nothing that keeps the app's events from arriving.

/// Whether the runtime could be traced at all, however it was started.
bool check_runtime(const App& app, Report& report);
/// The runtime's version and the variables.
bool check_environment(const App& app, const Setup& setup, Report& report);
/// Whether the runtime has loaded its tracepoint provider, and the bridge.
bool check_libraries(const App& app, const Setup& setup, Report& report);
/// Whether the app's LTTng library can reach the session daemon's socket.
bool check_sockets(const App& app, const Setup& setup, Report& report);
/// What the bridge says is wrong in the app itself. It needs no right to look inside the app.
bool check_bridge(const App& app, Report& report);
/// What the bridge says is wrong between it and the session daemon, if that lasts until `deadline`.
bool check_connection(const App& app, Nanos deadline, Report& report);

}  // namespace clrtap::doctor
