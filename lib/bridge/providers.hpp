#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "bridge/old_abi.hpp"

namespace clrtap::bridge {

/// The runtime's descriptions of its events, kept until UST is loaded and can take them.
class Providers {
 public:
  /// Ignores a provider of an unknown version. Call it under the loader's lock.
  void add(const old::Provider& provider);
  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// Describes one more provider to UST, which may wait for the session daemon. False if none was
  /// left.
  bool register_next();

 private:
  std::array<const old::Provider*, 16> list_{};  // .NET 11 has 5.
  std::atomic<std::size_t> count_ = 0;
  std::size_t registered_ = 0;
};

}  // namespace clrtap::bridge
