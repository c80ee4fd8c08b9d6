#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "clr/events.hpp"

namespace clrtap::eventpipe {

/// Remembers one thread's last exception type, for catches that have no throw event. From .NET 9, a
/// rethrow (`throw;`) has no such event.
class LastThrow {
 public:
  void on_throw(const clr::ExceptionThrown& thrown) {
    // After a throw inside a catch block, a rethrow may be of either exception.
    type_ = thrown.is_nested() ? clr::Text{} : thrown.type.substr(0, max_name_size);
    is_in_flight_ = true;
  }

  /// If this catch had no throw event, returns the rethrown type, which is empty if unknown.
  /// Otherwise returns nullopt.
  std::optional<clr::Text> on_catch() {
    return std::exchange(is_in_flight_, false) ? std::nullopt : std::optional<clr::Text>{type_};
  }

  /// Call this after events were lost, because a later throw may be among them.
  void forget_type() { type_.clear(); }

 private:
  std::string type_;
  bool is_in_flight_ = false;
};

}  // namespace clrtap::eventpipe
