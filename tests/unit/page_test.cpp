#include <boost/json.hpp>
#include <clocale>
#include <cmath>

#include "collectors/pipeline.hpp"
#include "process/process_table.hpp"
#include "unit/catch.hpp"
#include "views/documents.hpp"
#include "views/site.hpp"
#include "views/text_table.hpp"

namespace clrtap::views::test {

metrics::Subject throwing(std::uint64_t id, const std::string& app, std::optional<double> rate) {
  return {.id = id,
          .app_labels = {{"app", app}},
          .instance_labels = {{"pid", std::to_string(id)}},
          .samples = {{.metric = &collectors::exceptions, .per_second = rate}}};
}

std::vector<std::string> lines_for(const metrics::Snapshot& snapshot, Order order, Screen screen) {
  REQUIRE(std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr);
  auto lines = table_lines(Overview::parse(overview_json(snapshot, "ready", {})), order, screen);
  std::ignore = std::setlocale(LC_CTYPE, "C");
  return lines;
}

TEST_CASE("page: each figure is of a declared metric, and each column of a figure") {
  const auto exported = process::ProcessTable::catalogue();
  for (const Figure& figure : figures) {
    CHECK(std::ranges::count(exported, figure.metric) == 1);
  }
  for (const Column& column : columns) {
    CHECK(std::ranges::count(figures, column.key, &Figure::key) == 1);
  }
}

TEST_CASE("page: the history covers 15 minutes in a bounded number of points") {
  const std::uint64_t count = GENERATE(20, 250, 251, 2000);
  metrics::Snapshot snapshot;
  for (std::uint64_t id = 1; id <= count; ++id) {
    snapshot.subjects.push_back(throwing(id, "App", 1));
  }
  History history;
  for (Nanos now = second; now < 20 * minute; now += history.interval()) {
    history.add(now, snapshot);
  }
  const auto points = history.of(1);
  CHECK((points.back().second - points.front().second) * second >
        History::span - history.interval());
  CHECK(points.size() * count <= 46'000);

  snapshot.subjects.resize(1);
  history.add(20 * minute, snapshot);
  CHECK(history.of(2).empty());
  CHECK(history.interval() == 5 * second);
}

TEST_CASE("page: a history ends with its process, and marks only new gaps") {
  metrics::Snapshot snapshot{{throwing(1, "App", 1)},
                             {{.metric = &collectors::data_gaps, .value = 3}}};
  History history;
  history.add(5 * second, snapshot);
  snapshot.subjects[0].complete = true;
  snapshot.own[0].value = 4;
  history.add(10 * second, snapshot);
  history.add(15 * second, snapshot);
  CHECK(history.of(1).size() == 2);
  CHECK(history.gaps() == std::vector<std::uint32_t>{10});
  history.add(16 * minute, snapshot);
  CHECK(history.gaps().empty());
}

TEST_CASE("page: viewers share a snapshot, and see the incidents") {
  EventLoop loop;
  std::vector<incidents::Incident> stored{{"/a/\xff\n", 30 * second, "App", 7, "gc_pause"}};
  int snapshots = 0;
  Site site{loop,
            {.snapshot = [&](Nanos) { return ++snapshots, metrics::Snapshot{}; },
             .status = [] { return "ready"; },
             .incidents = [&] { return stored; }}};
  const Nanos start = monotonic_now();
  site.respond("/api/processes/1");
  const auto document = boost::json::parse(site.respond("/api/processes?x").value().body);
  CHECK((snapshots == 1 || monotonic_now() - start > second));
  const auto& listed = document.at("incidents").as_array();
  CHECK(listed.size() == 1);
  CHECK(listed.at(0).at("time") == 30);
  CHECK(listed.at(0).at("folder") == "/a/?");
  CHECK_FALSE(site.respond("/../page.js"));
}

TEST_CASE("top: the unobserved is a dash, and sorts after zero and before the exited") {
  metrics::Snapshot snapshot{{throwing(1, "Gone", 9), throwing(2, "Unseen", std::nullopt),
                              throwing(3, "Zero", 0), throwing(4, "Busy", 2.5)}};
  snapshot.subjects[0].exited = true;
  CHECK(lines_for(snapshot, Order::by_name("exceptions"), {.width = 24}) ==
        std::vector<std::string>{"APP           PID EXC/S", "Busy            4   2.5",
                                 "Zero            3   0.0", "Unseen          2     -",
                                 "Gone(exited)    1   9.0"});
}

TEST_CASE("top: wide names line up, long ones are cut, and none can steer the terminal") {
  const metrics::Snapshot snapshot{{throwing(1, "例例", 1), throwing(2, std::string(200, 'n'), 1),
                                    throwing(3, "a\033]0;b\a\xc2\x9b\n", 1)}};
  CHECK(lines_for(snapshot, Order::by_name("pid"), {.width = 24}) ==
        std::vector<std::string>{"APP                  PID", "例例                   1",
                                 "nnnnnnnnnnnnnnnnnn~    2", "a?]0;b???              3"});
}

TEST_CASE("top: another server's answer is refused") {
  CHECK_THROWS_AS(Overview::parse(GENERATE("", "<html>", "{}", R"({"pipeline": 1})")),
                  std::runtime_error);
}

}  // namespace clrtap::views::test
