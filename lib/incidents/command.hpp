#pragma once

#include "incidents/job.hpp"

namespace clrtap::incidents {

/// Runs a rule's command in the incident's folder, and waits. It changes this process's environment
/// and working folder. Returns what went wrong, which is empty for a success.
std::string run_command(const Job& job);

}  // namespace clrtap::incidents
