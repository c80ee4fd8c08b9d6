#include "lttng/ring_trimmer.hpp"

#include "lttng/viewer_wire.hpp"
#include "recording/scratch_folder.hpp"
#include "support/files.hpp"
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
  std::string trim(Nanos needed_since, Nanos now) {
    trimmer.trim(scratch.path(), "ours", needed_since, now);
    std::string emptied;
    for (const char* name : {"clr_0_0", "clr_0_1", "clr_0_2", "clr_1_0"}) {
      emptied += exists(trace / name) && is_empty(trace / name) ? name : "";
    }
    return emptied;
  }

  recording::ScratchFolder scratch;
  fs::path trace = scratch.path() / "host/ours-20270101/ust/uid/0/64-bit";
  RingTrimmer trimmer;
};

TEST_CASE("a file is emptied once it was finished before what is needed, whatever the wall clock") {
  RelayFolder relay;
  relay.write("clr_0_1", 10);
  relay.write("clr_0_0", 20);  // The ring has wrapped.
  relay.write("clr_1_0", 5);
  last_write_time(relay.trace / "clr_0_0",
                  fs::file_time_type::clock::now() - std::chrono::hours{1});
  CHECK(relay.trim(100, 100).empty());
  CHECK(relay.trim(100, 200).empty());
  CHECK(relay.trim(250, 300) == "clr_0_1");
  CHECK(relay.trim(1000, 1000) == "clr_0_1");
}

TEST_CASE("a file whose place the relay has used again waits anew") {
  RelayFolder relay;
  relay.write("clr_0_0", 10);
  relay.write("clr_0_1", 20);
  relay.trim(0, 100);
  relay.write("clr_0_0", 110);
  relay.write("clr_0_1", 120);
  CHECK(relay.trim(150, 200).empty());
  CHECK(relay.trim(250, 300) == "clr_0_0");
}

}  // namespace clrtap::lttng::trimmer_test
