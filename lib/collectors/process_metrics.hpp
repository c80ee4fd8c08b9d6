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

/// Which events reach a process's collectors.
struct Supply {
  clr::Families complete;  // Every event of these arrives, so that no event means zero.
  clr::Families stopped;   // Their events no longer arrive, so their series are left out.
  bool have_exception_types_stopped = false;
};

/// Every collector of one process.
class ProcessMetrics {
 public:
  explicit ProcessMetrics(const Settings& settings);

  /// Offers the event to each collector that takes its type and is turned on.
  template <class Event>
  void on(const Origin& origin, const Event& event) {
    std::apply([&](auto&... collector) { (offer(collector, origin, event), ...); }, collectors_);
  }

  PauseCollector& pauses() { return std::get<PauseCollector>(collectors_); }
  /// `usage` is nullopt for a process that is not in /proc.
  void on_usage(const std::optional<inspect::Usage>& usage, Nanos now);

  void read(const metrics::Reading& reading, Supply supply, std::vector<metrics::Sample>& samples);
  void persist(Archive& archive);

  static std::vector<std::pair<Family, const Metric*>> declarations();

 private:
  template <class C, class Event>
  void offer(C& collector, const Origin& origin, const Event& event) {
    if constexpr (requires { collector.on(origin, event); }) {
      if (settings_.families.has(C::family)) {
        collector.on(origin, event);
      }
    }
  }

  void for_each(const std::function<void(Family, Collector&)>& visit);

  /// A checkpoint stores the collectors in this order, so add new ones at the end.
  using Collectors =
      std::tuple<GcCollector, PauseCollector, HeapCollector, AllocationCollector,
                 AllocationByTypeCollector, ExceptionCollector, ExceptionsByMethodCollector,
                 ContentionCollector, JitCollector, AssemblyCollector, ThreadCollector,
                 ThreadPoolCollector, UsageCollector>;

  template <std::size_t... Index>
  ProcessMetrics(const Settings& settings, std::index_sequence<Index...> /*each*/)
      : settings_{settings}, collectors_{(static_cast<void>(Index), settings)...} {}

  const Settings& settings_;
  Collectors collectors_;
};

}  // namespace clrtap::collectors
