#pragma once

#include "sources/ctf/packet.hpp"
#include "sources/recording/lane.hpp"
#include "sources/recording/packet_file.hpp"
#include "sources/recording/ust_folder.hpp"

namespace clrtap::recording {

struct StreamFile {
  const UstFolder* folder = nullptr;
  std::string path;
  /// `stream_class` and `decoder` are null if the file has no valid packet.
  const ctf::StreamClass* stream_class = nullptr;
  RecordDecoder* decoder = nullptr;
  std::uint64_t begin_time = 0;
};

/// A lane over a stream that LTTng-UST wrote. It uses lib/sources/ctf, which checks every length.
/// Damage loses the rest of one packet, and reading continues with the next.
class PacketLane final : public Lane {
 public:
  /// `files` are in order of time.
  PacketLane(std::shared_ptr<TraceState> trace, std::vector<StreamFile> files, Sink& sink)
      : Lane{std::move(trace), sink}, files_{std::move(files)} {}

  bool advance() override;

 private:
  /// The figures of a packet that the next one is compared with.
  struct PacketSummary {
    std::size_t file = 0;
    std::uint64_t sequence_number = 0;
    std::uint64_t events_discarded = 0;
    Nanos end = 0;
  };

  bool deliver_event(Nanos unbroken_since) override;
  /// Both return true if the lane has stopped at an event or gap, and throw BadData on damage.
  bool take_event(const ctf::Packet& packet);
  bool begin_packet();

  /// Reads the next packet into `bytes_`. False at the end of the last file.
  bool read_packet();
  /// Counts what the tracer lost before or during `packet`, and returns when the loss had ended.
  std::optional<Nanos> count_losses(const ctf::Packet& packet, Nanos begin, Nanos end);
  /// `complaint` follows the name of the file in a warning.
  void on_damage(const std::string& complaint);
  [[nodiscard]] const StreamFile& source() const { return files_[file_index_]; }

  std::vector<StreamFile> files_;
  std::size_t file_index_ = 0;
  std::optional<PacketFile> file_;
  std::string bytes_;
  std::optional<ctf::Packet> packet_;
  ctf::Packet::Cursor cursor_{};
  /// The latest event time that the current packet allows, on the trace's clock.
  std::uint64_t latest_event_time_ = 0;
  const ctf::EventClass* event_class_ = nullptr;
  ctf::Record record_;
  std::optional<PacketSummary> previous_;
  /// Two snapshots or incidents can overlap. Events up to this time have been delivered already.
  Nanos repeats_until_ = 0;
  /// True from when damage is found until the lane has stopped at the resulting gap.
  bool is_broken_ = false;
};

}  // namespace clrtap::recording
