// Writes a valid input or two for each fuzz target, into FOLDER/TARGET/.

#include "base/checkpoint.hpp"
#include "base/files.hpp"
#include "export/graphite/graphite_slots.hpp"
#include "metrics/app_sums.hpp"
#include "synthetic/live.hpp"
#include "synthetic/nettrace.hpp"

int main(int argc, char** argv) {
  using namespace clrtap;             // NOLINT(google-build-using-namespace)
  using namespace clrtap::synthetic;  // NOLINT(google-build-using-namespace)
  if (argc != 2) {
    return 2;
  }
  int count = 0;
  const auto seed = [&](const char* target, const std::string& bytes) {
    const std::filesystem::path folder = std::filesystem::path{argv[1]} / target;
    std::filesystem::create_directories(folder);
    replace_file(folder / fmt::format("seed-{}", ++count), bytes);
  };

  std::mt19937 random{1};
  const auto records = random_records(random, 9);
  for (const char choice : {'\0', '\1', '\2', '\3'}) {
    const Dialect dialect{.compact = (choice & 1) != 0, .aligned = (choice & 2) != 0};
    seed("metadata", choice == 0 ? metadata_stream(metadata_text()) : metadata_text(dialect));
    seed("packet", choice + packet_bytes({.end = never, .records = records}, dialect));
  }
  for (std::size_t type = 0; type < std::variant_size_v<clr::Payload>; ++type) {
    Writer event;
    event.put(static_cast<std::uint8_t>(2 * type), std::uint16_t{490}, std::array<char, 490>{1});
    seed("packed_events", event.bytes);
  }

  for (const char role : {'\0', '\1', '\2', '\3'}) {
    const std::string poll = utf16("threadpool-queue-length") + utf16("") + packed(2.0);
    Nettrace trace{0, static_cast<Nettrace::Form>(role % 3)};
    trace
        .events({{Nettrace::thrown, 1, 1, 1, Nettrace::throw_of("E")},
                 {Nettrace::caught, 1, 2, 2, Nettrace::any_catch()},
                 {Nettrace::counter, 2, 1, 3, poll},
                 {Nettrace::gc_start, 1, 5, 4, packed(1, 0, 0, 0), true}})
        .sequence_point(5, 1, 9);
    seed("nettrace", role + trace.bytes + '\1');
  }

  Relay relay{.streams = deal(records, random, 2)};
  relay.streams[0].arrived = relay.streams[0].packets.size();  // The other holds events back.
  Relay twin = relay;
  Live live;
  live.read_all(relay);
  metrics::AppSums sums{process::ProcessTable::catalogue()};
  exporters::GraphiteSlots slots;
  sums.sum(live.subjects(), 0);
  slots.assign(live.subjects());
  std::string state;
  Archive{&state}.fields(1, live, sums, slots);
  seed("checkpoint", 't' + state);
  seed("checkpoint",
       checkpoint::write({checkpoint::section("live", live), checkpoint::section("sums", sums),
                          checkpoint::section("slots", slots)},
                         "boot"));

  Live listener;
  listener.connect();
  twin.all_arrive();
  std::string conversation;
  while (!listener.viewer->is_round_over()) {
    const std::string replies = twin.answer(listener.viewer->take_output());
    listener.viewer->consume(replies, 0);
    conversation += replies;
  }
  seed("live_protocol", conversation);
}
