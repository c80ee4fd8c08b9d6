#pragma once

#include <sys/resource.h>

namespace clrtap::recording {

/// Makes allocation fail once the process has grown by 128 MiB since the last call of renew().
/// libbabeltrace2 allocates whatever a damaged length asks for, which can be gigabytes. The library
/// aborts when an allocation fails, so use it only in a child process that may crash.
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
