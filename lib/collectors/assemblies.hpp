#pragma once

#include "collectors/collector.hpp"

namespace clrtap::collectors {

class AssemblyCollector final : public Collector {
 public:
  static constexpr Family family = Family::assemblies;
  using Collector::Collector;

  void on(const Origin& origin, const clr::AssemblyLoad& /*load*/) { loaded_.add(origin.time); }
  void start_at_zero() override { loaded_.start(); }

 private:
  static constexpr Metric loaded{.name = "dotnet_assemblies_loaded_total",
                                 .graphite = "assemblies_loaded",
                                 .help = "Assemblies loaded, dynamic ones too (AssemblyLoad)."};
  Counters loaded_{*this, loaded};
};

}  // namespace clrtap::collectors
