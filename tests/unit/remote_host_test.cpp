#include "sources/central/remote_host.hpp"

#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::central::remote_host_test {

using State = lttng::WatchStatus::State;
using Names = std::vector<std::string>;

/// A host whose relay is played by the test.
struct Sender {
  struct Watch : lttng::SessionWatch {
    Watch(EventLoop& loop, const lttng::WatchStatus& played)
        : SessionWatch{loop, {}}, now{played} {}
    [[nodiscard]] lttng::WatchStatus status() const override { return now; }
    const lttng::WatchStatus& now;
  };

  /// Lists the sessions, each newer than the one before, and returns those that are given up.
  Names list(const Names& names) {
    std::vector<ListedSession> sessions;
    for (const std::string& name : names) {
      sessions.push_back({.id = static_cast<std::uint64_t>(name.back()), .name = name});
    }
    return host.follow(sessions);
  }

  EventLoop loop;
  lttng::Settings settings;
  testing::NoSink sink;
  testing::RecordedHealth health;
  Nanos now = 100 * second;
  lttng::WatchStatus status{.state = State::reading, .is_caught_up = true};
  lttng::SessionReader* session = nullptr;
  RemoteHost host{{loop, settings, sink, health, [this] { return now; },
                   [this](auto&, const auto&, auto& reader) {
                     session = &reader;
                     return std::make_unique<Watch>(loop, status);
                   }},
                  "web-1",
                  1};
};

TEST_CASE("a host's newer session takes over once the older has been read to the cut") {
  Sender sender;
  sender.list({"s1"});
  CHECK(sender.list({"s1", "s2"}).empty());
  CHECK(sender.host.verdict_on("s1") == "reading");
  CHECK(sender.host.verdict_on("s2") == "waiting");
  sender.session->release(0);
  CHECK(sender.list({"s1", "s2"}) == Names{"s1"});
  CHECK(sender.host.verdict_on("s1") == "superseded");
  CHECK(sender.host.verdict_on("s2") == "reading");
  CHECK(sender.health.gaps.empty());
}

TEST_CASE("an older session that the collector cannot catch up with is given up after 30 s") {
  Sender sender;
  sender.status.is_caught_up = false;
  sender.list({"s1"});
  sender.list({"s1", "s2"});
  sender.now += 30 * second;
  CHECK(sender.list({"s1", "s2"}).empty());
  sender.now += 1;
  CHECK(sender.list({"s1", "s2"}) == Names{"s1"});
}

TEST_CASE("a stalled session is reported to its host, and counts as a gap when it is replaced") {
  Sender sender;
  sender.list({"s1"});
  sender.status.state = State::stalled;
  CHECK(sender.host.verdict_on("s1") == "stalled");
  CHECK_FALSE(sender.host.is_up());
  sender.list({"s1", "s2"});
  sender.session->release(0);
  sender.list({"s1", "s2"});
  CHECK(sender.health.gaps == testing::Gaps{{Gap::stalled_buffer, 1}});
}

TEST_CASE("a host whose session has ended is without one from then on") {
  Sender sender;
  sender.list({"s1"});
  sender.status.state = State::ended;
  sender.list({});
  sender.now += minute;
  CHECK(sender.host.time_without_session() == minute);
}

TEST_CASE("an app's loss on a sender is one gap, unless it came before the session's first word") {
  Sender sender;
  sender.list({"s1"});
  const auto& hear = sender.session->context().on_heartbeat;
  hear({.time = 50, .missed_since = 10});
  CHECK(sender.health.gaps.empty());
  hear({.time = 70, .missed_since = 60});
  hear({.time = 71, .missed_since = 61});
  CHECK(sender.health.gaps == testing::Gaps{{Gap::silent_process, 1}});
}

}  // namespace clrtap::central::remote_host_test
