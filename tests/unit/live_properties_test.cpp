#include "synthetic/live.hpp"
#include "unit/catch.hpp"

namespace clrtap::synthetic::properties {

/// The same records in one stream, read in one go.
std::vector<std::string> expected_series(const std::vector<Record>& records) {
  std::mt19937 random{0};
  Relay relay{.streams = deal(records, random, 1)};
  relay.all_arrive();
  Live live;
  live.read_all(relay);

  const auto count = [&](Record::Class id) {
    return std::ranges::count_if(records,
                                 [&](const Record& one) { return one.id == id && one.pid == 1; });
  };
  const auto subjects = live.subjects(never - 1);
  const auto first = std::ranges::find_if(
      subjects, [](const auto& subject) { return subject.instance_labels.at(0).second == "1"; });
  const auto pauses = testing::find_sample(*first, "gc.pause").value().buckets;
  REQUIRE(testing::find_sample(*first, "exceptions").value().value == count(Record::caught));
  REQUIRE(static_cast<std::ptrdiff_t>(pauses.at(0)) == count(Record::restart));
  return live.series();
}

TEST_CASE("any split, interleaving, dialect and restart point gives the same counters") {
  const unsigned seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  const auto records = random_records(random, 150);
  Relay relay{.dialect = {.compact = seed % 2 == 1, .aligned = seed % 4 >= 2},
              .streams = deal(records, random, 1 + (seed % 5))};

  auto live = std::make_unique<Live>();
  std::string checkpoint;
  for (int step = 0; step < 400; ++step) {
    Relay::Stream& stream = relay.streams.at(random() % relay.streams.size());
    stream.arrived = std::min(stream.arrived + (random() % 3 / 2), stream.packets.size());
    live->exchange(relay, 1 + (random() % (random() % 2 == 0 ? 7 : 9000)));
    if (random() % 20 == 0) {
      checkpoint = encode(*live);
    } else if (random() % 50 == 0) {
      live->connect();
    } else if (random() % 50 == 0 && !checkpoint.empty()) {
      live = std::make_unique<Live>();  // Killed, some time after the last checkpoint.
      decode(checkpoint, *live);
    }
  }
  relay.all_arrive();
  live->read_all(relay);
  CHECK(live->series() == expected_series(records));
  CHECK(live->health.gaps.empty());
}

TEST_CASE("a handover counts each event once, wherever the cut falls") {
  const unsigned seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  const auto records = random_records(random, 150);
  // Half of the cuts fall between the two sessions' stamps for one event.
  const Nanos cut = records.at(50 + (random() % 200)).time + (seed % 2 == 0 ? 1 : 500);
  std::vector<Record> copies;
  for (Record record : records) {
    record.time += 100;
    if (record.time + (50 * millisecond) > cut) {
      copies.push_back(record);
    }
  }

  Live live;
  Relay old_relay{.streams = deal(records, random, 3)};
  old_relay.all_arrive();
  live.session->begin_handover(cut);
  live.read_all(old_relay);
  REQUIRE(live.session->is_drained());
  live.session->finish();

  auto successor = live.new_session();
  successor->take_over_from(*live.session);
  live.viewer.reset();
  live.session = std::move(successor);
  Relay new_relay{.streams = deal(copies, random, 2)};
  new_relay.all_arrive();
  live.read_all(new_relay);

  // A pause across the cut is 100 ns longer, so only counts and amounts are compared.
  const auto without_times = [](std::vector<std::string> lines) {
    std::erase_if(lines, [](const std::string& line) {
      return line.find("seconds") != std::string::npos && line.find("_count") == std::string::npos;
    });
    return lines;
  };
  CHECK(without_times(live.series()) == without_times(expected_series(records)));
}

}  // namespace clrtap::synthetic::properties
