#pragma once

#include "collectors/collector.hpp"
#include "collectors/pending.hpp"

namespace clrtap::collectors {

extern const Metric pause_time;
extern const Metric any_pause_duration;

/// Times each suspension of the runtime, from SuspendEEBegin to RestartEEEnd on the same thread. A
/// GC pause is attributed to the one collection that starts during it, whichever thread reports
/// that start.
class PauseCollector final : public Collector {
 public:
  static constexpr Family family = Family::gc;
  explicit PauseCollector(const Settings& settings);

  void on(const Origin& origin, const clr::SuspendBegin& begin);
  void on(const Origin& origin, const clr::SuspendEnd& end);
  void on(const Origin& origin, const clr::RestartEnd& restart);
  void on(const Origin& origin, const clr::GcStart& start);
  void on(const Origin& origin, const clr::GcEnd& end);
  void start_at_zero() override;
  void persist_state(Archive& archive) override;

  /// Optional. Called as each pause for the garbage collector ends.
  std::function<void(const Pause&)> on_pause;

 private:
  struct Suspension {
    Nanos begin = 0;
    Nanos suspended = 0;
    std::uint32_t reason = 0;
    clr::GcStart collection;  // `collection.number` is zero until a collection is seen.
    void persist(Archive& archive);
  };

  void end_gc_pause(const Origin& origin, const Suspension& suspension);

  Counters time_;
  Histograms by_generation_;
  Histograms overall_;
  Histograms time_to_suspend_;
  Counters other_count_;
  Counters other_time_;

  /// The unfinished suspensions, by thread. There can be several, because a thread writes
  /// SuspendEEBegin before it takes the suspension lock.
  Pending<Suspension> open_;
  std::uint32_t suspending_thread_ = 0;
  Nanos last_pause_end_ = 0;
  Suspension background_;  // The suspension that started the running background collection.
};

}  // namespace clrtap::collectors
