#include "sources/recording/nettrace_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/receive_buffer.hpp"
#include "clr/field_readers.hpp"
#include "inspect/naming.hpp"
#include "sources/eventpipe/cursor.hpp"
#include "sources/eventpipe/event_stream.hpp"

namespace clrtap::recording {
namespace {

using eventpipe::NettraceDecoder;

/// Passes the file to `consume`, which feeds `decoder`. Throws BadData if the file is truncated or
/// damaged.
void decode_file(const std::filesystem::path& path, const NettraceDecoder& decoder,
                 const std::function<std::size_t(std::string_view)>& consume) {
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  ReceiveBuffer input;
  while (!decoder.has_ended()) {
    const std::span<char> space = input.space_for(decoder.needed());
    const ssize_t size = file ? ::read(file.get(), space.data(), space.size()) : -1;
    if (size < 0) {
      throw_errno("cannot read " + path.string());
    }
    if (size == 0) {
      throw BadData{"it is truncated"};
    }
    input.commit(static_cast<std::size_t>(size));
    input.discard(consume(input.data()));
  }
}

/// Finds the app's name and runtime version. This takes a pass of its own, because the runtime
/// writes them at the end of the file.
struct Identity final : NettraceDecoder::Handler {
  std::optional<eventpipe::TraceHeader> header;
  std::string app;
  std::string version;

  void on_header(const eventpipe::TraceHeader& read) override { header = read; }
  void on_class(const eventpipe::EventClass& described) override {
    constexpr std::uint32_t runtime_information = 187;
    if (described.provider == "Microsoft-DotNETCore-EventPipe" && described.name == "ProcessInfo") {
      process_info_ = described.key;
    } else if (described.provider == "Microsoft-Windows-DotNETRuntimeRundown" &&
               described.id == runtime_information) {
      runtime_info_ = described.key;
    }
  }
  void on_record(const eventpipe::Record& record) override {
    if (record.class_key == process_info_) {
      app = inspect::app_of_command_line(eventpipe::Cursor{record.payload}.text());
    } else if (record.class_key == runtime_info_) {
      std::string scratch;
      clr::PackedReader reader{record.payload, header->pointer_size, scratch};
      clr::RuntimeStart runtime;
      runtime.fields(reader);
      version = inspect::runtime_version(runtime);
    }
  }
  void on_sequence_point(Nanos /*time*/) override {}
  void on_writer(std::uint64_t /*writer*/, std::uint32_t /*sequence*/) override {}

 private:
  std::optional<std::uint32_t> process_info_;
  std::optional<std::uint32_t> runtime_info_;
};

Identity identify(const std::filesystem::path& file, Sink& sink) {
  Identity identity;
  NettraceDecoder decoder{identity, eventpipe::EventStream::recording_limits.block_size};
  try {
    decode_file(file, decoder, [&](std::string_view bytes) {
      sink.show_status("Looking for the process's name");
      return decoder.consume(bytes);
    });
  } catch (const BadData&) {
    if (!identity.header) {
      throw;  // Damage after the header is reported by the second pass, which reads the events.
    }
  }
  return identity;
}

/// Forwards a stream's events to the sink, with their times converted to Unix time.
class UnixTimeSink final : public clr::EventSink, public Health {
 public:
  UnixTimeSink(Sink& sink, const eventpipe::TraceHeader& header) : sink_{sink}, header_{header} {}

  [[nodiscard]] Nanos in_unix_time(Nanos time) const {
    return std::min(header_.unix_start + elapsed(header_.start, time), end_of_time);
  }

  void on_event(const clr::Event& event) override {
    clr::Event dated = event;
    dated.origin.time = in_unix_time(event.origin.time);
    dated.origin.unbroken_since = in_unix_time(event.origin.unbroken_since);
    sink_.on_event(dated);
  }
  void on_progress(clr::HostId /*host*/, Nanos /*time*/) override {}

  void on_read(std::uint64_t events, std::uint64_t /*bytes*/) override { sink_.on_read(events); }
  void on_lost(std::uint64_t events, std::uint64_t /*packets*/) override { lost += events; }
  void on_gap(Gap /*reason*/) override {}
  void on_drop(Drop /*reason*/, std::uint64_t /*count*/) override { sink_.on_malformed_event(); }

  std::uint64_t lost = 0;

 private:
  Sink& sink_;
  eventpipe::TraceHeader header_;
};

}  // namespace

void read_nettrace(const std::filesystem::path& file, Sink& sink) {
  const Identity identity = identify(file, sink);
  UnixTimeSink output{sink, *identity.header};
  const clr::Origin origin{
      .process = {.pid = identity.header->pid, .host = sink.host_named("unknown")}};
  clr::Origin at_start = origin;
  at_start.time = output.in_unix_time(0);
  sink.introduce(at_start, identity.version, identity.app);

  eventpipe::EventStream stream{eventpipe::Role::recording, origin, output, output};
  try {
    decode_file(file, stream.decoder(),
                [&](std::string_view bytes) { return stream.consume(bytes, end_of_time); });
  } catch (const BadData& cause) {
    sink.note_damage(file.string() + ": " + cause.what() + "; it was read up to that point");
    sink.on_lost(Gap::bad_data, 0, 0);
  }
  stream.flush();
  if (output.lost != 0) {
    sink.on_lost(Gap::buffer_overflow, output.lost, 0);
  }
}

}  // namespace clrtap::recording
