#include "bridge/heartbeat.hpp"

#include <lttng/ust-ringbuffer-context.h>

#include <array>
#include <climits>

#include "bridge/status.hpp"

namespace clrtap::bridge {
namespace {

constexpr const char* provider_name = "clrtap";
constexpr const char* event_name = "heartbeat";
static_assert(heartbeat_tracepoint.starts_with(provider_name) &&
              heartbeat_tracepoint.ends_with(event_name));

/// Aligned to bytes, so that the payload has no padding on any machine.
template <class T>
constexpr struct lttng_ust_type_integer unsigned_type = {
    .parent = {lttng_ust_type_integer},
    .struct_size = sizeof(struct lttng_ust_type_integer),
    .size = sizeof(T) * CHAR_BIT,
    .alignment = CHAR_BIT,
    .base = 10};

constexpr lttng_ust_event_field id_field{.struct_size = sizeof(lttng_ust_event_field),
                                         .name = "id",
                                         .type = &unsigned_type<std::uint32_t>.parent};
constexpr lttng_ust_event_field missed_field{.struct_size = sizeof(lttng_ust_event_field),
                                             .name = "missed_since",
                                             .type = &unsigned_type<std::uint64_t>.parent};
constexpr std::array fields{&id_field, &missed_field};

/// UST only stores a probe. Heartbeat::send writes the event itself.
void unused_probe() {}

extern const lttng_ust_probe_desc provider;
constexpr lttng_ust_tracepoint_class event_class{.struct_size = sizeof(lttng_ust_tracepoint_class),
                                                 .fields = fields.data(),
                                                 .nr_fields = fields.size(),
                                                 .probe_callback = unused_probe,
                                                 .signature = "uint32_t, uint64_t",
                                                 .probe_desc = &provider};
constexpr lttng_ust_event_desc description{.struct_size = sizeof(lttng_ust_event_desc),
                                           .event_name = event_name,
                                           .probe_desc = &provider,
                                           .tp_class = &event_class};
constexpr std::array events{&description};
const lttng_ust_probe_desc provider{.struct_size = sizeof(lttng_ust_probe_desc),
                                    .provider_name = provider_name,
                                    .event_desc = events.data(),
                                    .nr_events = events.size(),
                                    .major = LTTNG_UST_PROVIDER_MAJOR,
                                    .minor = LTTNG_UST_PROVIDER_MINOR};

}  // namespace

void Heartbeat::attach() {
  if (list_ != nullptr) {
    return;
  }
  tracepoint_.struct_size = sizeof(tracepoint_);
  tracepoint_.provider_name = provider_name;
  tracepoint_.event_name = event_name;
  tracepoint_.signature = event_class.signature;
  list_ = &tracepoint_;
  ust.register_call_sites(&list_, 1);
  ust.register_provider(&provider);
}

bool Heartbeat::send(std::uint32_t id, std::uint64_t missed_since) {
  int recorded = 0;
  int discarded = 0;
  for_each_recording(tracepoint_, [&](const lttng_ust_event_common& event) {
    lttng_ust_probe_ctx context{.struct_size = sizeof(context)};
    const std::array<std::uint64_t, 2> arguments{id, missed_since};
    if (load(event.eval_filter) != 0 &&
        event.run_filter(&event, reinterpret_cast<const char*>(arguments.data()), &context,
                         nullptr) != LTTNG_UST_EVENT_FILTER_ACCEPT) {
      return;
    }
    auto* recorder = static_cast<lttng_ust_event_recorder*>(event.child);
    const lttng_ust_channel_buffer_ops& buffer = *recorder->chan->ops;
    lttng_ust_ring_buffer_ctx record{};
    lttng_ust_ring_buffer_ctx_init(&record, recorder, sizeof(id) + sizeof(missed_since), 1,
                                   &context);
    if (buffer.event_reserve(&record) < 0) {
      ++discarded;
      return;
    }
    buffer.event_write(&record, &id, sizeof(id), 1);
    buffer.event_write(&record, &missed_since, sizeof(missed_since), 1);
    buffer.event_commit(&record);
    ++recorded;
  });
  return recorded > 0 && discarded == 0;
}

}  // namespace clrtap::bridge
