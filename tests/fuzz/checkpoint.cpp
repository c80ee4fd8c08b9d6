#include "base/checkpoint.hpp"

#include "export/graphite/graphite.hpp"
#include "metrics/app_sums.hpp"
#include "synthetic/live.hpp"

/// The input is tried as a file and then, since no mutation gets past the hash, as the state inside
/// one. Whatever loads must be safe to export and to go on counting with.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clrtap;  // NOLINT(google-build-using-namespace)
  std::string state{data, size};
  synthetic::Live live;
  metrics::AppSums sums{process::ProcessTable::catalogue()};
  exporters::GraphiteSlots slots;
  try {
    if (state.starts_with("CLRTAPCK")) {
      state = checkpoint::open(state, "boot");
    }
    Archive{state}(live, sums, slots);
  } catch (const BadData&) {
    return 0;
  }
  live.session->finish();
  live.start(second, "App");
  live.send(2 * second, clr::AllocationTick{.bytes = 1, .type = "Type"});
  live.table.tend();
  metrics::Snapshot snapshot{.subjects = live.subjects()};
  exporters::graphite_text(snapshot, {.by_name = true}, slots, 0);
  snapshot.subjects = sums.sum(snapshot.subjects, 0);
  exporters::prometheus_text(snapshot);
  return 0;
}
