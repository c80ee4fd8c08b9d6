#include <random>

#include "collectors/names.hpp"
#include "unit/catch.hpp"
#include "unit/fixtures.hpp"

namespace clrtap::testing::series {

struct Names : Table {
  std::map<std::string, double> highest;

  void allocate(const std::string& type, std::uint64_t bytes = 100'000) {
    send(second, clr::AllocationTick{.bytes = bytes, .type = type});
  }

  /// Also checks that no counter is lower than it ever was.
  std::map<std::string, double> by_type() {
    std::map<std::string, double> values;
    const auto all = subjects();
    for (const metrics::Sample& sample : all.at(0).samples) {
      if (sample.metric->is_by_name()) {
        const std::string& name = sample.labels.at(0);
        REQUIRE(values.emplace(name, sample.value).second);
        REQUIRE(sample.value >= std::exchange(highest[name], sample.value));
      }
    }
    return values;
  }
};

TEST_CASE_METHOD(Names, "a heavy hitter that appears late gets a series") {
  for (int index = 0; index < 20'000; ++index) {
    allocate("Rare" + std::to_string(index));
    if (index >= 10'000 && index % 10 == 0) {
      allocate("Heavy");
    }
  }
  allocate("OneHugeArray", 50'000'000);
  const auto values = by_type();
  CHECK(values.size() <= 101);
  CHECK(values.at("Heavy") > 0.9 * 1000 * 100'000);
  CHECK(values.at("OneHugeArray") == 50'000'000);
  double sum = 0;
  for (const auto& [name, amount] : values) {
    sum += amount;
  }
  CHECK(sum == value("gc.allocated_bytes", {"soh"}));
}

TEST_CASE_METHOD(Names, "names that push each other out stay bounded, show, and never fall") {
  settings.names_per_metric = 10;
  std::mt19937 random{1};
  for (int phase = 0; phase < 300; ++phase) {
    const std::string heavy = "Type" + std::to_string(random() % 40);
    for (int index = 0; index < 200; ++index) {
      allocate(index % 2 == 0 ? heavy : "Noise" + std::to_string(random()));
    }
    const auto values = by_type();
    REQUIRE(values.size() <= 11);
    REQUIRE(values.contains(heavy));
  }
}

TEST_CASE_METHOD(Names, "texts with one label share a series") {
  for (const char* type : {"A\xff", "A\xfe", "", "other"}) {
    allocate(type, 1);
  }
  CHECK(by_type() == std::map<std::string, double>{{"A", 2}, {"unknown", 1}, {"other", 1}});
}

TEST_CASE("a method's label is its type and name") {
  CHECK(collectors::method_label(
            "instance class [Core]Task`1<int32[]> [Shop Api] Shop.Cart+<Add>d__3"
            "::MoveNext(class [Core]String)") == "Shop.Cart+<Add>d__3::MoveNext");
  CHECK(collectors::method_label("odd") == "odd");
}

TEST_CASE_METHOD(Table, "a rate is by event time, whenever and in whatever order events come") {
  for (const Nanos stream : {0, 1}) {
    for (Nanos time = 100 * second; time < 200 * second; time += 100 * millisecond) {
      send(time + stream, clr::ExceptionCatch{});
    }
  }
  const auto rate_at = [&](Nanos now) {
    return find_sample(subjects(now).at(0), "exceptions").value().per_second.value();
  };
  CHECK(rate_at(200 * second) == 20);
  CHECK(rate_at(230 * second) == 10);
  CHECK(rate_at(260 * second) == 0);
  CHECK(value("exceptions") == 2000);
}

TEST_CASE_METHOD(Table, "a young process's rate covers its own life, and none covers a gap") {
  for (Nanos time = 100 * second; time < 110 * second; time += 100 * millisecond) {
    send(time, clr::ExceptionCatch{});
  }
  CHECK(find_sample(subjects(110 * second).at(0), "exceptions")->per_second == 10);
  table.host(0).observed_since = 120 * second;
  CHECK_FALSE(sample("exceptions").per_second);
}

TEST_CASE("quantiles are real spans, at most a sixteenth above the true ones") {
  std::mt19937_64 random{2};
  metrics::RollingQuantiles rolling;
  std::vector<Nanos> spans;
  for (int index = 0; index < 10'000; ++index) {
    spans.push_back(random() % (Nanos{1} << (10 + random() % 24)));
    rolling.add(random() % minute, spans.back(), minute);
  }
  std::ranges::sort(spans);
  const metrics::Quantiles found = rolling.over({0, minute}).value();
  for (const auto& [estimate, rank] : {std::pair{found.p50, 4999}, std::pair{found.p99, 9899}}) {
    CHECK(estimate >= in_seconds(spans.at(rank)));
    CHECK(estimate <= in_seconds(spans.at(rank)) * 17 / 16);
  }
  CHECK(found.max == in_seconds(spans.back()));
  CHECK_FALSE(rolling.over({minute, 2 * minute}));
}

}  // namespace clrtap::testing::series
