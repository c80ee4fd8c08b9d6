#pragma once

#include <optional>
#include <string_view>

#include "sources/lttng/control/sizes.hpp"

namespace clrtap::lttng {

/// Decides when a session that works is worth replacing. It has no I/O and no clock.
class RenewalPolicy {
 public:
  /// The most urgent first.
  enum class Reason : std::uint8_t {
    silent_apps,
    too_large,
    files_removed,
    config_changed,
    users_left,
    too_small
  };

  struct Facts {
    Sizes sizes;  // Of the running session.
    Room room;
    std::uint64_t users_with_buffers = 0;
    bool has_silent_apps = false;  // Of a kind that a new session may cure.
    bool files_removed = false;
    bool config_changed = false;
    bool collector_asks = false;  // It sees the users whose apps were too brief for /proc.
  };
  struct Wish {
    Reason reason;
    Nanos since = 0;  // From when a renewal has been wanted without a break, for any reason.
  };

  std::optional<Wish> wish(const Settings& settings, const Facts& facts, Nanos now);
  /// For every new session, whatever its reason.
  void on_renewal(Nanos now);

 private:
  std::optional<Reason> reason(const Settings& settings, const Facts& facts, Nanos now);
  bool have_users_left(const Facts& facts, Nanos now);

  std::optional<Wish> wish_;
  Nanos renewed_at_ = 0;
  Nanos cure_delay_ = 0;  // It doubles with each new session that leaves apps silent.
  Nanos too_small_since_ = never;
  Nanos some_left_since_ = never;
  Nanos many_left_since_ = never;
  Nanos next_tidying_ = 0;
  /// Users that had buffers but no visible app as the session began. /proc hides their apps.
  std::optional<std::uint64_t> hidden_users_ = 0;
};

/// In words that follow "a new session, since ".
std::string_view describe(RenewalPolicy::Reason reason);

}  // namespace clrtap::lttng
