#include "recording/stream_decoder.hpp"

#include "recording/packed_array_reader.hpp"

namespace clrtap::recording {
namespace {

using babeltrace::Member;
using clr::Family;

struct PayloadFields {
  const bt_field* payload;
  const std::vector<Member>& members;

  [[nodiscard]] bool present(std::size_t index) const {
    return index < members.size() && members[index].present();
  }
  [[nodiscard]] std::uint64_t integer(std::size_t index) const {
    return members[index].integer(payload);
  }
  [[nodiscard]] double real(std::size_t index) const { return members[index].real(payload); }
  [[nodiscard]] clr::Text text(std::size_t index) const { return members[index].text(payload); }
};

/// A number is given in decimal. Empty if there is no such entry.
std::string environment_entry(const bt_trace* trace, const char* name) {
  const bt_value* value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
  if (value == nullptr) {
    return {};
  }
  return bt_value_is_string(value) != 0 ? bt_value_string_get(value)
                                        : std::to_string(bt_value_integer_signed_get(value));
}

std::uint32_t environment_number(const bt_trace* trace, const char* name) {
  return static_cast<std::uint32_t>(
      std::strtoul(environment_entry(trace, name).c_str(), nullptr, 10));
}

}  // namespace

StreamDecoder::StreamDecoder(const bt_stream* stream, Replay& replay) : replay_{replay} {
  const bt_stream_class* streams = bt_stream_borrow_class_const(stream);
  for (std::uint64_t index = 0; index < bt_stream_class_get_event_class_count(streams); ++index) {
    bind(bt_stream_class_borrow_event_class_by_index_const(streams, index));
  }
  if (!has_clr_classes()) {
    return;
  }
  const auto* context = bt_stream_class_borrow_event_common_context_field_class_const(streams);
  pid_ = {context, "vpid"};
  thread_ = {context, "vtid"};
  pid_namespace_ = {context, "pid_ns"};
  read_environment(bt_stream_borrow_trace_const(stream));
  note_recorded_families();
  adapt_to_missing_contexts();
}

void StreamDecoder::bind(const bt_event_class* event_class) {
  const char* name = bt_event_class_get_name(event_class);
  if (name == nullptr || !std::string_view{name}.starts_with("DotNETRuntime")) {
    return;
  }
  Binding& binding = bindings_[event_class];
  binding.type = clr::find_event_type(name);
  if (binding.type != nullptr) {
    const auto* payload = bt_event_class_borrow_payload_field_class_const(event_class);
    binding.packed = {payload, clr::packed_field};
    for (const std::string_view field : clr::field_names(binding.type->blank)) {
      binding.fields.emplace_back(payload, field);
    }
  }
}

void StreamDecoder::read_environment(const bt_trace* trace) {
  const std::string host = environment_entry(trace, "hostname");
  event_.origin.process.host = replay_.host_named(host.empty() ? "unknown" : host);
  event_.origin.process.pid = environment_number(trace, "vpid");  // Only with per-PID buffers.
  if (environment_entry(trace, "tracer_buffering_scheme") == "uid") {
    event_.origin.user = environment_number(trace, "tracer_buffering_id");
  }
  if (environment_number(trace, "architecture_bit_width") == 32) {
    pointer_size_ = 4;
  }
}

template <class Event>
bool StreamDecoder::has() const {
  return std::ranges::any_of(bindings_, [](const auto& entry) {
    return entry.second.type != nullptr && std::holds_alternative<Event>(entry.second.type->blank);
  });
}

template <class Event>
void StreamDecoder::leave_out() {
  for (auto& [event_class, binding] : bindings_) {
    if (binding.type != nullptr && std::holds_alternative<Event>(binding.type->blank)) {
      binding.type = nullptr;
    }
  }
}

/// The metadata lists the tracepoints that were enabled. A family may start at zero only if all
/// that its zeros speak for are among them.
void StreamDecoder::note_recorded_families() {
  clr::Families families;
  for (const auto& [event_class, binding] : bindings_) {
    families = binding.type == nullptr ? families : families | binding.type->feeds;
  }
  families.set(Family::gc,
               has<clr::GcStart>() && has<clr::SuspendBegin>() && has<clr::RestartEnd>());
  families.set(Family::jit, has<clr::JitStart>() && has<clr::MethodLoad>());
  // Ticks also depend on switches that the trace does not show, so only a tick proves them on.
  families.set(Family::allocation, false);
  replay_.note_recorded(event_.origin.process.host, families);
}

void StreamDecoder::adapt_to_missing_contexts() {
  if (!pid_.present() && event_.origin.process.pid == 0) {
    replay_.warn("the trace has no vpid context, so a host's processes count as one, with pid 0");
    leave_out<clr::RuntimeStart>();  // Each would start the counts again.
  }
  if (!thread_.present()) {
    replay_.warn(
        "the trace has no vtid context, so pauses and JIT times that overlap may be wrong");
    if (has<clr::ExceptionThrown>()) {
      leave_out<clr::ExceptionCatch>();  // They cannot be matched with their throws.
    }
  }
}

bool StreamDecoder::read_payload(const Binding& binding, const bt_field* payload) {
  event_.payload = binding.type->blank;
  if (binding.packed.present()) {
    PackedArrayReader reader{binding.packed, payload, pointer_size_, packed_bytes_, text_};
    std::visit([&](auto& event) { event.fields(reader); }, event_.payload);
    return reader.complete();
  }
  clr::NamedReader reader{PayloadFields{payload, binding.fields}};
  std::visit([&](auto& event) { event.fields(reader); }, event_.payload);
  return true;
}

bool StreamDecoder::decode(const bt_event* event, Nanos time, Nanos unbroken_since) {
  const auto found = bindings_.find(bt_event_borrow_class_const(event));
  if (found == bindings_.end() || found->second.type == nullptr) {
    return found != bindings_.end();
  }
  if (!read_payload(found->second, bt_event_borrow_payload_field_const(event))) {
    replay_.on_malformed_event();
    return true;
  }
  clr::Origin& origin = event_.origin;
  const bt_field* context = bt_event_borrow_common_context_field_const(event);
  if (pid_.present()) {
    origin.process.pid = static_cast<std::uint32_t>(pid_.integer(context));
  }
  origin.process.pid_namespace = pid_namespace_.integer(context);
  origin.thread = static_cast<std::uint32_t>(thread_.integer(context));
  origin.time = time;
  origin.unbroken_since = unbroken_since;
  if (!has_seen_tick_ && std::holds_alternative<clr::AllocationTick>(event_.payload)) {
    has_seen_tick_ = true;
    replay_.note_recorded(origin.process.host, {Family::allocation});
  }
  replay_.on_event(event_);
  return true;
}

}  // namespace clrtap::recording
