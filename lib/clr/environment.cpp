#include "clr/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "clr/catalogue.hpp"

namespace clrtap::clr {
namespace {

/// Double quotes mean the same to a shell and to systemd.
std::string in_quotes(std::string_view value) {
  std::string text = "\"";
  for (const char character : value) {
    if (std::string_view{"\"\\`$"}.find(character) != std::string_view::npos) {
      text += '\\';
    }
    text += character;
  }
  return text + '"';
}

std::string format_variable(const Variable& variable, EnvironmentFormat format) {
  if (format == EnvironmentFormat::shell) {
    // The shell appends to the inherited list when it evaluates this line, so the output stays
    // correct if it is saved and used in another environment.
    const std::string own =
        fmt::format(R"("${{{0}:+${0}{1}}}")", variable.name, variable.separator);
    return fmt::format("export {}={}{}\n", variable.name, variable.extends_list ? own : "",
                       in_quotes(variable.value));
  }
  const std::string value = variable.value_over(std::getenv(variable.name.c_str()));
  if (format == EnvironmentFormat::docker && value.find('\n') != std::string::npos) {
    throw std::runtime_error{variable.name + " has a line break, which an env file cannot hold"};
  }
  return fmt::format("{}={}\n", variable.name,
                     format == EnvironmentFormat::docker ? value : in_quotes(value));
}

/// The keywords and the level under which the runtime writes every event of the catalogue.
std::string lttng_config() {
  std::uint64_t keywords = 0;
  unsigned level = 0;
  for (const EventType& type : event_types()) {
    keywords |= type.keyword;
    level = std::max<unsigned>(level, type.level);
  }
  // The last colon keeps the runtime's parser, which looks for a fourth field, inside the string.
  return fmt::format("{}:{:X}:{}:", runtime_provider, keywords, level);
}

}  // namespace

std::string Variable::value_over(const char* inherited) const {
  if (!extends_list || inherited == nullptr || *inherited == 0) {
    return value;
  }
  const std::string list = inherited + std::string{separator};
  const bool listed = (separator + list).find(separator + value + separator) != std::string::npos;
  return listed ? inherited : list + value;
}

std::vector<Variable> app_environment(const EnvironmentOptions& options) {
  std::vector<Variable> variables;
  // Before .NET 6 only the old prefix is read. From then on the new one wins where both are set.
  for (const std::string prefix : {"DOTNET_", "COMPlus_"}) {
    variables.push_back({prefix + "EnableEventLog", "1"});
    // EnableEventLog starts a hidden listener to every EventSource, which forces a heap dump at
    // start-up and makes throwing six times as slow. A filter that matches no name disables the
    // listener.
    variables.push_back({prefix + "EventSourceFilter", "none"});
    variables.push_back({prefix + "LTTngConfig", lttng_config()});
  }
  // Spares the app a walk of all its shared objects whenever a session starts.
  variables.push_back({"LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1"});
  if (options.lttng_home) {
    variables.push_back({"LTTNG_HOME", *options.lttng_home});
  }
  if (options.bridge_directory) {
    variables.push_back({"LD_LIBRARY_PATH", *options.bridge_directory, true});
  }
  std::string ports;
  for (const std::filesystem::path& socket : options.diagnostics_sockets) {
    // Without nosuspend, the app would not start until clrtap answered.
    ports += fmt::format("{}{},nosuspend", ports.empty() ? "" : ";", socket.string());
  }
  if (!ports.empty()) {
    variables.push_back({"DOTNET_DiagnosticPorts", ports, true, ';'});
  }
  return variables;
}

std::string format_environment(const std::vector<Variable>& variables, EnvironmentFormat format) {
  std::string text;
  for (const Variable& variable : variables) {
    text += format_variable(variable, format);
  }
  return text;
}

}  // namespace clrtap::clr
