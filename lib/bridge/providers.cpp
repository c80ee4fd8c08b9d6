#include "bridge/providers.hpp"

#include <cstdio>
#include <cstdlib>

#include "bridge/runtime_image.hpp"
#include "bridge/ust.hpp"

namespace clrtap::bridge {
namespace {

struct Field {
  lttng_ust_event_field field;
  union {
    struct lttng_ust_type_integer integer;
    struct lttng_ust_type_float real;
    struct lttng_ust_type_string string;
    struct lttng_ust_type_sequence sequence;
  } type;
};

/// The old ABI's sequence is two fields in the new one.
struct Sequence {
  Field length;
  struct lttng_ust_type_integer element;
  std::array<char, 64> length_name;
};

struct Event {
  lttng_ust_event_desc description;
  lttng_ust_tracepoint_class event_class;
};

/// Never freed: threads may fire events until the process is gone.
template <class T>
T* allocate(std::size_t count = 1) {
  // NOLINTNEXTLINE(*-no-malloc,bugprone-sizeof-expression): the bridge has no C++ runtime
  return static_cast<T*>(std::calloc(count, sizeof(T)));
}

struct lttng_ust_type_integer translate(const old::IntegerType& type) {
  return {.parent = {lttng_ust_type_integer},
          .struct_size = sizeof(struct lttng_ust_type_integer),
          .size = type.size,
          .alignment = type.alignment,
          .signedness = type.is_signed,
          .reverse_byte_order = type.reversed,
          .base = type.base};
}

void name_field(Field& field, const char* name, const old::Field& source) {
  field.field.struct_size = sizeof(field.field);
  field.field.name = name;
  field.field.type = &field.type.integer.parent;  // Every type starts with its parent.
  field.field.nowrite = source.unwritten != 0 ? 1 : 0;
}

/// Returns the length field that must precede `field`, or null if the sequence has no translation.
const Field* translate_sequence(const old::Field& source, Field& field) {
  const auto& [length, element] = source.type.as.sequence;
  if (length.kind != old::TypeKind::integer || element.kind != old::TypeKind::integer) {
    return nullptr;
  }
  auto* sequence = allocate<Sequence>();
  if (sequence == nullptr) {
    return nullptr;
  }
  auto& name = sequence->length_name;
  const int name_size = std::snprintf(name.data(), name.size(), "_%s_length", source.name);
  name_field(sequence->length, name.data(), source);
  sequence->length.field.nofilter = 1;
  sequence->length.type.integer = translate(length.as.integer);
  sequence->element = translate(element.as.integer);
  field.type.sequence = {
      .parent = {lttng_ust_type_sequence},
      .struct_size = sizeof(struct lttng_ust_type_sequence),
      .length_name = name.data(),
      .elem_type = &sequence->element.parent,
      .alignment = 0,
      .encoding = static_cast<lttng_ust_string_encoding>(element.as.integer.encoding)};
  return static_cast<std::size_t>(name_size) < name.size() ? &sequence->length : nullptr;
}

/// Fills `event_class` with the fields. False if one is of a kind that no known runtime uses.
bool translate_fields(const old::EventDescription& event, lttng_ust_tracepoint_class& event_class) {
  auto* fields = allocate<Field>(event.field_count + 1);
  auto* list = allocate<const lttng_ust_event_field*>((2 * event.field_count) + 1);
  event_class.fields = list;
  if (fields == nullptr || list == nullptr) {
    return false;
  }
  for (unsigned index = 0; index < event.field_count; ++index) {
    const old::Field& source = event.fields[index];
    Field& field = fields[index];
    name_field(field, source.name, source);
    switch (source.type.kind) {
      case old::TypeKind::integer:
        field.type.integer = translate(source.type.as.integer);
        break;
      case old::TypeKind::real:
        field.type.real = {.parent = {lttng_ust_type_float},
                           .struct_size = sizeof(struct lttng_ust_type_float),
                           .exp_dig = source.type.as.real.exponent_digits,
                           .mant_dig = source.type.as.real.mantissa_digits,
                           .alignment = source.type.as.real.alignment,
                           .reverse_byte_order = source.type.as.real.reversed};
        break;
      case old::TypeKind::string:
        field.type.string = {.parent = {lttng_ust_type_string},
                             .struct_size = sizeof(struct lttng_ust_type_string),
                             .encoding = lttng_ust_string_encoding_UTF8};
        break;
      case old::TypeKind::sequence:
        if (const Field* length = translate_sequence(source, field)) {
          list[event_class.nr_fields++] = &length->field;
          break;
        }
        return false;
      default:
        return false;
    }
    list[event_class.nr_fields++] = &field.field;
  }
  return true;
}

const lttng_ust_event_desc* translate(const old::EventDescription& source,
                                      const lttng_ust_probe_desc& provider) {
  const char* name = old::clr_event_name(source.name);
  if (name == nullptr || old::crashes_the_runtime(source.name)) {
    return nullptr;
  }
  auto* event = allocate<Event>();
  if (event == nullptr || !translate_fields(source, event->event_class)) {
    return nullptr;
  }
  event->event_class.struct_size = sizeof(event->event_class);
  event->event_class.probe_callback = source.probe;  // UST only stores it; call sites call it.
  event->event_class.signature = source.signature;
  event->event_class.probe_desc = &provider;
  event->description.struct_size = sizeof(event->description);
  event->description.event_name = name;
  event->description.probe_desc = &provider;
  event->description.tp_class = &event->event_class;
  event->description.loglevel = source.log_level;
  return &event->description;
}

void register_provider(const old::Provider& source) {
  auto* provider = allocate<lttng_ust_probe_desc>();
  auto* events = allocate<const lttng_ust_event_desc*>(source.event_count + 1);
  if (provider == nullptr || events == nullptr) {
    return;
  }
  provider->struct_size = sizeof(*provider);
  provider->provider_name = source.name;
  provider->event_desc = events;
  provider->major = LTTNG_UST_PROVIDER_MAJOR;
  provider->minor = LTTNG_UST_PROVIDER_MINOR;
  for (unsigned index = 0; index < source.event_count; ++index) {
    if (const auto* event = translate(*source.events[index], *provider)) {
      events[provider->nr_events++] = event;
    }
  }
  if (provider->nr_events > 0) {
    ust.register_provider(provider);
  }
}

constexpr std::uint32_t known_major = 1;

}  // namespace

void Providers::add(const old::Provider& provider) {
  if (provider.major == known_major && count_ < list_.size()) {
    keep_loaded(&provider);
    list_[count_] = &provider;
    ++count_;
  }
}

bool Providers::register_next() {
  if (registered_ == count_) {
    return false;
  }
  register_provider(*list_[registered_++]);
  return true;
}

}  // namespace clrtap::bridge
