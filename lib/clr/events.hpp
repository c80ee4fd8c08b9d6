#pragma once

// The CLR events that feed a metric. Each declares its fields once, for every source, in
// `fields(visit)`: in the manifest's order, with the manifest's names and widths, as far as the
// last one that is needed. Later versions of an event only append. A field that a version lacks
// keeps its default. See field_readers.hpp for the visitors.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

namespace clrtap::clr {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// As wide as the traced process's pointers.
struct Pointer {
  U64 value = 0;
};

/// UTF-8, not validated. It is valid only while the event is being delivered.
using Text = std::string_view;

/// Gen0, gen1, gen2, the large object heap and, from .NET 5, the pinned object heap.
constexpr std::size_t generation_count = 5;

/// Base of the events that have meaning only in relation to others, and so are delivered in time
/// order. They wait in a queue, which a Text would not survive, so they must hold none.
struct Ordered {};

struct GcStart : Ordered {
  U32 number = 0;
  U32 generation = 0;
  U32 reason = 0;
  U32 kind = 0;
  void fields(auto& visit) {
    visit("Count", number);
    visit("Depth", generation);
    visit("Reason", reason);
    visit("Type", kind);
  }
};

struct GcEnd : Ordered {
  U32 number = 0;
  U32 generation = 0;
  void fields(auto& visit) {
    visit("Count", number);
    visit("Depth", generation);
  }
};

struct SuspendBegin : Ordered {
  U32 reason = 0;
  void fields(auto& visit) { visit("Reason", reason); }
};

struct SuspendEnd : Ordered {
  void fields(auto& /*visit*/) {}
};

struct RestartEnd : Ordered {
  void fields(auto& /*visit*/) {}
};

struct GlobalHeapHistory : Ordered {
  U64 gen0_budget = 0;
  U32 heaps = 0;
  U32 generation = 0;
  U32 mechanisms = 0;
  U32 memory_load_percent = 0;
  void fields(auto& visit) {
    visit("FinalYoungestDesired", gen0_budget);
    visit("NumHeaps", heaps);
    visit("CondemnedGeneration", generation);
    visit.skip(8);  // Gen0ReductionCount, Reason
    visit("GlobalMechanisms", mechanisms);
    visit.skip(6);  // ClrInstanceID, PauseMode
    visit("MemoryPressure", memory_load_percent);
  }
};

struct PerHeapHistory : Ordered {
  struct Generation {
    Pointer free_list;
    Pointer free_objects;
  };
  U32 count = 0;
  std::array<Generation, generation_count> after{};
  void fields(auto& visit) {
    visit.skip(26, 7);  // ClrInstanceID, allocation statistics, condemn reasons, HeapIndex
    visit("Count", count);
    for (std::size_t index = 0; index < std::min<std::size_t>(count, after.size()); ++index) {
      visit.skip(0, 4);  // Size and free space before, size after
      visit("FreeListSpaceAfter", after[index].free_list);
      visit("FreeObjSpaceAfter", after[index].free_objects);
      visit.skip(0, 4);  // In, pinned and other survivors, budget
    }
  }
};

struct HeapStats {
  static constexpr U64 absent = ~U64{0};
  std::array<U64, generation_count> size{0, 0, 0, 0, absent};
  std::array<U64, generation_count> promoted{};
  U32 pinned_objects = 0;
  U32 handles = 0;
  void fields(auto& visit) {
    visit("GenerationSize0", size[0]);
    visit("TotalPromotedSize0", promoted[0]);
    visit("GenerationSize1", size[1]);
    visit("TotalPromotedSize1", promoted[1]);
    visit("GenerationSize2", size[2]);
    visit("TotalPromotedSize2", promoted[2]);
    visit("GenerationSize3", size[3]);
    visit("TotalPromotedSize3", promoted[3]);
    visit.skip(16);  // FinalizationPromotedSize, FinalizationPromotedCount
    visit("PinnedObjectCount", pinned_objects);
    visit.skip(4);  // SinkBlockCount
    visit("GCHandleCount", handles);
    if (visit.has_more(3)) {
      visit.skip(2);  // ClrInstanceID
      visit("GenerationSize4", size[4]);
      visit("TotalPromotedSize4", promoted[4]);
    }
  }
};

/// A GCDynamicEvent. Only the one named CommittedUsage, from .NET 8, is read.
struct GcDynamic {
  Text name;
  U64 committed_in_use = 0;
  U64 committed_free = 0;
  [[nodiscard]] bool is_committed_usage() const { return name == "CommittedUsage"; }
  void fields(auto& visit) {
    visit("Name", name);
    if (is_committed_usage()) {
      visit.skip(6);  // DataSize, the data's version
      visit("TotalCommittedInUse", committed_in_use);
      visit.skip(8);  // TotalCommittedInGlobalDecommit
      visit("TotalCommittedInFree", committed_free);
    }
  }
};

struct FinalizersEnd {
  U32 count = 0;
  void fields(auto& visit) { visit("Count", count); }
};

struct AllocationTick {
  U32 heap = 0;
  U64 bytes = 0;
  Text type;
  void fields(auto& visit) {
    visit.skip(4);  // AllocationAmount, a truncated copy
    visit("AllocationKind", heap);
    visit.skip(2);  // ClrInstanceID
    visit("AllocationAmount64", bytes);
    visit.skip(0, 1);  // TypeID
    visit("TypeName", type);
  }
};

/// The message is never read: it is unbounded, and often personal data.
struct ExceptionThrown {
  Text type;
  U16 flags = 0;
  [[nodiscard]] bool is_nested() const { return (flags & 2U) != 0; }
  void fields(auto& visit) {
    visit("ExceptionType", type);
    visit.skip_text();  // ExceptionMessage
    visit.skip(4, 1);   // ExceptionEIP, ExceptionHRESULT
    visit("ExceptionFlags", flags);
  }
};

/// The type of an exception that some other event counts.
struct ExceptionNamed {
  Text type;
  void fields(auto& visit) { visit("ExceptionType", type); }
};

struct ExceptionCatch {
  Text method;
  void fields(auto& visit) {
    visit.skip(16);  // EntryEIP, MethodID
    visit("MethodName", method);
  }
};

struct ContentionStart {
  U8 native = 0;
  void fields(auto& visit) { visit("ContentionFlags", native); }
};

struct ContentionStop {
  U8 native = 0;
  double wait_nanoseconds = -1;  // Absent before .NET Core 3.
  void fields(auto& visit) {
    visit("ContentionFlags", native);
    if (visit.has_more(3)) {
      visit.skip(2);  // ClrInstanceID
      visit("DurationNs", wait_nanoseconds);
    }
  }
};

struct JitStart : Ordered {
  U64 method = 0;
  U32 il_size = 0;
  void fields(auto& visit) {
    visit("MethodID", method);
    visit.skip(12);  // ModuleID, MethodToken
    visit("MethodILSize", il_size);
  }
};

struct MethodLoad : Ordered {
  U64 method = 0;
  U32 flags = 0;
  void fields(auto& visit) {
    visit("MethodID", method);
    visit.skip(24);  // ModuleID, MethodStartAddress, MethodSize, MethodToken
    visit("MethodFlags", flags);
  }
};

struct AssemblyLoad {
  Text full_name;
  void fields(auto& visit) {
    visit.skip(28);  // AssemblyID, AppDomainID, BindingID, AssemblyFlags
    visit("FullyQualifiedAssemblyName", full_name);
  }
};

/// Used only to name a process, in a recording without AssemblyLoad.
struct ModuleLoad {
  Text path;
  void fields(auto& visit) {
    visit.skip(24);  // ModuleID, AssemblyID, ModuleFlags, Reserved1
    visit("ModuleILPath", path);
  }
};

struct ThreadCreated {
  void fields(auto& /*visit*/) {}
};

/// A worker has started or stopped.
struct PoolWorkers {
  U32 active = 0;
  void fields(auto& visit) { visit("ActiveWorkerThreadCount", active); }
};

struct PoolAdjustment {
  U32 reason = 0;
  void fields(auto& visit) {
    visit.skip(12);  // AverageThroughput, NewWorkerThreadCount
    visit("Reason", reason);
  }
};

/// One value of the EventCounters event, which the System.Runtime source sends only to EventPipe.
struct PolledCounter {
  static constexpr Text pool_threads = "threadpool-thread-count";
  static constexpr Text queue_length = "threadpool-queue-length";
  static constexpr Text completed_items = "threadpool-completed-items-count";
  static constexpr Text timers = "active-timer-count";

