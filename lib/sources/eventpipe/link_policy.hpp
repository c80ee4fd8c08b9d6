#pragma once

#include <functional>

#include "sources/eventpipe/requests.hpp"
#include "sources/eventpipe/settings.hpp"

namespace clrtap::eventpipe {

/// Makes one Link's decisions. It does no I/O, so it can be tested without sockets.
class LinkPolicy {
 public:
  /// The runtime, and the sessions that it has now.
  struct Situation {
    unsigned major_version = 0;
    const Plan& plan;
    std::size_t writers = 0;  // The most threads that have written to one session.
    /// Called only when needed. Returns nullopt if /proc hides the process.
    std::function<std::optional<std::size_t>()> count_living_threads;
  };

  /// `settings` and `families` must outlive the policy, and may change.
  LinkPolicy(const Settings& settings, const clr::Families& families, std::function<Nanos()> clock)
      : settings_{settings}, families_{families}, clock_{std::move(clock)} {}

  /// Whether the first sessions should wait a little longer.
  [[nodiscard]] bool should_wait(const sources::Advice& advice, bool is_lttng_down) const;
  /// The sessions that should replace the present ones. Nothing if those can stay.
  std::optional<Plan> next_plan(sources::Share share, const Situation& situation);

  /// The link has ended. After a failure, the process has to wait longer for the next one.
  void on_end(bool has_failed);
  /// Whether the link has ended, and long enough ago for the process to get another.
  [[nodiscard]] bool is_spent() const { return clock_() >= spent_at_; }

 private:
  [[nodiscard]] bool is_due_for_renewal(const Situation& situation) const;

  const Settings& settings_;
  const clr::Families& families_;
  std::function<Nanos()> clock_;
  Nanos began_ = clock_();
  Nanos spent_at_ = never;
  ipc::Format format_ = ipc::Format::nettrace;
};

}  // namespace clrtap::eventpipe
