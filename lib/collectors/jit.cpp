#include "collectors/jit.hpp"

namespace clrtap::collectors {
namespace {

constexpr Metric compiled_methods{.name = "dotnet_jit_compiled_methods_total",
                                  .graphite = "jit.methods",
                                  .help = "Methods compiled, once for each tier (MethodLoad)."};

constexpr auto tiers = label_values("unknown", "minimal", "optimized", "quick", "tier1", "osr",
                                    "quick_instrumented", "tier1_instrumented");
constexpr std::array by_tier{Label{"tier", tiers}};
constexpr Metric compiled_methods_by_tier{.name = "dotnet_jit_compiled_methods_by_tier_total",
                                          .graphite = "jit.methods_by_tier",
                                          .help = "Methods compiled, by optimization tier.",
                                          .labels = by_tier};

constexpr Metric compiled_il{
    .name = "dotnet_jit_compiled_il_size_bytes_total",
    .graphite = "jit.il_bytes",
    .help = "Bytes of IL compiled, without the runtime's stubs (MethodJittingStarted)."};

constexpr Metric compilation_time{
    .name = "dotnet_jit_compilation_time_seconds_total",
    .graphite = "jit.seconds",
    .help = "Time spent compiling, over all threads (MethodJittingStarted to MethodLoad).",
    .unit = Unit::nanoseconds};

/// The key that pairs a compilation's start with its end. The thread alone is not enough: compiling
/// one method can run a constructor that compiles another on the same thread.
std::uint64_t compilation_key(const Origin& origin, std::uint64_t method) {
  return method ^ (std::uint64_t{origin.thread} << 42U);
}

}  // namespace

JitCollector::JitCollector(const Settings& settings)
    : Collector{settings},
      methods_{*this, compiled_methods},
      by_tier_{*this, compiled_methods_by_tier},
      il_bytes_{*this, compiled_il},
      time_{*this, compilation_time} {}

void JitCollector::on(const Origin& origin, const clr::JitStart& start) {
  il_bytes_.add(origin.time, start.il_size);
  starts_.put(compilation_key(origin, start.method), origin.time);
}

void JitCollector::on(const Origin& origin, const clr::MethodLoad& load) {
  constexpr std::uint32_t jitted = 8;
  if ((load.flags & jitted) == 0) {
    return;
  }
  methods_.add(origin.time);
  by_tier_.add(origin.time, 1, {(load.flags >> 7U) & 7U});
  const auto start = starts_.take(compilation_key(origin, load.method));
  if (start && origin.follows(*start)) {
    time_.add(origin.time, origin.time - *start);
  }
}

void JitCollector::start_at_zero() {
  methods_.start();
  il_bytes_.start();
  time_.start();
}

}  // namespace clrtap::collectors
