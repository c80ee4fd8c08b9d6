#pragma once

#include <tuple>

#include "collectors/allocation.hpp"
#include "collectors/assemblies.hpp"
#include "collectors/contention.hpp"
#include "collectors/exceptions.hpp"
#include "collectors/gc.hpp"
#include "collectors/heap.hpp"
#include "collectors/jit.hpp"
#include "collectors/pauses.hpp"
#include "collectors/thread_pool.hpp"
#include "collectors/threads.hpp"
#include "collectors/usage.hpp"

namespace clrtap::collectors {

/// Every collector of one process.
class ProcessMetrics {
 public:
  explicit ProcessMetrics(const Settings& settings);

  /// Offers the event to each collector that takes its type and is turned on.
  template <class Event>
  void on(const Origin& origin, const Event& event) {
    if constexpr (needs_event_log<Event>) {
      instrumented_ = true;
    }
    std::apply([&](auto&... collector) { (offer(collector, origin, event), ...); }, collectors_);
  }

  UsageCollector& usage() { return std::get<UsageCollector>(collectors_); }
  ThreadPoolCollector& thread_pool() { return std::get<ThreadPoolCollector>(collectors_); }

  /// Whether the process runs with EnableEventLog. Without it, some events still arrive.
  [[nodiscard]] bool instrumented() const { return instrumented_; }
  /// For a source that has turned the events on itself.
  void set_instrumented() { instrumented_ = true; }

  /// `recorded` are the families whose events the process's session records.
  void read(const metrics::Reading& reading, clr::Families recorded,
            std::vector<metrics::Sample>& samples);
  void persist(Archive& archive);

  static std::vector<std::pair<Family, const Metric*>> declarations();

 private:
  template <class Event>
  static constexpr bool needs_event_log =
      std::is_same_v<Event, clr::GcStart> || std::is_same_v<Event, clr::ExceptionCatch> ||
      std::is_same_v<Event, clr::ExceptionThrown> || std::is_same_v<Event, clr::JitStart> ||
      std::is_same_v<Event, clr::AssemblyLoad>;

  template <class C, class Event>
  void offer(C& collector, const Origin& origin, const Event& event) {
    if constexpr (requires { collector.on(origin, event); }) {
      if (settings_.families.has(C::family)) {
        collector.on(origin, event);
      }
    }
  }

  void for_each(const std::function<void(Family, Collector&)>& visit);

  /// A checkpoint stores them in this order, so add new ones at the end.
  using Collectors =
      std::tuple<GcCollector, PauseCollector, HeapCollector, AllocationCollector,
                 AllocationByTypeCollector, ExceptionCollector, ExceptionsByMethodCollector,
                 ContentionCollector, JitCollector, AssemblyCollector, ThreadCollector,
                 ThreadPoolCollector, UsageCollector>;

  template <std::size_t... Index>
  ProcessMetrics(const Settings& settings, std::index_sequence<Index...> /*each*/)
      : settings_{settings}, collectors_{(static_cast<void>(Index), settings)...} {}

  const Settings& settings_;
  bool instrumented_ = false;
  Collectors collectors_;
};

}  // namespace clrtap::collectors
