#pragma once

// The messages of version 2.4 of the relay's live protocol. Numbers are big-endian and unpadded.

#include <algorithm>
#include <array>
#include <boost/endian/arithmetic.hpp>
#include <cstdint>
#include <string>

#include "base/bytes.hpp"

namespace clrtap::lttng::wire {

using U32 = boost::endian::big_uint32_t;
using U64 = boost::endian::big_uint64_t;

constexpr std::uint32_t major_version = 2;
constexpr std::uint32_t minor_version = 4;

enum class Command : std::uint8_t {
  connect = 1,
  list_sessions = 2,
  attach_session = 3,
  get_next_index = 4,
  get_packet = 5,
  get_metadata = 6,
  get_new_streams = 7,
  create_session = 8,
};

/// Every reply's status is 1 for success. The others differ by command.
constexpr std::uint32_t ok = 1;
constexpr std::uint32_t attach_already = 2;
constexpr std::uint32_t index_retry = 2;
constexpr std::uint32_t index_hung_up = 3;
constexpr std::uint32_t index_inactive = 5;
constexpr std::uint32_t metadata_none_new = 2;
constexpr std::uint32_t streams_none_new = 2;
constexpr std::uint32_t streams_error = 3;

constexpr std::uint32_t flag_new_metadata = 1;

struct Header {
  U64 size;
  U32 command;
  U32 version;
};

/// Request and reply.
struct Connect {
  U64 viewer_id;
  U32 major;
  U32 minor;
  U32 connection_type;  // 1 for commands.
};

struct Session {
  U64 id;
  U32 live_timer;
  U32 viewers;
  U32 streams;
  std::array<char, 64> host;
  std::array<char, 255> name;
};

struct Attach {
  U64 session;
  U64 offset;
  U32 seek;  // 1 for the oldest data that the relay still has.
};

/// Answers an attach or a request for new streams. At least `count` Streams follow.
struct StreamList {
  U32 status;
  U32 count;
};

struct Stream {
  U64 id;
  U64 trace;
  U32 is_metadata;
  std::array<char, 4096> path;
  std::array<char, 255> name;
};

struct Index {
  U64 offset;
  U64 packet_bits;
  U64 content_bits;
  U64 begin_time;
  U64 end_time;
  U64 events_discarded;
  U64 stream_class;
  U32 status;
  U32 flags;
};

struct GetPacket {
  U64 stream;
  U64 offset;
  U32 size;
};

struct PacketHeader {
  U32 status;
  U32 size;
  U32 flags;
};

struct MetadataHeader {
  U64 size;
  U32 status;
};

static_assert(sizeof(Session) == 339 && sizeof(Stream) == 4371 && sizeof(Index) == 64);

template <class Message>
std::string_view bytes_of(const Message& message) {
  return {reinterpret_cast<const char*>(&message), sizeof(message)};
}

template <std::size_t Size>
std::string text_of(const std::array<char, Size>& field) {
  return {field.begin(), std::ranges::find(field, '\0')};
}

inline std::string request(Command command, std::string_view body = {}) {
  const Header header{body.size(), static_cast<std::uint32_t>(command), 0};
  return std::string{bytes_of(header)}.append(body);
}

/// The first request on any connection.
inline std::string hello() {
  return request(Command::connect, bytes_of(Connect{0, major_version, minor_version, 1}));
}

/// From LTTng 2.14 the relay counts a session's new streams, unlocks the session, and then also
/// sends the streams that have appeared meanwhile. So the count does not tell where the list ends.
/// This request goes after each one for streams, and its reply marks the end: it asks about session
/// 0, which no relay has.
inline std::string request_end_of_streams() {
  return request(Command::get_new_streams, bytes_of(U64{0}));
}

/// Whether these 8 bytes are that reply. As the id that starts a Stream, they would be 13 billion.
inline bool is_end_of_streams(const char* bytes) {
  const auto reply = load<StreamList>(bytes);
  return reply.status == streams_error && reply.count == 0;
}

/// Reads the start of a list of sessions. Throws BadData if it announces more than 100,000.
inline std::uint32_t session_count(const char* bytes) {
  const std::uint32_t count = load<U32>(bytes);
  if (count > 100'000) {
    throw BadData{"the relay lists too many sessions"};
  }
  return count;
}

}  // namespace clrtap::lttng::wire
