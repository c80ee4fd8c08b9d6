#pragma once

#include <sys/resource.h>

namespace clrtap::recording {

/// Makes allocation fail once the process has grown by 128 MiB since the last call of renew().
/// libbabeltrace2 allocates whatever a damaged length asks for, which can be gigabytes. It aborts
/// when that fails, so a process that uses the library must be one that can be lost.
class GrowthLimit {
 public:
  GrowthLimit();
  GrowthLimit(const GrowthLimit&) = delete;
  GrowthLimit& operator=(const GrowthLimit&) = delete;
  ~GrowthLimit();

  void renew() const;

 private:
  rlimit original_{};
};

}  // namespace clrtap::recording
