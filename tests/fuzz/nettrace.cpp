#include "base/bytes.hpp"
#include "export/prometheus/prometheus.hpp"
#include "sources/eventpipe/event_stream.hpp"
#include "unit/fixtures.hpp"

/// The input is a byte that chooses the role and the size of each read, and then what a peer sends.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clrtap;  // NOLINT(google-build-using-namespace)
  if (size == 0) {
    return 0;
  }
  const auto choice = load<std::uint8_t>(data);
  const std::string_view bytes{data + 1, size - 1};
  testing::Table processes;
  eventpipe::EventStream stream{static_cast<eventpipe::Role>(choice % 3), processes.origin,
                                processes.table, processes.health,
                                eventpipe::Backlog{std::size_t{1} << 20U, choice % 8U}};
  try {
    std::string input;
    const std::size_t step = 1 + (choice / 4 * std::size_t{50});
    for (std::size_t offset = 0; offset < bytes.size(); offset += step) {
      input += bytes.substr(offset, step);
      input.erase(0, stream.consume(input, minute));
    }
  } catch (const BadData&) {
    try {
      eventpipe::ipc::parse_process_info(bytes);
    } catch (const BadData&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  stream.flush();
  exporters::prometheus_text({.subjects = processes.subjects(2 * minute)});
  return 0;
}
