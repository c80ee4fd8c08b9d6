// liblttng-ust-tracepoint.so.0: what the runtime's constructors and destructors call.
//
// The runtime first loads its provider library, which describes the events, and then offers its
// tracepoints. With DOTNET_LTTng=0 it loads no provider, and the bridge starts nothing.

#include "bridge/entry_points.hpp"

#include <unistd.h>

#include <cstdlib>
#include <new>

#include "bridge/call_sites.hpp"
#include "bridge/providers.hpp"
#include "bridge/wait_guard.hpp"
#include "bridge/watcher.hpp"

namespace clrtap::bridge {
namespace {

/// Changed only by constructors, under the loader's lock, and by the thread that ends the process.
struct Bridge {
  Providers providers;
  Watcher* watcher;
  pid_t pid;
  bool has_call_sites;
  bool is_tracing;
  bool is_exiting;
};
/// Global because the old ABI has no argument that could carry it.
constinit Bridge bridge{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void start_watcher() {
  // Never freed: the thread runs until the process is gone.
  void* memory = std::malloc(sizeof(Watcher));  // NOLINT(*-no-malloc)
  if (memory != nullptr) {
    bridge.watcher = new (memory) Watcher{bridge.providers};
    bridge.pid = ::getpid();
    Thread{*bridge.watcher}.detach();
    std::atexit([] { bridge.is_exiting = true; });
  }
}

void start_tracing_if_ready() {
  if (bridge.watcher != nullptr && bridge.has_call_sites && !bridge.providers.empty() &&
      !std::exchange(bridge.is_tracing, true)) {
    bridge.watcher->start_tracing();
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void clrtap_bridge_add_provider(
    const old::Provider* provider) {
  if (old::is_clr_name(provider->name)) {
    if (bridge.watcher == nullptr) {
      start_watcher();
    }
    bridge.providers.add(*provider);
    start_tracing_if_ready();
  }
}

/// A list that is not recognised is left untouched, so its tracepoints stay off.
extern "C" [[gnu::visibility("default")]] int tracepoint_register_lib(old::Tracepoint* const* list,
                                                                      int count) {
  if (call_sites::adopt(list, count)) {
    bridge.has_call_sites = true;
    start_tracing_if_ready();
  }
  return 0;
}

/// The runtime stays loaded, so before the exit only other libraries call this. The runtime's
/// destructor runs before UST's, and goes on to clear the function pointers that a firing needs.
extern "C" [[gnu::visibility("default")]] int tracepoint_unregister_lib(
    old::Tracepoint* const* /*list*/) {
  // A forked child shares its parent's sockets, and has none of its threads.
  if (bridge.is_exiting && ::getpid() == bridge.pid && std::exchange(bridge.is_tracing, false)) {
    bridge.watcher->stop();
    guard_exit();
    call_sites::detach();
  }
  return 0;
}

}  // namespace clrtap::bridge
