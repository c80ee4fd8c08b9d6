#pragma once

#include <memory>

#include "base/archive.hpp"
#include "export/prometheus/prometheus.hpp"
#include "sources/lttng/live/viewer.hpp"
#include "synthetic/relay.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::synthetic {

/// The live path, from the relay's bytes to the metrics, without sockets.
struct Live : testing::Table {
  static constexpr Nanos stall_timeout = 2 * second;

  std::unique_ptr<lttng::SessionReader> session = new_session();
  std::optional<lttng::Viewer> viewer;
  std::string replies;   // Not yet received.
  std::string received;  // Not yet consumed.
  Nanos now = 0;

  std::unique_ptr<lttng::SessionReader> new_session() {
    return std::make_unique<lttng::SessionReader>(std::string{Relay::session_name}, 0,
                                                  lttng::ReadContext{table, health});
  }

  void connect() {
    viewer.emplace(*session, lttng::Viewer::Timing{250 * millisecond, stall_timeout});
    replies.clear();
    received.clear();
  }

  /// Sends what there is to send, and receives `size` bytes at most. True at the end of a round.
  bool exchange(Relay& relay, std::size_t size = std::string::npos) {
    if (!viewer) {
      connect();
    } else if (viewer->is_round_over()) {
      viewer->start_round();
    }
    replies += relay.answer(viewer->take_output());
    received += replies.substr(0, size);
    replies.erase(0, size);
    received.erase(0, viewer->consume(received, now));
    return viewer->is_round_over();
  }

  void read_all(Relay& relay) {
    for (int rounds = 0; rounds < 2 || viewer->rest() == 0;) {
      rounds += exchange(relay) ? 1 : 0;
    }
  }

  void persist(Archive& archive) { archive.fields(1, table, *session); }

  /// Every series, in an order that does not depend on which process or name was seen first.
  std::vector<std::string> series() {
    const std::string text = exporters::prometheus_text({.subjects = subjects(never - 1)});
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < text.size(); at += lines.back().size() + 1) {
      lines.push_back(text.substr(at, text.find('\n', at) - at));
    }
    std::ranges::sort(lines);
    return lines;
  }
};

}  // namespace clrtap::synthetic
