#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "sources/lttng/live/session_reader.hpp"
#include "sources/lttng/relay/viewer_wire.hpp"

namespace clrtap::lttng {

/// The relay has turned a request down. A new connection may fare better.
class RelayRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One connection's side of the live protocol, without sockets or clocks: bytes and the time go in,
/// and bytes come out. It attaches to a session at the oldest data, and then reads in rounds. A
/// round asks for new streams and for each stream's next packet, all at once, and goes on with the
/// streams that had one. No stream waits for another.
///
/// The methods throw BadData, RelayRefused or SessionEnded, after which the object cannot be used.
class Viewer {
 public:
  /// A packet is a sub-buffer. clrtap's own are 512 KiB at most.
  static constexpr std::size_t max_packet_size = std::size_t{16} * 1024 * 1024;
  static constexpr std::size_t max_metadata_size = std::size_t{128} * 1024 * 1024;  // In total.
  static constexpr std::size_t max_streams = 65536;

  struct Timing {
    Nanos live_timer = 0;
    Nanos stall_timeout = 0;
  };

  /// Starts the handshake, which leads into the first round.
  Viewer(SessionReader& session, Timing timing);

  /// The requests that are to be sent now.
  std::string take_output();
  /// Takes the complete replies at the start of `input`, and returns how many bytes they were.
  std::size_t consume(std::string_view input, Nanos now);
  /// How many bytes the next reply needs, as far as is known.
  [[nodiscard]] std::size_t needed() const { return needed_; }

  [[nodiscard]] bool is_round_over() const { return sent_.empty() && unsent_.empty(); }
  void start_round();
  /// How long to rest before the next round.
  [[nodiscard]] Nanos rest() const;

  [[nodiscard]] bool is_attached() const { return attached_; }
  /// Whether some stream has given neither data nor a sign of life for too long.
  [[nodiscard]] bool has_stalled_stream() const { return stalled_; }

 private:
  struct Stream {
    std::uint64_t id = 0;
    std::uint64_t trace_id = 0;
    TraceReader* trace = nullptr;
    std::size_t index = 0;
    Nanos last_progress = 0;
    std::uint32_t packets_left = 0;  // In this round.
    bool stalled = false;
    bool closed = false;
    bool held_back = false;
  };
  struct Request {
    wire::Command command;
    Stream* stream = nullptr;
    std::string bytes;
  };

  void send(wire::Command command, Stream* stream = nullptr, std::string_view body = {});
  void ask_for_index(Stream& stream);
  void ask_for_packet(Stream& stream, const wire::Index& index);
  /// Each returns the size of the reply, or zero if it is not all there yet.
  std::size_t on_reply(const Request& request, std::string_view input);
  std::size_t on_connected(std::string_view input);
  std::size_t on_sessions(std::string_view input);
  std::size_t on_stream_list(std::string_view input);
  std::size_t on_listed_stream(std::string_view input);
  std::size_t on_index(Stream& stream, std::string_view input);
  std::size_t on_metadata(Stream& stream, std::string_view input);
  std::size_t on_packet(Stream& stream, std::string_view input);
  void add_stream(const wire::Stream& announced);
  void note_progress(Stream& stream, bool advanced);
  void end_round();
  bool has(std::string_view input, std::size_t size);

  SessionReader& session_;
  Timing timing_;
  Nanos now_ = 0;
  std::deque<Request> unsent_;
  std::deque<Request> sent_;
  std::size_t needed_ = 0;
  std::optional<std::uint32_t> sessions_left_;  // Of the list that is being received.
  bool is_in_stream_list_ = false;

  std::optional<std::uint64_t> session_id_;
  bool attached_ = false;
  bool hung_up_ = false;
  bool stalled_ = false;
  std::deque<Stream> streams_;                               // Requests point into it.
  std::map<std::uint64_t, std::uint64_t> metadata_streams_;  // By trace.
  std::size_t metadata_size_ = 0;
  std::size_t bytes_this_round_ = 0;
  bool more_waiting_ = false;
};

}  // namespace clrtap::lttng
