#pragma once

#include "collectors/collector.hpp"
#include "collectors/pending.hpp"

namespace clrtap::collectors {

class JitCollector final : public Collector {
 public:
  static constexpr Family family = Family::jit;
  explicit JitCollector(const Settings& settings);

  void on(const Origin& origin, const clr::JitStart& start);
  void on(const Origin& origin, const clr::MethodLoad& load);
  void start_at_zero() override;
  void persist_state(Archive& archive) override { archive.fields(1, starts_); }

 private:
  Counters methods_;
  Counters by_tier_;
  Counters il_bytes_;
  Counters time_;
  Pending<Nanos> starts_;
};

}  // namespace clrtap::collectors
