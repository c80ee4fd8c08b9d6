#include "base/checkpoint.hpp"

#include "export/graphite/graphite.hpp"
#include "metrics/app_sums.hpp"
#include "synthetic/live.hpp"

namespace {

using namespace clrtap;  // NOLINT(google-build-using-namespace)

struct State {
  synthetic::Live live;
  metrics::AppSums sums{process::ProcessTable::catalogue()};
  exporters::GraphiteSlots slots;
};

}  // namespace

/// No mutation gets past a checksum, so only an input that starts with `C` is read as a file. After
/// a `t` comes the tagged state inside one, and after any other byte the untagged state of
/// format 1. Whatever loads must be safe to export and to go on counting with.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input{data, size};
  auto state = std::make_unique<State>();
  try {
    if (input.starts_with('C') || input.empty()) {
      checkpoint::restore(input, "boot", [&]() -> checkpoint::Sections {
        state = std::make_unique<State>();
        return {checkpoint::section("live", state->live), checkpoint::section("sums", state->sums),
                checkpoint::section("slots", state->slots)};
      });
    } else {
      using enum Archive::Encoding;
      Archive{input.substr(1), input.starts_with('t') ? tagged : untagged}.fields(
          1, state->live, state->sums, state->slots);
    }
  } catch (const BadData&) {
    return 0;
  }
  auto& [live, sums, slots] = *state;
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
