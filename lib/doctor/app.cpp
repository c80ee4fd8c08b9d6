#include "doctor/app.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <cstring>
#include <sstream>

#include "base/files.hpp"
#include "inspect/naming.hpp"

namespace clrtap::doctor {
namespace {

/// For a list of mappings, an environment or a library. What is beyond it is not looked at.
constexpr std::size_t max_read_size = std::size_t{64} * 1024 * 1024;

}  // namespace

App::App(const Sighting& sighting)
    : sighting_{sighting},
      description_{inspect::Procfs{}.describe(sighting.pid)},
      mappings_{read_file(proc_folder(sighting_.pid) / "maps", max_read_size).value_or("")} {
  std::istringstream entries{
      read_file(proc_folder(sighting_.pid) / "environ", max_read_size).value_or("")};
  for (std::string entry; std::getline(entries, entry, '\0');) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos) {
      environment_.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    }
  }
}

std::optional<std::pair<int, int>> App::version() const {
  std::pair<int, int> version;
  return RE2::PartialMatch(inspect::version_in_path(library("libcoreclr.so")), R"(^(\d+)\.(\d+))",
                           &version.first, &version.second)
             ? std::optional{version}
             : std::nullopt;
}

std::string App::variable(const std::string& name) const {
  const auto found = environment_.find(name);
  return found == environment_.end() ? std::string{} : found->second;
}

std::string App::setting(const std::string& name) const {
  const auto known = version();
  const std::string value = known && known->first < 6 ? std::string{} : variable("DOTNET_" + name);
  return value.empty() ? variable("COMPlus_" + name) : value;
}

std::string App::library(std::string_view name) const {
  const std::size_t found = mappings_.find(fmt::format("/{}", name));
  if (found == std::string::npos) {
    return {};
  }
  const std::size_t start = mappings_.find('/', mappings_.rfind('\n', found) + 1);
  return mappings_.substr(start, mappings_.find('\n', found) - start);
}

std::filesystem::path App::file(const std::filesystem::path& path) const {
  return proc_folder(sighting_.pid) / (path.is_absolute() ? "root" : "cwd") / path.relative_path();
}

std::string App::read_library(const std::filesystem::path& path) const {
  std::error_code absent;
  return std::filesystem::is_regular_file(file(path), absent)
             ? read_file(file(path), max_read_size).value_or("")
             : std::string{};
}

bool App::is_privileged() const {
  const std::string vector = read_file(proc_folder(sighting_.pid) / "auxv", 4096).value_or("");
  std::array<unsigned long, 2> type_and_value{};
  for (std::size_t at = 0; at + sizeof(type_and_value) <= vector.size();
       at += sizeof(type_and_value)) {
    std::memcpy(type_and_value.data(), &vector[at], sizeof(type_and_value));
    if (type_and_value[0] == AT_SECURE) {
      return type_and_value[1] != 0;
    }
  }
  return false;
}

std::string App::how_to_opt_in(const Setup& setup) const {
  if (sighting_.contained) {
    return "give its container the variables that `clrtap env --format docker` prints";
  }
  const std::string unit = inspect::unit_in(description_.control_groups);
  if (unit.empty() || !setup.environment_file) {
    return "start it again with `clrtap exec --` before its command";
  }
  return fmt::format(
      "systemctl edit {0}, add EnvironmentFile=-{1} under [Service], and "
      "systemctl restart {0}",
      shell_word(unit), setup.environment_file->string());
}

}  // namespace clrtap::doctor