  Text name;
  double value = 0;
  void fields(auto& visit) {
    visit("Name", name);
    visit.skip_text();  // DisplayName
    if (name == completed_items) {
      visit.skip_text();  // DisplayRateTimeScale
      visit("Increment", value);
    } else if (name == pool_threads || name == queue_length || name == timers) {
      visit("Mean", value);
    }
  }
};

struct RuntimeStart {
  std::array<U16, 3> version{};  // 4.0.30319 before .NET 5.
  U32 startup_flags = 0;
  Text library_path;
  void fields(auto& visit) {
    visit.skip(4);  // ClrInstanceID, Sku
    visit("BclMajorVersion", version[0]);
    visit("BclMinorVersion", version[1]);
    visit("BclBuildNumber", version[2]);
    visit.skip(10);  // BclQfeNumber, the four parts of the VM's version
    visit("StartupFlags", startup_flags);
    visit.skip(1);      // StartupMode
    visit.skip_text();  // CommandLine
    visit.skip(16);     // ComObjectGuid
    visit("RuntimeDllPath", library_path);
  }
};

/// A checkpoint stores an ordered event's position in this list, so add new ones at the end.
using Payload =
    std::variant<GcStart, GcEnd, SuspendBegin, SuspendEnd, RestartEnd, GlobalHeapHistory,
                 PerHeapHistory, JitStart, MethodLoad, HeapStats, GcDynamic, FinalizersEnd,
                 AllocationTick, ExceptionThrown, ExceptionCatch, ContentionStart, ContentionStop,
                 AssemblyLoad, ThreadCreated, PoolWorkers, PoolAdjustment, RuntimeStart,
                 ExceptionNamed, PolledCounter, ModuleLoad>;

template <class T>
constexpr bool is_ordered = std::is_base_of_v<Ordered, T>;

}  // namespace clrtap::clr
