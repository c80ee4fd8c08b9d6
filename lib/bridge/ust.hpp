#pragma once

// The functions of the distribution's LTTng-UST, which the bridge loads itself. Linking them would
// run UST's constructor, which can crash or hang the app, before the bridge could look around.

#include <lttng/tracepoint-types.h>
#include <lttng/ust-clock.h>
#include <lttng/ust-events.h>

namespace clrtap::bridge {

struct Ust {
  /// Loads the libraries under liblttng-ust. They start no thread and talk to no daemon.
  bool load_support();
  /// Loads liblttng-ust itself. Its constructor maps the wait files, starts a listener thread for
  /// each session daemon, and waits up to 3 s for those daemons.
  bool load_tracer();

  [[nodiscard]] bool has_support() const { return read_lock != nullptr; }
  [[nodiscard]] bool has_tracer() const { return register_provider != nullptr; }

  void (*read_lock)();
  void (*read_unlock)();
  void (*wait_for_readers)();
  int (*register_call_sites)(lttng_ust_tracepoint* const*, int count);
  int (*unregister_call_sites)(lttng_ust_tracepoint* const*);
  void (*lock_descriptors)();
  void (*unlock_descriptors)();
  /// Calls `close` unless the descriptor is one of UST's, in which case it returns -1.
  int (*close_unless_own)(int descriptor, int (*close)(int));
  decltype(&lttng_ust_trace_clock_set_read64_cb) set_clock_reader;
  decltype(&lttng_ust_trace_clock_set_freq_cb) set_clock_frequency;
  decltype(&lttng_ust_trace_clock_set_name_cb) set_clock_name;
  decltype(&lttng_ust_trace_clock_set_description_cb) set_clock_description;
  decltype(&lttng_ust_enable_trace_clock_override) override_clock;
  decltype(&lttng_ust_probe_register) register_provider;
};

/// Global because the runtime's calls into the bridge have no argument that could carry it.
extern Ust ust;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// While one exists, UST frees no probe, event or buffer.
class ReadSection {
 public:
  ReadSection() { ust.read_lock(); }
  ReadSection(const ReadSection&) = delete;
  ReadSection& operator=(const ReadSection&) = delete;
  ~ReadSection() { ust.read_unlock(); }
};

/// Reads a value that UST's threads may be changing.
template <class T>
T load(const T& shared) {
  return __atomic_load_n(&shared, __ATOMIC_RELAXED);
}

/// Whether `event` is enabled in an active session.
inline bool is_recording(const lttng_ust_event_common& event) {
  if (load(event.enabled) == 0 || event.type != LTTNG_UST_EVENT_TYPE_RECORDER) {
    return false;
  }
  const auto& channel = *static_cast<const lttng_ust_event_recorder*>(event.child)->chan->parent;
  return load(channel.session->active) != 0 && load(channel.enabled) != 0;
}

/// Calls `visit` with each event of `tracepoint` that is enabled in an active session.
template <class Visit>
void for_each_recording(const lttng_ust_tracepoint& tracepoint, Visit visit) {
  const ReadSection section;
  const auto* probe = __atomic_load_n(&tracepoint.probes, __ATOMIC_ACQUIRE);
  for (; probe != nullptr && probe->func != nullptr; ++probe) {
    const auto& event = *static_cast<const lttng_ust_event_common*>(probe->data);
    if (is_recording(event)) {
      visit(event);
    }
  }
}

inline bool is_recorded(const lttng_ust_tracepoint& tracepoint) {
  bool found = false;
  if (load(tracepoint.state) != 0) {
    for_each_recording(tracepoint, [&](const lttng_ust_event_common&) { found = true; });
  }
  return found;
}

}  // namespace clrtap::bridge
