#include "bridge/ust.hpp"

#include <dlfcn.h>

namespace clrtap::bridge {
namespace {

/// Searches LD_LIBRARY_PATH and then the bridge's RUNPATH. The library stays for good.
void* open_library(const char* name) {
  void* library = ::dlopen(name, RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) {
    ::dlerror();  // Or the app would take the error for one of its own.
  }
  return library;
}

template <class Function>
bool find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(::dlsym(library, name));
  return function != nullptr;
}

}  // namespace

Ust ust;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

bool Ust::load_support() {
  void* library = open_library("liblttng-ust-tracepoint.so.1");
  return library != nullptr && find(library, "lttng_ust_tp_rcu_read_unlock", read_unlock) &&
         find(library, "lttng_ust_urcu_synchronize_rcu", wait_for_readers) &&
         find(library, "lttng_ust_tracepoint_module_register", register_call_sites) &&
         find(library, "lttng_ust_tracepoint_module_unregister", unregister_call_sites) &&
         find(library, "lttng_ust_lock_fd_tracker", lock_descriptors) &&
         find(library, "lttng_ust_unlock_fd_tracker", unlock_descriptors) &&
         find(library, "lttng_ust_safe_close_fd", close_unless_own) &&
         find(library, "lttng_ust_trace_clock_set_read64_cb", set_clock_reader) &&
         find(library, "lttng_ust_trace_clock_set_freq_cb", set_clock_frequency) &&
         find(library, "lttng_ust_trace_clock_set_name_cb", set_clock_name) &&
         find(library, "lttng_ust_trace_clock_set_description_cb", set_clock_description) &&
         find(library, "lttng_ust_enable_trace_clock_override", override_clock) &&
         find(library, "lttng_ust_tp_rcu_read_lock", read_lock);  // Last: see has_support().
}

bool Ust::load_tracer() {
  void* library = open_library("liblttng-ust.so.1");
  return library != nullptr && find(library, "lttng_ust_probe_register", register_provider);
}

}  // namespace clrtap::bridge
