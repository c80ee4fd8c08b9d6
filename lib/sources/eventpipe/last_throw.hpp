#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "clr/events.hpp"

namespace clrtap::eventpipe {

/// Gives a type to one thread's catches that have no throw event. From .NET 9, `throw;` has none.
class LastThrow {
 public:
  void on_throw(const clr::ExceptionThrown& thrown) {
    // After a throw inside a catch block, a rethrow may be of either exception.
    type_ = thrown.is_nested() ? clr::Text{} : thrown.type.substr(0, max_name_size);
    is_in_flight_ = true;
  }

  /// The type of the rethrow that this catch reveals, if it does. Empty if the type is not known.
  std::optional<clr::Text> on_catch() {
    return std::exchange(is_in_flight_, false) ? std::nullopt : std::optional<clr::Text>{type_};
  }

  /// A later throw may have been dropped.
  void forget_type() { type_.clear(); }

 private:
  std::string type_;
  bool is_in_flight_ = false;
};

}  // namespace clrtap::eventpipe
