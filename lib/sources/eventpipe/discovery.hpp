#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "inspect/procfs.hpp"
#include "inspect/rules.hpp"

namespace clrtap::eventpipe {

/// A running .NET process whose own diagnostics socket this user may open.
struct Attachable {
  std::filesystem::path socket;
  std::uint32_t user = 0;
};

/// Returns nullopt unless `pid` is attachable and matches one of the rules. Call this off the event
/// loop: it reads the process's memory and its $TMPDIR, either of which can hang.
std::optional<Attachable> find_attachable(const inspect::Procfs& procfs, std::uint32_t pid,
                                          const std::vector<inspect::Match>& rules);

}  // namespace clrtap::eventpipe
