#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doctor/app.hpp"

namespace clrtap::doctor {
namespace {

/// The runtime reads its numeric settings as hexadecimal.
bool is_on(const std::string& setting) { return std::strtoul(setting.c_str(), nullptr, 16) != 0; }

std::string wanted(const Setup& setup, std::string_view name) {
  const auto found = std::ranges::find(setup.app_environment, name, &clr::Variable::name);
  return found == setup.app_environment.end() ? std::string{} : found->value;
}

std::string without_last_colon(std::string text) {
  text.erase(text.find_last_not_of(':') + 1);
  return text;
}

}  // namespace

bool check_environment(const App& app, const Setup& setup, Report& report) {
  const auto version = app.version();
  if (version && *version < std::pair{3, 1}) {
    report.finding("runtime-too-old",
                   fmt::format(".NET Core {}.{} lacks events that clrtap needs", version->first,
                               version->second),
                   "run it on .NET Core 3.1 or later");
    return false;
  }
  if (!check_runtime(app, report)) {
    return false;  // No environment would help.
  }
  const std::string fix = app.how_to_opt_in(setup);
  const std::string prefix = version && version->first < 6 ? "COMPlus_" : "DOTNET_";
  if (!is_on(app.setting("EnableEventLog"))) {
    report.finding("not-opted-in", "it was started without " + prefix + "EnableEventLog=1", fix);
    return false;
  }
  if (app.setting("EventSourceFilter").empty()) {
    report.finding("hidden-listener",
                   "without " + prefix + "EventSourceFilter, a listener inside the runtime makes " +
                       "its GC pauses longer and its exceptions dearer",
                   fix);
  }
  const auto holds = [&](const std::string& name, const std::string& value,
                         const std::string& right) {
    if (right.empty() || without_last_colon(value) == without_last_colon(right)) {
      return true;
    }
    if (value.empty()) {
      report.finding("variable-missing", fmt::format("{} is not set to {}", name, right), fix);
    } else {
      report.finding("variable-wrong",
                     fmt::format("{} is {}, and should be {}", name, clean_name(value), right),
                     fix);
    }
    return false;
  };
  // With other keywords some events may still come, so the other checks are worth making.
  holds(prefix + "LTTngConfig", app.setting("LTTngConfig"), wanted(setup, "DOTNET_LTTngConfig"));
  return holds("LTTNG_HOME", app.variable("LTTNG_HOME"), wanted(setup, "LTTNG_HOME"));
}

}  // namespace clrtap::doctor
