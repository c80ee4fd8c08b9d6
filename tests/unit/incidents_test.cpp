#include <random>

#include "daemon_config/config.hpp"
#include "incidents/history.hpp"
#include "incidents/store.hpp"
#include "incidents/sustained_rules.hpp"
#include "incidents/timeline.hpp"
#include "process/process_table.hpp"
#include "sources/ctf/packet.hpp"
#include "sources/ctf/packet_cut.hpp"
#include "sources/recording/scratch_folder.hpp"
#include "synthetic/trace.hpp"
#include "unit/catch.hpp"

namespace clrtap::incidents::tests {

std::vector<Rule> rules_of(const std::string& section) {
  return config::parse("incidents: " + section, "f").incidents.rules;
}

TEST_CASE("incidents: each limit makes a rule, and those for some apps come first") {
  CHECK(config::load({}).incidents.rules.empty());
  const auto rules = rules_of(
      "{gc_pause_over: 500ms, rules: [{match: {app: A}, paused_share_over: 20%,"
      " allocation_rate_over: 1 GB/s, for: 5s, command: [a, b c]}]}");
  REQUIRE(rules.size() == 3);
  CHECK((rules[0].limit == 0.2 && rules[0].duration == 5 * second && rules[0].match.app));
  CHECK((rules[1].limit == 1e9 && rules[1].command == std::vector<std::string>{"a", "b c"}));
  CHECK((rules[2].limit == 0.5 && rules[2].command.empty() && !rules[2].match.app));

  CHECK_THROWS_WITH(rules_of("{gc_pause_ovr: 1s}"), containing("did you mean 'gc_pause_over'"));
  CHECK_THROWS_WITH(rules_of("{paused_share_over: 20}"), containing("such as 20%"));
  CHECK_THROWS_WITH(rules_of("{command: perf record}"), containing("no shell"));
  CHECK_THROWS_WITH(rules_of("{rules: [{for: 1s}]}"), containing("expected a limit"));
}

TEST_CASE("incidents: every limit must be passed in each sample for its duration") {
  const auto [key, name] = GENERATE(table<std::string, std::string>({
      {"paused_share_over: 20%", "dotnet_gc_pause_time_seconds_total"},
      {"allocation_rate_over: 1MB", "dotnet_gc_heap_total_allocated_bytes_total"},
      {"exception_rate_over: 5", "dotnet_exceptions_total"},
      {"contention_rate_over: 5/s", "dotnet_monitor_lock_contentions_total"},
      {"heap_size_over: 1GB", "dotnet_gc_last_collection_heap_size_bytes"},
  }));
  const auto rules = rules_of("{for: 4s, " + key + "}");
  const auto catalogue = process::ProcessTable::catalogue();
  const auto metric = std::ranges::find(catalogue, name, &metrics::Metric::name);
  REQUIRE(metric != catalogue.end());
  CHECK(SustainedRules::window_for(rules) == 2 * second);

  SustainedRules sustained;
  std::string verdicts;
  Nanos now = 0;
  for (const double times_limit : {2, 2, 1, 2, 2, 2, 2, 0}) {
    const double value = times_limit * rules[0].limit;
    const std::vector<metrics::Subject> processes{
        {.samples = {{.metric = *metric, .value = value, .per_second = value}}}};
    verdicts += sustained.sample(rules, processes, now += 2 * second).empty() ? '.' : '!';
  }
  CHECK(verdicts == ".....!!.");
}

TEST_CASE("incidents: cooldowns are by host and app, and series are bounded") {
  IncidentHistory history;
  history.start_cooldown("", "A", second, minute);
  CHECK(history.is_in_cooldown("", "A", minute, minute));
  CHECK(!history.is_in_cooldown("", "A", minute + second, minute));
  CHECK(!(history.is_in_cooldown("web", "A", minute, minute) ||
          history.is_in_cooldown("", "B", 0, minute)));

  for (int app = 0; app < 5000; ++app) {
    history.count({.app = std::to_string(app)}, second, minute);
  }
  std::vector<metrics::Sample> samples;
  history.add_samples(samples, {});
  REQUIRE(samples.size() == IncidentHistory::max_series + 2);
  CHECK(samples[IncidentHistory::max_series].value == 4500);
}

TEST_CASE("incidents: the store lists the 20 newest, newest first") {
  const recording::ScratchFolder folder;
  IncidentStore store{folder.path(), 50, 1U << 20U};
  for (Nanos step = 1; step <= 22; ++step) {
    store.add({.app = "App", .time = (step * 7 % 23) * second}, [](const auto& /*folder*/) {});
  }
  const std::vector<Incident> listed = store.newest();
  REQUIRE(listed.size() == 20);
  for (std::size_t index = 0; index < listed.size(); ++index) {
    CHECK(listed[index].unix_time == (22 - index) * second);
  }
}

TEST_CASE("incidents: a cut packet has just the events of the span, at their own times") {
  const synthetic::Dialect dialect{GENERATE(false, true), GENERATE(false, true)};
  ctf::Metadata metadata;
  metadata.append_text(synthetic::metadata_text(dialect));
  std::mt19937_64 random{7};
  synthetic::Packet whole{.begin = second, .end = second, .discarded = 9};
  for (int index = 0; index < 60; ++index) {
    whole.end += 1 + (random() % (Nanos{1} << (random() % 34)));
    whole.records.push_back({.id = static_cast<synthetic::Record::Class>(random() % 7),
                             .time = whole.end,
                             .text = std::string(random() % 9, 'x')});
  }
  for (int round = 0; round < 50; ++round) {
    const std::size_t first = random() % 60;
    const std::size_t last = first + (random() % (60 - first));
    const std::string bytes =
        ctf::cut_packet(metadata, synthetic::packet_bytes(whole, dialect),
                        whole.records[first].time, whole.records[last].time, 4);
    const ctf::Packet packet{metadata, bytes};
    std::vector<Nanos> times;
    packet.for_each_event([&](const auto&, Nanos time, const auto&) { times.push_back(time); });
    CHECK((packet.events_discarded == 5 && packet.padded_size == bytes.size()));
    REQUIRE((dialect.aligned ? times.size() > last - first : times.size() == last - first + 1));
    for (std::size_t back = 0; back < times.size(); ++back) {
      CHECK(times[times.size() - 1 - back] == whole.records.at(last - back).time);
    }
  }
}

TEST_CASE("incidents: names stay text in the timeline") {
  const std::string html = timeline_html({.app = "<b>"}, Excerpt{{}, Job{}}, {}, "</pre><i>");
  CHECK((html.find("<b>") == std::string::npos && html.find("<i>") == std::string::npos));
  CHECK_THAT(html, containing("&#60;b&#62;"));
}

}  // namespace clrtap::incidents::tests
