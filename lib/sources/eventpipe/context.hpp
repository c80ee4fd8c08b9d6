#pragma once

#include <functional>

#include "process/process_table.hpp"
#include "sources/eventpipe/settings.hpp"

namespace clrtap::eventpipe {

/// What the source works with. All of it must outlive the source, and the settings may change.
struct Context {
  const Settings& settings;
  const clr::Families& families;
  const inspect::Procfs& procfs;
  process::ProcessTable& processes;
  Health& health;
  std::function<bool()> is_lttng_ready;
};

}  // namespace clrtap::eventpipe
