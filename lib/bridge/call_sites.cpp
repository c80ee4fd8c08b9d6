// liblttng-ust-tracepoint.so.0, first part: lets the new UST switch the runtime's tracepoints.
//
// A new tracepoint is an old one with two members in front, and an old one ends in padding of just
// that size. The runtime's tracepoints lie back to back, so each is registered at an address inside
// its neighbour's padding, and UST writes state and probes straight into the runtime's own struct.

#include "bridge/call_sites.hpp"

#include <cstdlib>

#include "bridge/old_abi.hpp"

namespace clrtap::bridge {
namespace {

constexpr std::size_t overhang = offsetof(lttng_ust_tracepoint, event_name);
static_assert(overhang == sizeof(old::Tracepoint::padding));
static_assert(offsetof(lttng_ust_tracepoint, state) == overhang + offsetof(old::Tracepoint, state));
static_assert(offsetof(lttng_ust_tracepoint, probes) ==
              overhang + offsetof(old::Tracepoint, probes));
static_assert(offsetof(lttng_ust_tracepoint, signature) ==
              overhang + offsetof(old::Tracepoint, signature));
static_assert(sizeof(lttng_ust_tracepoint) == overhang + offsetof(old::Tracepoint, padding));

/// A process has one runtime. Written only by its constructor and destructor, under the loader's
/// lock; the old ABI has no argument that could carry it.
struct Module {
  old::Tracepoint* const* source;
  lttng_ust_tracepoint** registered;
  /// Stands in for the first tracepoint, which has no neighbour. That one stays on and points here.
  lttng_ust_tracepoint first;
};
Module runtime;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

std::uintptr_t address_of(const old::Tracepoint* tracepoint) {
  return reinterpret_cast<std::uintptr_t>(tracepoint);
}

/// The lowest tracepoint, or null unless the list is laid out as in every known runtime.
old::Tracepoint* first_of_known_layout(old::Tracepoint* const* list, std::size_t count) {
  old::Tracepoint* first = list[0];
  for (std::size_t index = 0; index < count; ++index) {
    first = address_of(list[index]) < address_of(first) ? list[index] : first;
  }
  if (first == nullptr) {
    return nullptr;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t offset = address_of(list[index]) - address_of(first);
    if (offset % sizeof(old::Tracepoint) != 0 || offset / sizeof(old::Tracepoint) >= count) {
      return nullptr;
    }
  }
  for (std::size_t index = 0; index < count; ++index) {
    const old::Tracepoint& tracepoint = *list[index];
    if (old::clr_event_name(tracepoint.name) == nullptr || tracepoint.signature == nullptr ||
        tracepoint.state != 0 || tracepoint.padding != decltype(tracepoint.padding){}) {
      return nullptr;
    }
  }
  // This one is never fired, so leaving it on is free. Another might not be.
  return std::strcmp(first->name, "DotNETRuntime:GCStart") == 0 ? first : nullptr;
}

/// The provider's part of `full_name`, shared with the `previous` tracepoint where it is the same.
const char* provider_name(const char* full_name, const char* previous) {
  const auto size = static_cast<std::size_t>(std::strchr(full_name, ':') - full_name);
  if (previous != nullptr && std::strncmp(previous, full_name, size) == 0 && previous[size] == 0) {
    return previous;
  }
  return strndup(full_name, size);
}

void register_module(old::Tracepoint* const* list, std::size_t count, old::Tracepoint& first) {
  // NOLINTNEXTLINE(*-no-malloc): the bridge has no C++ runtime
  runtime.registered = static_cast<lttng_ust_tracepoint**>(std::calloc(count, sizeof(void*)));
  if (runtime.registered == nullptr) {
    return;
  }
  int registered = 0;
  const char* provider = nullptr;
  for (std::size_t index = 0; index < count; ++index) {
    old::Tracepoint& source = *list[index];
    provider = provider_name(source.name, provider);
    if (provider == nullptr || old::crashes_the_runtime(source.name)) {
      continue;
    }
    auto* tracepoint =
        &source == &first
            ? &runtime.first
            : reinterpret_cast<lttng_ust_tracepoint*>(reinterpret_cast<char*>(&source) - overhang);
    tracepoint->struct_size = sizeof(*tracepoint);
    tracepoint->provider_name = provider;
    tracepoint->event_name = old::clr_event_name(source.name);
    tracepoint->signature = source.signature;
    runtime.registered[registered++] = tracepoint;
  }
  if (lttng_ust_tracepoint_module_register(runtime.registered, registered) == 0) {
    runtime.source = list;
    first.probes = reinterpret_cast<old::Probe*>(&runtime.first);
    first.state = 1;
  }
}

}  // namespace

const lttng_ust_tracepoint_probe* attached_probes(const void* call_site_probes) {
  if (call_site_probes == &runtime.first) {
    return __atomic_load_n(&runtime.first.probes, __ATOMIC_ACQUIRE);
  }
  return static_cast<const lttng_ust_tracepoint_probe*>(call_site_probes);
}

/// A list that is not recognised is left untouched, so its tracepoints stay off.
extern "C" [[gnu::visibility("default")]] int tracepoint_register_lib(old::Tracepoint* const* list,
                                                                      int count) {
  if (count > 0 && runtime.registered == nullptr) {
    if (old::Tracepoint* first = first_of_known_layout(list, static_cast<std::size_t>(count))) {
      register_module(list, static_cast<std::size_t>(count), *first);
    }
  }
  return 0;
}

extern "C" [[gnu::visibility("default")]] int tracepoint_unregister_lib(
    old::Tracepoint* const* list) {
  if (list != nullptr && list == runtime.source) {
    runtime.source = nullptr;
    lttng_ust_tracepoint_module_unregister(runtime.registered);
  }
  return 0;
}

}  // namespace clrtap::bridge
