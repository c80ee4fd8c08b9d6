// Lets the new UST switch the runtime's tracepoints.
//
// A new tracepoint is an old one with two members in front, and an old one ends in padding of just
// that size. The runtime's tracepoints lie back to back, so each is registered at an address inside
// its neighbour's padding, and UST writes state and probes straight into the runtime's own struct.

#include "bridge/call_sites.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <span>

#include "bridge/runtime_image.hpp"
#include "bridge/ust.hpp"

namespace clrtap::bridge::call_sites {
namespace {

constexpr std::size_t overhang = offsetof(lttng_ust_tracepoint, event_name);
static_assert(overhang == sizeof(old::Tracepoint::padding));
static_assert(offsetof(lttng_ust_tracepoint, state) == overhang + offsetof(old::Tracepoint, state));
static_assert(offsetof(lttng_ust_tracepoint, probes) ==
              overhang + offsetof(old::Tracepoint, probes));
static_assert(offsetof(lttng_ust_tracepoint, signature) ==
              overhang + offsetof(old::Tracepoint, signature));
static_assert(sizeof(lttng_ust_tracepoint) == overhang + offsetof(old::Tracepoint, padding));

struct Runtime {
  std::span<old::Tracepoint> source;
  std::span<lttng_ust_tracepoint*> translated;
  /// Stands in for the first tracepoint, which has no neighbour. That one stays on and points here.
  lttng_ust_tracepoint first;
  std::atomic<bool> is_attached;
  std::atomic<bool> is_detached;
};
/// Global because a call site has no argument that could carry it.
constinit Runtime runtime{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// The listed tracepoints as an array. Empty unless they lie back to back.
std::span<old::Tracepoint> as_array(std::span<old::Tracepoint* const> list) {
  const auto [first, last] = std::ranges::minmax(list);
  const auto offset_of = [start = reinterpret_cast<std::uintptr_t>(first)](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - start;
  };
  const bool is_array = first != nullptr &&
                        offset_of(last) == (list.size() - 1) * sizeof(old::Tracepoint) &&
                        std::ranges::all_of(list, [&](const old::Tracepoint* tracepoint) {
                          return offset_of(tracepoint) % sizeof(old::Tracepoint) == 0;
                        });
  return is_array ? std::span{first, list.size()} : std::span<old::Tracepoint>{};
}

bool has_known_layout(std::span<const old::Tracepoint> tracepoints) {
  const auto is_known = [](const old::Tracepoint& tracepoint) {
    return old::clr_event_name(tracepoint.name) != nullptr && tracepoint.signature != nullptr &&
           tracepoint.state == 0 && tracepoint.padding == decltype(tracepoint.padding){};
  };
  // GCStart is never fired, so leaving it on is free. Another might not be.
  return !tracepoints.empty() && std::ranges::all_of(tracepoints, is_known) &&
         std::strcmp(tracepoints.front().name, "DotNETRuntime:GCStart") == 0;
}

/// The provider's part of `full_name`, shared with the `previous` tracepoint where it is the same.
const char* provider_name(const char* full_name, const char* previous) {
  const auto size = static_cast<std::size_t>(std::strchr(full_name, ':') - full_name);
  if (previous != nullptr && std::strncmp(previous, full_name, size) == 0 && previous[size] == 0) {
    return previous;
  }
  return strndup(full_name, size);
}

bool translate(std::span<old::Tracepoint> tracepoints) {
  // NOLINTNEXTLINE(*-no-malloc): the bridge has no C++ runtime
  auto* list = static_cast<lttng_ust_tracepoint**>(std::calloc(tracepoints.size(), sizeof(void*)));
  if (list == nullptr) {
    return false;
  }
  std::size_t count = 0;
  const char* provider = nullptr;
  for (old::Tracepoint& source : tracepoints) {
    provider = provider_name(source.name, provider);
    if (provider == nullptr || old::crashes_the_runtime(source.name)) {
      continue;
    }
    auto* tracepoint =
        &source == tracepoints.data()
            ? &runtime.first
            : reinterpret_cast<lttng_ust_tracepoint*>(reinterpret_cast<char*>(&source) - overhang);
    tracepoint->struct_size = sizeof(*tracepoint);
    tracepoint->provider_name = provider;
    tracepoint->event_name = old::clr_event_name(source.name);
    tracepoint->signature = source.signature;
    list[count++] = tracepoint;
  }
  runtime.source = tracepoints;
  runtime.translated = {list, count};
  return true;
}

}  // namespace

bool adopt(old::Tracepoint* const* list, int count) {
  if (!runtime.source.empty()) {
    return false;
  }
  // The linker of .NET 11 has dropped the list, but the tracepoints are still there.
  const auto tracepoints = count > 0 ? as_array({list, static_cast<std::size_t>(count)})
                                     : tracepoints_in_runtime_image();
  if (!has_known_layout(tracepoints)) {
    return false;
  }
  keep_loaded(tracepoints.data());
  return translate(tracepoints);
}

bool attach() {
  const auto count = static_cast<int>(runtime.translated.size());
  if (!runtime.is_attached && ust.register_call_sites(runtime.translated.data(), count) == 0) {
    old::Tracepoint& first = runtime.source.front();
    first.probes = reinterpret_cast<old::Probe*>(&runtime.first);
    __atomic_store_n(&first.state, 1, __ATOMIC_RELEASE);
    runtime.is_attached = true;
  }
  return runtime.is_attached;
}

void detach() {
  if (runtime.is_attached.exchange(false)) {
    runtime.is_detached = true;
    ust.unregister_call_sites(runtime.translated.data());
    for (old::Tracepoint& tracepoint : runtime.source) {
      __atomic_store_n(&tracepoint.state, 0, __ATOMIC_RELAXED);
      __atomic_store_n(&tracepoint.probes, nullptr, __ATOMIC_RELAXED);
    }
    ust.wait_for_readers();
  }
}

bool are_detached() { return runtime.is_detached.load(std::memory_order_relaxed); }

bool are_recorded() {
  return runtime.is_attached &&
         std::ranges::any_of(runtime.translated, [](const lttng_ust_tracepoint* tracepoint) {
           return is_recorded(*tracepoint);
         });
}

const lttng_ust_tracepoint_probe* attached_probes(const void* call_site_probes) {
  if (call_site_probes == &runtime.first) {
    return __atomic_load_n(&runtime.first.probes, __ATOMIC_ACQUIRE);
  }
  return static_cast<const lttng_ust_tracepoint_probe*>(call_site_probes);
}

}  // namespace clrtap::bridge::call_sites
