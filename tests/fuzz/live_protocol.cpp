#include "synthetic/live.hpp"

/// The input is all that a relay sends on one connection.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clrtap;  // NOLINT(google-build-using-namespace)
  synthetic::Live live;
  live.connect();
  lttng::Viewer& viewer = *live.viewer;
  try {
    for (std::string_view rest{data, size}; !rest.empty(); live.now += 10 * millisecond) {
      if (viewer.is_round_over()) {
        viewer.start_round();
      }
      viewer.take_output();
      if (viewer.needed() > rest.size()) {
        break;
      }
      rest.remove_prefix(viewer.consume(rest.substr(0, viewer.needed()), live.now));
    }
  } catch (const BadData&) {
    live.health.on_gap(Gap::bad_data);
  } catch (const lttng::RelayRefused&) {
    live.health.on_gap(Gap::relay_lost);
  } catch (const lttng::SessionEnded&) {
    live.health.on_gap(Gap::session_lost);
  }
  live.session->finish();
  live.subjects();
  return 0;
}
