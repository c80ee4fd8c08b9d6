#include "sources/ctf/packet.hpp"
#include "synthetic/relay.hpp"
#include "unit/catch.hpp"

namespace clrtap::synthetic::decoding {

std::size_t count_events(const ctf::Metadata& metadata, std::string_view bytes) {
  std::size_t events = 0;
  ctf::Packet{metadata, bytes}.for_each_event([&](const auto&...) { ++events; });
  return events;
}

TEST_CASE("each dialect gives back the records, with metadata that came a byte at a time") {
  const Dialect dialect{.compact = GENERATE(false, true), .aligned = GENERATE(false, true)};
  ctf::Metadata metadata;
  for (const char& byte : metadata_stream(metadata_text(dialect))) {
    metadata.append({&byte, 1});
  }
  CHECK(metadata.environment().number("tracer_buffering_id") == 7);

  std::mt19937 random{3};
  const Packet packet{.end = never, .records = random_records(random, 600)};
  auto expected = packet.records.begin();
  const std::string bytes = packet_bytes(packet, dialect);
  ctf::Packet{metadata, bytes}.for_each_event([&](const ctf::EventClass& event_class, Nanos time,
                                                  const ctf::Record& record) {
    REQUIRE(time == expected->time);
    REQUIRE(record.integer(event_class.layout.find("vpid")) == expected->pid);
    if (expected->id == Record::tick) {
      REQUIRE(record.bytes(event_class.layout.find("TypeName")) == expected->text);
      REQUIRE(record.integer(event_class.layout.find("AllocationAmount64")) == expected->number);
    }
    ++expected;
  });
  CHECK(expected == packet.records.end());
}

TEST_CASE("metadata grows, and two classes may share a name") {
  ctf::Metadata metadata;
  metadata.append_text(metadata_text());
  const auto& events = metadata.stream_class(0).events;
  metadata.append_text(R"(event { name = "DotNETRuntime:GCEnd_V1"; id = 40; stream_id = 0;
                                  fields := struct { uint64_t _New; uint32_t _Count; }; };)");
  CHECK(events.at(40)->name == events.at(Record::end)->name);
  CHECK(events.at(40)->layout.find("Count").offset == 16);
  CHECK(events.at(Record::end)->layout.find("Count").offset == 8);
}

TEST_CASE("metadata may be plain text, with line comments and an unnamed header, as in 2.16") {
  constexpr std::string_view text = R"(/* CTF 1.8 */
stream { id = 0; // a comment; with { and "
  event.header := struct {
    enum : integer { size = 16; align = 8; } { "extended" = 65535, "compact" = 0 ... 65534, } id;
    variant <id> { struct { integer { size = 32; align = 8; } timestamp; } compact; } v;
  };
};
event { name = "a://b"; id = 0; stream_id = 0; };
)";
  ctf::Metadata metadata;
  for (const char& byte : text) {
    metadata.append({&byte, 1});
  }
  CHECK_FALSE(metadata.stream_class(0).header.compact);
  CHECK(metadata.stream_class(0).events.at(0)->name == "a://b");
}

TEST_CASE("a packet that ends inside an event is refused") {
  ctf::Metadata metadata;
  metadata.append_text(metadata_text());
  const std::size_t header_size = packet_bytes({}).size();
  for (const auto id : {Record::start, Record::caught, Record::heap_stats}) {
    const std::string whole =
        packet_bytes({.records = {{.id = id, .time = minute, .text = "name"}}});
    CHECK(count_events(metadata, whole) == 1);
    for (std::uint64_t size = header_size + 1; size < whole.size(); ++size) {
      std::string cut = whole.substr(0, size);
      CHECK_THROWS_AS(count_events(metadata, cut), BadData);
      const std::uint64_t bits = size * 8;
      std::memcpy(&cut[40], &bits, sizeof(bits));  // Now the content size agrees with the cut.
      CHECK_THROWS_AS(count_events(metadata, cut), BadData);
    }
  }
}

TEST_CASE("broken metadata is refused with its cause") {
  const std::string event = "event { id = 50; stream_id = 0; fields := struct { ";
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"this is not TSDL;", "not TSDL"},
      {std::string(17, '{'), "nested"},
      {std::string(300'000, 'x'), "too long"},
      {event + "nothing_t _a; }; };", "lacks 'nothing_t'"},
      {event + "uint8_t _a[ _missing ]; }; };", "has no length"},
      {event + "uint64_t _a[ 99999999999 ]; }; };", "cannot read"},
      {event + "integer { size = 8; align = 24; } _a; }; };", "alignment"},
      {"event { id = 4000000000; stream_id = 0; };", "too many"},
      {"event { id = 1; stream_id = 0; };", "twice"},
  }));
  ctf::Metadata metadata;
  metadata.append_text(metadata_text());
  CHECK_THROWS_WITH(metadata.append_text(text), containing(cause));
}

}  // namespace clrtap::synthetic::decoding
