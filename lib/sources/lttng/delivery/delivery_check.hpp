#pragma once

#include <functional>
#include <memory>

#include "base/health.hpp"
#include "base/worker_pool.hpp"
#include "base/worker_thread.hpp"
#include "sources/lttng/delivery/roll_call.hpp"

namespace clrtap::lttng {

/// Checks from end to end that the events of apps can arrive, which an active session and an
/// attached viewer do not prove. Where they cannot, it counts a gap and logs the cause.
class DeliveryCheck {
 public:
  struct Hooks {
    std::function<std::vector<inspect::Rule>()> rules;
    /// Whether another source supplies this process's events, so that it loses nothing.
    std::function<bool(std::uint32_t pid)> is_counted_otherwise;
  };

  DeliveryCheck(EventLoop& loop, Health& health, Hooks hooks)
      : health_{health}, hooks_{std::move(hooks)}, thread_{loop}, describers_{loop} {}

  /// Starts a scan of the apps if one is due. When the scan has ended, `reading` is asked for the
  /// state of the reader, and then `on_scanned` is called.
  void step(std::function<RollCall::ReaderState()> reading, std::function<void()> on_scanned);
  /// Whether a scan that began at `since` or later has found out which apps are paused. If not,
  /// such a scan becomes due. Also true if the scan hangs or has failed, so that nothing waits.
  bool knows_pauses(Nanos since);
  /// `cause` says why some user has no buffers, or a new one would get none. Empty if all is well.
  void on_buffers_checked(const std::string& cause);

  RollCall& roll() { return roll_; }
  [[nodiscard]] const RollCall& roll() const { return roll_; }
  [[nodiscard]] const std::string& buffer_problem() const { return buffer_problem_; }
  /// Why an app started now might not be seen. Empty if it would be.
  [[nodiscard]] std::string problem() const;

 private:
  struct Identity {
    Nanos started = 0;  // Tells the process from a later one with its pid.
    std::string name;
    bool is_ignored = false;
    Nanos awaited_until = 0;  // The deadline of the lookup. Zero once it has answered.
  };

  /// Fills in the names of the apps that are to be reported, and hides the troubles of those that a
  /// rule ignores. False while a lookup is pending and within its deadline.
  bool identify(std::vector<App>& apps);
  void look_up(const inspect::Sighting& process);
  void on_scan(Scan& scan, const RollCall::ReaderState& reading);

  Health& health_;
  Hooks hooks_;
  WorkerThread thread_;
  WorkerPool describers_;
  std::map<std::uint32_t, Identity> identities_;
  std::shared_ptr<AppScanner> scanner_ = std::make_shared<AppScanner>();
  RollCall roll_;
  Nanos next_scan_ = 0;
  Nanos next_quick_scan_ = 0;  // Applies instead of next_scan_ while wants_pauses_ is set.
  bool wants_pauses_ = false;
  bool has_failed_ = false;
  std::string buffer_problem_;
};

/// Such as "Shop.Api (pid 812), Billing (pid 977)". A long list ends with how many more there are.
std::string list_of(const std::vector<App>& apps);

}  // namespace clrtap::lttng
