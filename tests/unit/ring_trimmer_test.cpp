#include "sources/lttng/control/ring_trimmer.hpp"

#include "base/files.hpp"
#include "sources/lttng/relay/viewer_wire.hpp"
#include "sources/recording/scratch_folder.hpp"
#include "unit/catch.hpp"

namespace clrtap::lttng::trimmer_test {

namespace fs = std::filesystem;

struct RelayFolder {
  RelayFolder() {
    create_directories(trace / "index");
    replace_file(trace / "metadata", "");
  }
  void write(const std::string& name, Nanos first_time) const {
    replace_file(trace / name, "packets");
    const wire::U64 time{first_time};
    replace_file(trace / "index" / (name + ".idx"),
                 std::string(40, 0).append(wire::bytes_of(time)));
  }
  /// The files that have been emptied.
  std::string trim(const SessionTimes& needed_since) {
    held = trim_rings(scratch.path(), needed_since);
    std::string emptied;
    for (const char* name : {"clr_0_0", "clr_0_1", "clr_0_2", "clr_1_0"}) {
      emptied += exists(trace / name) && is_empty(trace / name) ? name : "";
    }
    return emptied;
  }

  recording::ScratchFolder scratch;
  fs::path trace = scratch.path() / "host/clrtap-b-20270101/ust/uid/0/64-bit";
  std::uint64_t held = 0;
};

TEST_CASE("a file is emptied once the next began before what is needed, whatever the wall clock") {
  RelayFolder relay;
  relay.write("clr_0_1", 10);
  relay.write("clr_0_2", 20);
  relay.write("clr_0_0", 30);  // The ring has wrapped.
  relay.write("clr_1_0", 5);
  last_write_time(relay.trace / "clr_0_0",
                  fs::file_time_type::clock::now() - std::chrono::hours{1});
  CHECK(relay.trim({{"clrtap-b", 20}}).empty());
  CHECK(relay.trim({{"clrtap-b", 21}}) == "clr_0_1");
  CHECK(relay.trim({{"clrtap-b", 1000}}) == "clr_0_1clr_0_2");
  CHECK(relay.held == 2 * std::string_view{"packets"}.size());
}

TEST_CASE("each session is trimmed by its own time, and one that is not read is left whole") {
  RelayFolder relay;
  relay.write("clr_0_0", 10);
  relay.write("clr_0_1", 20);
  CHECK(relay.trim({{"clrtap-a", 1000}, {"clrtap-c", 1000}}).empty());
  CHECK(relay.trim({{"clrtap-a", 1000}, {"clrtap-b", 15}, {"clrtap-c", 1000}}).empty());
  CHECK(relay.trim({{"clrtap-a", 0}, {"clrtap-b", 25}, {"clrtap-c", 0}}) == "clr_0_0");
}

}  // namespace clrtap::lttng::trimmer_test
