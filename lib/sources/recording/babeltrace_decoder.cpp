#include "sources/recording/babeltrace_decoder.hpp"

#include "sources/recording/packed_array_reader.hpp"

namespace clrtap::recording::babeltrace {
namespace {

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

std::string environment_entry(const bt_trace* trace, const char* name) {
  const bt_value* value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
  if (value == nullptr) {
    return {};
  }
  return bt_value_is_string(value) != 0 ? bt_value_string_get(value)
                                        : std::to_string(bt_value_integer_signed_get(value));
}

}  // namespace

Decoder::Decoder(const bt_stream* stream, Sink& sink) : sink_{sink} {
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
  EventFeed::Description description{.has_pid = pid_.present(),
                                     .has_thread = thread_.present(),
                                     .environment = [&](const char* name) {
                                       return environment_entry(
                                           bt_stream_borrow_trace_const(stream), name);
                                     }};
  for (const auto& [event_class, binding] : bindings_) {
    if (binding.type != nullptr) {
      description.types.push_back(binding.type);
    }
  }
  feed_.emplace(description, sink);
}

void Decoder::bind(const bt_event_class* event_class) {
  const char* name = bt_event_class_get_name(event_class);
  if (name == nullptr || !is_clr_tracepoint(name)) {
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

bool Decoder::read_payload(const Binding& binding, const bt_field* payload, EventFeed& feed) {
  if (binding.packed.present()) {
    PackedArrayReader reader{binding.packed, payload, feed.pointer_size(), packed_bytes_, text_};
    feed.read_payload(*binding.type, reader);
    return reader.complete();
  }
  clr::NamedReader reader{PayloadFields{payload, binding.fields}};
  feed.read_payload(*binding.type, reader);
  return true;
}

bool Decoder::decode(const bt_event* event, Nanos time, Nanos unbroken_since) {
  const auto found = bindings_.find(bt_event_borrow_class_const(event));
  if (found == bindings_.end() || !feed_) {
    return false;
  }
  const Binding& binding = found->second;
  if (binding.type == nullptr || !feed_->wants(*binding.type)) {
    return true;
  }
  if (read_payload(binding, bt_event_borrow_payload_field_const(event), *feed_)) {
    const bt_field* context = bt_event_borrow_common_context_field_const(event);
    feed_->deliver(
        {pid_.integer(context), pid_namespace_.integer(context), thread_.integer(context)}, time,
        unbroken_since);
  } else {
    sink_.on_malformed_event();
  }
  return true;
}

}  // namespace clrtap::recording::babeltrace
