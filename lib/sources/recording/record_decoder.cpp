#include "sources/recording/record_decoder.hpp"

#include <algorithm>

#include "sources/ctf/record_fields.hpp"

namespace clrtap::recording {
namespace {

bool is_present(ctf::Place place) { return place.kind != ctf::Place::Kind::absent; }

}  // namespace

RecordDecoder::RecordDecoder(const ctf::Metadata& metadata, const ctf::StreamClass& streams,
                             Sink& sink)
    : sink_{sink} {
  const auto has_context = [&](std::string_view name) {
    return std::ranges::count(streams.event_context.fields, name, &ctf::Field::name) > 0;
  };
  EventFeed::Description description{
      .has_pid = has_context("vpid"),
      .has_thread = has_context("vtid"),
      .environment = [&](const char* name) { return metadata.environment().text(name); }};
  bool has_clr_classes = false;
  for (const auto& event_class : streams.events) {
    if (!event_class) {
      continue;
    }
    bindings_.resize(std::max(bindings_.size(), event_class->index + 1));
    const Binding& binding = bindings_[event_class->index] = bind(*event_class);
    has_clr_classes = has_clr_classes || binding.is_clr;
    if (binding.type != nullptr) {
      description.types.push_back(binding.type);
    }
  }
  if (has_clr_classes) {
    feed_.emplace(description, sink);
  }
}

RecordDecoder::Binding RecordDecoder::bind(const ctf::EventClass& event_class) {
  const ctf::Layout& layout = event_class.layout;
  Binding binding{.is_clr = is_clr_tracepoint(event_class.name),
                  .type = clr::find_event_type(event_class.name),
                  .pid = layout.find("vpid"),
                  .pid_namespace = layout.find("pid_ns"),
                  .thread = layout.find("vtid"),
                  .packed = layout.find(clr::packed_field)};
  if (binding.type != nullptr) {
    for (const std::string_view field : clr::field_names(binding.type->blank)) {
      binding.fields.push_back(layout.find(field));
    }
  }
  return binding;
}

bool RecordDecoder::has_zero_pid(const ctf::EventClass& type, const ctf::Record& record) const {
  const Binding& binding = bindings_[type.index];
  return binding.is_clr && is_present(binding.pid) && record.integer(binding.pid) == 0;
}

bool RecordDecoder::read_payload(const Binding& binding, const ctf::Record& record,
                                 EventFeed& feed) {
  if (is_present(binding.packed)) {
    clr::PackedReader reader{record.bytes(binding.packed), feed.pointer_size(), text_};
    feed.read_payload(*binding.type, reader);
    return reader.complete();
  }
  clr::NamedReader reader{ctf::RecordFields{record, binding.fields}};
  feed.read_payload(*binding.type, reader);
  return true;
}

bool RecordDecoder::decode(const ctf::EventClass& type, const ctf::Record& record, Nanos time,
                           Nanos unbroken_since) {
  const Binding& binding = bindings_[type.index];
  if (binding.type == nullptr || !feed_ || !feed_->wants(*binding.type)) {
    return binding.is_clr;
  }
  if (read_payload(binding, record, *feed_)) {
    feed_->deliver({record.integer(binding.pid), record.integer(binding.pid_namespace),
                    record.integer(binding.thread)},
                   time, unbroken_since);
  } else {
    sink_.on_malformed_event();
  }
  return true;
}

}  // namespace clrtap::recording
