#include <boost/mp11/algorithm.hpp>

#include "clr/field_readers.hpp"
#include "export/graphite/graphite.hpp"
#include "export/prometheus/prometheus.hpp"
#include "unit/fixtures.hpp"

/// The input is events: a byte for the type and pointer size, two for the length, and the payload.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clrtap;  // NOLINT(google-build-using-namespace)
  constexpr std::size_t types = std::variant_size_v<clr::Payload>;
  testing::Table processes;
  std::string scratch;
  Nanos time = 0;
  for (std::string_view rest{data, size}; rest.size() >= 3;) {
    const auto choice = load<std::uint8_t>(rest.data());
    const std::string_view payload = rest.substr(3, load<std::uint16_t>(rest.data() + 1) % 512);
    rest.remove_prefix(3 + payload.size());
    boost::mp11::mp_with_index<types>(choice / 2 % types, [&](auto index) {
      std::variant_alternative_t<index, clr::Payload> event;
      clr::PackedReader reader{payload, choice % 2 == 0 ? 8U : 4U, scratch};
      event.fields(reader);
      if (reader.complete()) {
        processes.send(time += 300 * millisecond, event);
      }
    });
  }
  const metrics::Snapshot snapshot{.subjects = processes.subjects(time + minute)};
  exporters::GraphiteSlots slots;
  exporters::graphite_text(snapshot, {.by_name = true}, slots, 0);
  exporters::prometheus_text(snapshot);
  return 0;
}
