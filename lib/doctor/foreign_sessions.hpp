#pragma once

#include <string>
#include <vector>

namespace clrtap::doctor {

constexpr const char* crashing_tracepoint = "DotNETRuntime:ExceptionThrown_V1";

struct EventRule {
  std::string session;
  std::string channel;
  std::string pattern;
};

/// The session's enabled rules that take in the crashing tracepoint. Filters do not matter: the app
/// crashes before they run. It can block for ever, like every command to the session daemon.
std::vector<EventRule> crashing_rules(const std::string& session);

}  // namespace clrtap::doctor
