#include "inspect/naming.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace clrtap::inspect {
namespace {

/// The app name for SDK commands such as `dotnet build`, whose entry assembly is named "dotnet".
constexpr std::string_view sdk_name = "dotnet-sdk";

std::string app_name(std::string_view name) {
  return clean_name(name == "dotnet" ? sdk_name : name);
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string first_group(const std::string& text, const RE2& pattern) {
  std::string group;
  RE2::PartialMatch(text, pattern, &group);
  return clean_name(group);
}

}  // namespace

std::string app_of_process(const Description& description) {
  const auto& arguments = description.arguments;
  if (arguments.empty()) {
    return {};
  }
  std::string_view program =
      file_name(description.executable.empty() ? arguments.front() : description.executable);
  if (constexpr std::string_view upgraded = " (deleted)"; program.ends_with(upgraded)) {
    program.remove_suffix(upgraded.size());
  }
  if (program != "dotnet") {
    return app_name(program);
  }
  // dotnet [exec] [--host-option VALUE]... APP.dll
  std::size_t index = arguments.size() > 1 && arguments[1] == "exec" ? 2 : 1;
  while (index < arguments.size() && arguments[index].starts_with("--")) {
    index += 2;
  }
  const std::string_view file = index < arguments.size() ? file_name(arguments[index]) : "";
  const bool is_assembly = file.ends_with(".dll") || file.ends_with(".exe");
  return app_name(is_assembly ? file.substr(0, file.size() - 4) : program);
}

std::string app_of_command_line(std::string_view line) {
  // In a trace from Windows, the host dotnet.exe would be mistaken for the app's assembly.
  static const RE2 host{R"(^.*[/\\]dotnet\.exe\x22? )"};
  static const RE2 assembly{R"(([^/\\ \x22]+)\.(?:dll|exe)\x22?(?: |$))"};
  static const RE2 program{R"(^(?:[^ ]*/)?([^/ ]+))"};
  std::string text{line};
  RE2::Replace(&text, host, "");
  const std::string name = first_group(text, assembly);
  return app_name(name.empty() ? first_group(text, program) : name);
}

Traits traits_of(const Description& description) {
  Traits traits{.app = app_of_process(description), .unit = unit_in(description.control_groups)};
  for (const std::string& argument : description.arguments) {
    traits.command_line += (traits.command_line.empty() ? "" : " ") + argument;
  }
  return traits;
}

std::string app_of_assembly(std::string_view full_name) {
  const std::string_view name = full_name.substr(0, full_name.rfind(", Version="));
  const bool is_framework = name.starts_with("System.") || name == "netstandard" ||
                            name == "mscorlib" || name.starts_with("Anonymously Hosted");
  return is_framework ? std::string{} : app_name(name);
}

std::string unit_in(const std::string& control_groups) {
  // user@1000.service is a user's whole service manager, and says nothing about the app.
  static const RE2 innermost{R"((?m)^.*/([^/\n]+\.service)(?:/|$))"};
  std::string unit = first_group(control_groups, innermost);
  return unit.starts_with("user@") ? std::string{} : unit;
}

std::string container_in(const std::string& control_groups) {
  static const RE2 id{R"((?m)[/:-]([0-9a-f]{12})[0-9a-f]{52}(?:[./]|$))"};
  return first_group(control_groups, id);
}

std::string version_in_path(const std::string& runtime_library) {
  static const RE2 folder{R"(/Microsoft\.NETCore\.App/([0-9][0-9A-Za-z.-]*)/)"};
  return first_group(runtime_library, folder);
}

std::string runtime_version(const clr::RuntimeStart& start) {
  std::string version = version_in_path(std::string{start.library_path});
  const auto [major, minor, patch] = start.version;
  return version.empty() && major >= 5 ? fmt::format("{}.{}.{}", major, minor, patch) : version;
}

unsigned major_version(const std::string& version) {
  return static_cast<unsigned>(std::strtoul(version.c_str(), nullptr, 10));
}

std::string gc_mode(const clr::RuntimeStart& start) {
  constexpr std::uint32_t concurrent = 0x1;
  constexpr std::uint32_t server = 0x1000;
  if (start.version[0] < 5) {
    return {};  // Before .NET 5, the startup flags are always zero.
  }
  return fmt::format("{}{}", (start.startup_flags & server) != 0 ? "server" : "workstation",
                     (start.startup_flags & concurrent) != 0 ? "_concurrent" : "");
}

std::optional<std::string> try_user_name(std::uint32_t user) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  const Nanos asked = monotonic_now();
  const int error = ::getpwuid_r(user, &entry, storage.data(), storage.size(), &found);
  if (found != nullptr) {
    return clean_name(entry.pw_name);
  }
  // Some NSS modules report a server that has timed out as "no such user".
  const bool was_slow = elapsed(asked, monotonic_now()) > second;
  constexpr std::array temporary_errors{EAGAIN, EINTR, EIO, EMFILE, ENFILE, ENOMEM, ETIMEDOUT};
  if (was_slow || std::ranges::count(temporary_errors, error) > 0) {
    return std::nullopt;
  }
  return std::to_string(user);
}

std::string user_name(std::uint32_t user) {
  return try_user_name(user).value_or(std::to_string(user));
}

}  // namespace clrtap::inspect
