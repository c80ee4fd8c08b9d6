#pragma once

#include <functional>

#include "eventpipe/settings.hpp"
#include "process/process_table.hpp"

namespace clrtap::eventpipe {

/// What the source works with. All of it must outlive the source, and the settings may change.
struct Context {
  const Settings& settings;
  const clr::Families& families;
  const process::Procfs& procfs;
  process::ProcessTable& processes;
  Health& health;
  std::function<bool()> is_lttng_ready;
};

}  // namespace clrtap::eventpipe
