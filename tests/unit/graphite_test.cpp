#include "export/graphite/graphite.hpp"

#include "base/repeat_filter.hpp"
#include "export/graphite/graphite_queue.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::testing::graphite {

using exporters::GraphiteQueue;

TEST_CASE_METHOD(Table, "names from apps stay one node, and names that look alike stay apart") {
  start(second, "My App.é;x=1\n");
  send(second, clr::AllocationTick{.bytes = 1, .type = "List<A>"});
  send(second, clr::AllocationTick{.bytes = 2, .type = "List(A)"});
  origin.process.pid = 2;
  start(second, "My_App____x_1_");
  exporters::GraphiteSlots slots;
  const std::string text = exporters::graphite_text(
      {.subjects = subjects()}, {.prefix = "a.b", .host = "web.1", .by_name = true}, slots, 60);
  CHECK_THAT(text, containing("a.b.web_1.My_App____x_1_.0.exceptions.total 0 60\n"));
  CHECK_THAT(text, containing("a.b.web_1.My_App____x_1_.1.exceptions.total 0 60\n"));
  CHECK(Pattern{R"(([\w-]+(\.[\w-]+)+ [0-9.e-]+ 60\n)+)"}.matches_all_of(text));
  CHECK(Pattern{R"((?s)List_A_-\w{6}\.total 1 .*List_A_-\w{6}\.total 2 )"}.found_in(text));
}

TEST_CASE_METHOD(Table, "tagged series carry host, app, slot and labels, as text") {
  settings.rules.push_back({.match = {.app = Pattern{".*"}}, .labels = {{"team", "~a b"}}});
  start(second, "Shop.Api;x=1");
  exporters::GraphiteSlots slots;
  CHECK_THAT(exporters::graphite_text({.subjects = subjects()}, {.host = "web.1", .tags = true},
                                      slots, 60),
             containing("dotnet.gc.collections.total;host=web.1;app=Shop.Api_x_1;slot=0;team=_a_b;"
                        "gc_heap_generation=gen2 0 60\n"));
}

TEST_CASE("a slot passes on only after its last values have been written") {
  exporters::GraphiteSlots slots;
  std::vector<metrics::Subject> subjects{{.id = 1, .app = "A"}, {.id = 2, .app = "A"}};
  using Placed = std::map<std::uint64_t, std::uint32_t>;
  const auto flush = [&] {
    Placed placed;
    for (const auto& [subject, slot] : slots.assign(subjects)) {
      placed[subject->id] = slot;
    }
    return placed;
  };
  CHECK(flush() == Placed{{1, 0}, {2, 1}});
  subjects[0].exited = true;
  subjects.push_back({.id = 3, .app = "A"});
  subjects.push_back({.id = 4, .app = "B"});
  CHECK(flush() == Placed{{1, 0}, {2, 1}, {4, 0}});
  subjects[0].complete = true;
  CHECK(flush() == Placed{{1, 0}, {2, 1}, {4, 0}});
  CHECK(flush() == Placed{{2, 1}, {3, 0}, {4, 0}});
}

TEST_CASE("the queue repeats what was not confirmed, and drops the oldest when full") {
  RecordedHealth health;
  GraphiteQueue queue{health};
  const auto push = [&](const char* text) { queue.push(std::make_shared<std::string>(text), 12); };
  const auto write_all = [&] {
    std::string written;
    while (const auto batch = queue.next()) {
      written += *batch;
      queue.mark_written(batch);
    }
    return written;
  };
  push("a\n");
  CHECK(write_all() == "a\n");
  queue.confirm(queue.mark());
  push("b\nc\n");
  CHECK(write_all() == "b\nc\n");
  queue.rewind();
  push("d\ne\n");
  CHECK(write_all() == "b\nc\nd\ne\n");
  queue.rewind();
  push("f\ng\nh\n");
  CHECK(queue.unwritten_points() == 5);
  CHECK(write_all() == "d\ne\nf\ng\nh\n");
  CHECK(health.drops[Drop::graphite_queue_full] == 2);
}

TEST_CASE("a repeated log line comes once a minute, with the count") {
  RepeatFilter filter;
  CHECK(filter.pass("down", 0) == "down");
  CHECK_FALSE(filter.pass("down", second));
  CHECK_FALSE(filter.pass("down", 2 * second));
  CHECK(filter.pass("other", 2 * second) == "other");
  CHECK(filter.pass("down", minute) == "down (and 2 times before)");
  std::size_t passed = 0;
  for (int index = 0; index < 10'000; ++index) {
    passed += filter.pass(std::to_string(index), 3 * minute) ? 1 : 0;
  }
  CHECK(passed == RepeatFilter::max_lines);
}

}  // namespace clrtap::testing::graphite
