#pragma once

#include <filesystem>
#include <memory>

#include "base/event_loop.hpp"
#include "base/health.hpp"
#include "inspect/procfs.hpp"
#include "sources/eventpipe/settings.hpp"
#include "sources/sink.hpp"
#include "sources/source.hpp"

namespace clrtap::eventpipe {

/// What the source works with. All of it must outlive the source, and the settings may change.
struct Context {
  const Settings& settings;
  const clr::Families& families;
  const inspect::Procfs& procfs;
  sources::Sink& sink;
  Health& health;
  /// Whether this host has LTTng, and clrtap is not reading its session at the moment.
  std::function<bool()> is_lttng_down;
};

/// Creates the EventPipe source. It reads from apps that connect to clrtap's socket, and from those
/// that an attach rule matches. If there is an attach rule, the host relies on this source.
std::shared_ptr<sources::Source> make_source(EventLoop& loop, Context context,
                                             std::filesystem::path state_directory);

}  // namespace clrtap::eventpipe
