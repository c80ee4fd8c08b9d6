#include "synthetic/live.hpp"

/// The first byte chooses the dialect.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clrtap;  // NOLINT(google-build-using-namespace)
  if (size == 0) {
    return 0;
  }
  const synthetic::Dialect dialect{.compact = (data[0] & 1) != 0, .aligned = (data[0] & 2) != 0};
  synthetic::Live live;
  lttng::TraceReader& trace = live.session->trace_at("ust/");
  trace.add_metadata(synthetic::metadata_stream(synthetic::metadata_text(dialect)));
  try {
    trace.add_packet(trace.stream_named("0"), {data + 1, size - 1}, live.session->context());
  } catch (const BadData&) {
    live.health.on_gap(Gap::bad_data);
  }
  live.session->finish();
  live.subjects();
  return 0;
}
