// Prints each record of a .nettrace file: time, thread, event number, version and payload.

#include <fmt/core.h>

#include <map>

#include "base/files.hpp"
#include "sources/eventpipe/nettrace.hpp"

namespace {

using namespace clrtap::eventpipe;  // NOLINT(google-build-using-namespace)

struct Lister final : NettraceDecoder::Handler {
  std::map<std::uint32_t, EventClass> classes;

  void on_header(const TraceHeader& /*header*/) override {}
  void on_class(const EventClass& described) override { classes[described.key] = described; }
  void on_record(const Record& record) override {
    const EventClass& described = classes.at(record.class_key);
    std::string payload;
    for (const char byte : record.payload) {
      payload += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    fmt::print("{} {} {} {} {}\n", record.time, record.thread, described.id, described.version,
               payload);
  }
  void on_sequence_point(clrtap::Nanos /*time*/) override {}
  void on_writer(std::uint64_t /*writer*/, std::uint32_t /*sequence*/) override {}
};

}  // namespace

int main(int argc, char** argv) {
  constexpr std::size_t largest = std::size_t{1} << 30U;
  if (argc != 2) {
    return 2;
  }
  Lister lister;
  NettraceDecoder decoder{lister, largest};
  decoder.consume(clrtap::read_file(argv[1], largest).value());
  return decoder.has_ended() ? 0 : 1;
}
