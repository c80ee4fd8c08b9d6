#pragma once

// The parts of LTTng-UST's provider ABI 1.0 (UST 2.4 to 2.12) that a .NET runtime touches. Members
// that the bridge never uses are opaque bytes; the assertions pin the rest to their 64-bit offsets.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace clrtap::bridge::old {

template <std::size_t Size>
using Opaque = std::array<char, Size>;

struct ListNode {
  ListNode* next;
  ListNode* previous;
};

struct Probe {
  void (*function)();
  void* data;
};

struct Tracepoint {
  const char* name;  // "provider:event"
  int state;
  Probe* probes;
  int* provider_reference;
  const char* signature;
  Opaque<16> padding;
};
static_assert(sizeof(Tracepoint) == 56 && offsetof(Tracepoint, probes) == 16);

// NOLINTNEXTLINE(performance-enum-size): the ABI fixes the size
enum class TypeKind : int { integer = 0, sequence = 3, string = 4, real = 5 };

struct IntegerType {
  unsigned size;
  unsigned short alignment;
  unsigned is_signed : 1;
  unsigned reversed : 1;
  unsigned base;
  int encoding;
};

struct RealType {
  unsigned exponent_digits;
  unsigned mantissa_digits;
  unsigned short alignment;
  unsigned reversed : 1;
};

struct BasicType {
  TypeKind kind;
  union alignas(8) {
    IntegerType integer;
    RealType real;
    Opaque<128> padding;
  } as;
};

struct Type {
  TypeKind kind;
  union {
    IntegerType integer;
    RealType real;
    struct {
      BasicType length;
      BasicType element;
    } sequence;
  } as;
};

struct Field {
  const char* name;
  Type type;
  unsigned unwritten;
  Opaque<28> padding;
};
static_assert(sizeof(Field) == 320 && offsetof(Field, unwritten) == 288);

struct EventDescription {
  const char* name;  // "provider:event"
  void (*probe)();
  const void* context;
  const Field* fields;
  unsigned field_count;
  const int** log_level;
  const char* signature;
};

struct Provider {
  const char* name;
  const EventDescription* const* events;
  unsigned event_count;
  Opaque<40> tracer_state;
  std::uint32_t major;
};
static_assert(offsetof(Provider, major) == 60);

struct Event;

struct BufferContext {
  void* channel;
  Event* event;
  void* handle;
  std::size_t data_size;
  int largest_alignment;
  Opaque<20> tracer_state;
  unsigned long offset;  // The probe adds alignment padding here, without a call.
};
static_assert(offsetof(BufferContext, offset) == 56);

struct ChannelOperations {
  Opaque<16> lifetime;
  unsigned long has_strcpy;
  void* unused;
  int (*reserve)(BufferContext*, std::uint32_t);
  void (*commit)(BufferContext*);
  void (*write)(BufferContext*, const void*, std::size_t);
  Opaque<32> queries;
  void (*copy_string)(BufferContext*, const char*, std::size_t);
};
static_assert(offsetof(ChannelOperations, copy_string) == 88);

struct Session {
  int active;
};

struct Channel {
  void* buffer;
  int enabled;
  void* context;
  const Session* session;
  Opaque<32> tracer_state;
  const ChannelOperations* operations;
  Opaque<16> handle;
};
static_assert(offsetof(Channel, operations) == 64);

struct Filter {
  void* bytecode;
  std::uint64_t (*accepts)(Filter*, const char* arguments);
  int link_failed;
  ListNode node;
};

struct Event {
  unsigned id;
  const Channel* channel;
  int enabled;
  Opaque<84> tracer_state;
  ListNode filters;
  int records_unfiltered;
};
static_assert(offsetof(Event, filters) == 104 && offsetof(Event, records_unfiltered) == 120);

/// Whether the name of a provider, or of one of its events, is the CLR's.
inline bool is_clr_name(const char* name) {
  constexpr std::array prefix = std::to_array("DotNETRuntime");
  return name != nullptr && std::strncmp(name, prefix.data(), prefix.size() - 1) == 0;
}

/// The event's own name within "provider:event", or null where the provider is not the CLR's.
inline const char* clr_event_name(const char* full_name) {
  const char* colon = is_clr_name(full_name) ? std::strchr(full_name, ':') : nullptr;
  return colon == nullptr ? nullptr : colon + 1;
}

/// While this tracepoint is on, the runtime dereferences the null message of `new Exception()`
/// before any filter runs. The bridge never tells UST that it exists.
inline bool crashes_the_runtime(const char* full_name) {
  return std::strcmp(full_name, "DotNETRuntime:ExceptionThrown_V1") == 0;
}

}  // namespace clrtap::bridge::old
