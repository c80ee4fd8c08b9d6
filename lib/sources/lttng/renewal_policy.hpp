#pragma once

#include <optional>
#include <string_view>

#include "sources/lttng/control/sizes.hpp"

namespace clrtap::lttng {

/// Decides when a working session is worth a renewal, which is its seamless replacement by a new
/// one. The policy has no I/O and no clock.
class RenewalPolicy {
 public:
  /// The most urgent first.
  enum class Reason : std::uint8_t {
    silent_apps,
    too_large,
    files_removed,
    config_changed,
    central_asks,
    users_left,
    too_small
  };

  struct Facts {
    Sizes sizes;  // Of the running session.
    Room room;
    std::uint64_t users_with_buffers = 0;
    bool has_silent_apps = false;  // Only those that a new session may help.
    bool files_removed = false;
    bool config_changed = false;
    /// The central collector advises a renewal. It sees users whose apps were too brief for /proc.
    bool central_asks = false;
  };
  /// A renewal that is wanted, but may still have to wait.
  struct Wish {
    Reason reason;
    Nanos since = 0;  // From when a renewal has been wanted without a break, for any reason.
  };

  std::optional<Wish> wish(const Settings& settings, const Facts& facts, Nanos now);
  /// Call this for every new session, even one that the policy did not ask for.
  void on_renewal(Nanos now);

 private:
  std::optional<Reason> reason(const Settings& settings, const Facts& facts, Nanos now);
  bool have_users_left(const Facts& facts, Nanos now);

  std::optional<Wish> wish_;
  Nanos renewed_at_ = 0;
  Nanos silence_backoff_ = 0;  // Doubles with each renewal that leaves apps silent.
  Nanos too_small_since_ = never;
  Nanos some_left_since_ = never;
  Nanos many_left_since_ = never;
  Nanos next_tidying_ = 0;
  /// The number of users that had buffers but no visible app when the session began. Their apps are
  /// taken to be hidden in /proc, so these users do not count as having left.
  std::optional<std::uint64_t> hidden_users_ = 0;
};

/// In words that follow "a new session, since ".
std::string_view describe(RenewalPolicy::Reason reason);

}  // namespace clrtap::lttng
