// Carries a firing from an old probe to the new buffers.
//
// A call site passes its probe array through tp_rcu_dereference_sym_bp. It gets back a thread-local
// array whose events have the old layout and forward to the new ones. They are rebuilt on each
// firing, so nothing outlives UST's read-side section.

#include <lttng/ust-events.h>
#include <lttng/ust-ringbuffer-context.h>

#include "bridge/call_sites.hpp"
#include "bridge/old_abi.hpp"
#include "bridge/system.hpp"
#include "bridge/ust.hpp"

namespace clrtap::bridge {
namespace {

/// Sessions and triggers that one event can reach. Any further ones get nothing.
constexpr std::size_t max_listeners = 16;

struct Listener {
  old::Event event;  // First, so that the probe's pointer to it is a pointer to the listener.
  old::Filter filter;
  lttng_ust_event_common* target;
  lttng_ust_channel_buffer_ops* operations;
  lttng_ust_probe_ctx probe_context;
  lttng_ust_ring_buffer_ctx record;
  unsigned long written;
};

struct Firing {
  unsigned depth;
  std::array<old::Probe, max_listeners + 1> probes;
  std::array<Listener, max_listeners> listeners;
};
thread_local Firing firing;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

Listener& listener_of(const old::BufferContext* context) {
  return *reinterpret_cast<Listener*>(context->event);
}

int reserve(old::BufferContext* context, std::uint32_t /*event_id*/) {
  Listener& listener = listener_of(context);
  auto* recorder = static_cast<lttng_ust_event_recorder*>(listener.target->child);
  lttng_ust_ring_buffer_ctx_init(&listener.record, recorder, context->data_size,
                                 context->largest_alignment, &listener.probe_context);
  listener.operations = recorder->chan->ops;
  listener.written = context->offset = 0;
  return listener.operations->event_reserve(&listener.record);
}

/// Writes the padding that the probe has asked for since the last field (never any on x86), and
/// accounts for a field of `size` bytes.
Listener& start_field(old::BufferContext* context, std::size_t size) {
  Listener& listener = listener_of(context);
  for (constexpr char zero = 0; listener.written < context->offset; ++listener.written) {
    listener.operations->event_write(&listener.record, &zero, 1, 1);
  }
  listener.written = context->offset += size;
  return listener;
}

void write_bytes(old::BufferContext* context, const void* bytes, std::size_t size) {
  Listener& listener = start_field(context, size);
  listener.operations->event_write(&listener.record, bytes, size, 1);
}

void write_string(old::BufferContext* context, const char* text, std::size_t size) {
  Listener& listener = start_field(context, size);
  listener.operations->event_strcpy(&listener.record, text, size);
}

void commit(old::BufferContext* context) {
  Listener& listener = listener_of(context);
  listener.operations->event_commit(&listener.record);
}

constexpr old::Session active_session{.active = 1};
constexpr old::ChannelOperations forwarding_operations{.lifetime = {},
                                                       .has_strcpy = 1,
                                                       .unused = nullptr,
                                                       .reserve = reserve,
                                                       .commit = commit,
                                                       .write = write_bytes,
                                                       .queries = {},
                                                       .copy_string = write_string};
constexpr old::Channel forwarding_channel{.buffer = nullptr,
                                          .enabled = 1,
                                          .context = nullptr,
                                          .session = &active_session,
                                          .tracer_state = {},
                                          .operations = &forwarding_operations,
                                          .handle = {}};

/// Runs the new filter, and notifies a trigger. Both ABIs lay out the arguments alike.
std::uint64_t should_record(old::Filter* filter, const char* arguments) {
  auto& listener =
      *reinterpret_cast<Listener*>(reinterpret_cast<char*>(filter) - offsetof(Listener, filter));
  const lttng_ust_event_common& event = *listener.target;
  if (load(event.eval_filter) != 0 && event.run_filter(&event, arguments, &listener.probe_context,
                                                       nullptr) != LTTNG_UST_EVENT_FILTER_ACCEPT) {
    return 0;
  }
  if (event.type == LTTNG_UST_EVENT_TYPE_RECORDER) {
    return 1;
  }
  const auto* notifier = static_cast<const lttng_ust_event_notifier*>(event.child);
  lttng_ust_notification_ctx notification{sizeof(notification), load(notifier->eval_capture)};
  notifier->notification_send(notifier, arguments, &listener.probe_context, &notification);
  return 0;
}

bool is_listening(const lttng_ust_event_common& event) {
  return is_recording(event) ||
         (event.type == LTTNG_UST_EVENT_TYPE_NOTIFIER && load(event.enabled) != 0);
}

void aim(Listener& listener, lttng_ust_event_common& target) {
  listener.target = &target;
  listener.probe_context.struct_size = sizeof(listener.probe_context);
  listener.event.channel = &forwarding_channel;
  listener.event.enabled = 1;
  old::ListNode& filters = listener.event.filters;
  filters.next = &filters;
  if (load(target.eval_filter) != 0 || target.type != LTTNG_UST_EVENT_TYPE_RECORDER) {
    listener.filter.accepts = should_record;
    listener.filter.node.next = &filters;
    filters.next = &listener.filter.node;
  }
}

old::Probe* forwarding_probes(Firing& state, const lttng_ust_tracepoint_probe* probe) {
  std::size_t count = 0;
  for (; probe != nullptr && probe->func != nullptr && count < max_listeners; ++probe) {
    auto& target = *static_cast<lttng_ust_event_common*>(probe->data);
    if (is_listening(target)) {
      aim(state.listeners[count], target);
      state.probes[count] = {probe->func, &state.listeners[count].event};
      ++count;
    }
  }
  state.probes[count].function = nullptr;
  return count == 0 ? nullptr : state.probes.data();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void tp_rcu_read_lock_bp() {
  ust.read_lock();
  if (call_sites::are_detached()) [[unlikely]] {
    // The exit has not waited for this thread, and is clearing the pointer that the call site would
    // use next. The process ends long before the sleep does.
    ust.read_unlock();
    sleep_for(second);
    ust.read_lock();
  }
  ++firing.depth;
}

extern "C" [[gnu::visibility("default")]] void tp_rcu_read_unlock_bp() {
  --firing.depth;
  ust.read_unlock();
}

/// Called with a call site's probes, with a link of our own filter list, or with a null context.
extern "C" [[gnu::visibility("default")]] void* tp_rcu_dereference_sym_bp(void* pointer) {
  if (pointer == nullptr) {
    return nullptr;
  }
  Firing& state = firing;
  if (reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(&state) <
      sizeof(state)) {
    return pointer;
  }
  // An event from a signal handler inside another event would overwrite the array in use.
  return state.depth == 1 ? forwarding_probes(state, call_sites::attached_probes(pointer))
                          : nullptr;
}

}  // namespace clrtap::bridge
