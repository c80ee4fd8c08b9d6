#include "sources/recording/growth_limit.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace clrtap::recording {

GrowthLimit::GrowthLimit() {
  ::getrlimit(RLIMIT_DATA, &original_);
  renew();
}

GrowthLimit::~GrowthLimit() { ::setrlimit(RLIMIT_DATA, &original_); }

void GrowthLimit::renew() const {
  constexpr rlim_t allowance = rlim_t{128} * 1024 * 1024;
  constexpr std::string_view label = "\nVmData:";
  const std::string status = read_file("/proc/self/status", 65536).value_or("");
  if (const std::size_t line = status.find(label); line != std::string::npos) {
    const rlim_t in_use = std::strtoull(&status[line + label.size()], nullptr, 10) * 1024;
    const rlimit limit{std::min(in_use + allowance, original_.rlim_cur), original_.rlim_max};
    ::setrlimit(RLIMIT_DATA, &limit);
  }
}

}  // namespace clrtap::recording
