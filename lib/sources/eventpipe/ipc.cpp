#include "sources/eventpipe/ipc.hpp"

#include <fmt/core.h>

#include "sources/eventpipe/cursor.hpp"

namespace clrtap::eventpipe::ipc {
namespace {

using namespace std::string_view_literals;

constexpr auto message_magic = "DOTNET_IPC_V1\0"sv;
constexpr auto greeting_magic = "ADVR_V1\0"sv;
constexpr auto success_code = "\xff\0"sv;

/// The high byte is the command set, and the low byte the command.
enum class Command : std::uint16_t {
  stop_tracing = 0x0201,
  collect_tracing_2 = 0x0203,  // Can leave out the rundown.
  collect_tracing_3 = 0x0204,  // From .NET 9. Can also leave out stacks.
  collect_tracing_5 = 0x0206,  // From .NET 10. Can also filter by event id.
  process_info_2 = 0x0404,
};

struct Message {
  std::string bytes;

  template <class Number>
  void put(Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  void put_count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }
  void put_ascii(std::string_view text) {
    put_count(text.size() + 1);
    for (const char character : text) {
      put(static_cast<char16_t>(character));
    }
    put(u'\0');
  }
};

std::string message(Command command, const Message& payload) {
  const auto code = static_cast<std::uint16_t>(command);
  Message header{std::string{message_magic}};
  header.put(static_cast<std::uint16_t>(header_size + payload.bytes.size()));
  header.put(static_cast<std::uint8_t>(code >> 8U));
  header.put(static_cast<std::uint8_t>(code));
  header.put(std::uint16_t{0});
  return header.bytes + payload.bytes;
}

}  // namespace

std::string process_info_command() { return message(Command::process_info_2, {}); }

std::string start_command(const std::vector<Provider>& providers, const SessionOptions& options) {
  constexpr std::uint32_t streaming = 0;
  const bool can_filter = options.major_version >= 10;
  const bool can_skip_stacks = options.major_version >= 9;
  Message payload;
  if (can_filter) {
    payload.put(streaming);
  }
  payload.put(options.buffer_mebibytes);
  payload.put(static_cast<std::uint32_t>(options.format));
  if (can_filter) {
    payload.put(std::uint64_t{0});  // The rundown's keywords
  } else {
    payload.put(false);  // Rundown
  }
  if (can_skip_stacks) {
    payload.put(false);
  }
  payload.put_count(providers.size());
  for (const Provider& provider : providers) {
    payload.put(provider.keywords);
    payload.put(provider.level);
    payload.put_ascii(provider.name);
    payload.put_ascii(provider.arguments);
    if (can_filter) {
      // Either a list of what to allow, or an empty list of what to forbid.
      const auto ids = provider.only.value_or(std::set<std::uint32_t>{});
      payload.put(provider.only.has_value());
      payload.put_count(ids.size());
      for (const std::uint32_t id : ids) {
        payload.put(id);
      }
    }
  }
  const Command older = can_skip_stacks ? Command::collect_tracing_3 : Command::collect_tracing_2;
  return message(can_filter ? Command::collect_tracing_5 : older, payload);
}

std::string stop_command(std::uint64_t session) {
  Message payload;
  payload.put(session);
  return message(Command::stop_tracing, payload);
}

void check_greeting(std::string_view greeting) {
  // The pid in the greeting is not trusted. The socket's credentials are used instead.
  if (!greeting.starts_with(greeting_magic)) {
    throw BadData{"it does not greet as a .NET runtime does"};
  }
}

std::size_t payload_size(std::string_view header) {
  Cursor fields{header};
  const bool has_magic = fields.take(message_magic.size()) == message_magic;
  const std::size_t size = fields.number<std::uint16_t>();
  if (!has_magic || size < header_size) {
    throw BadData{"its reply is not a diagnostics message"};
  }
  return size - header_size;
}

void check_success(std::string_view header, std::string_view payload) {
  Cursor fields{header};
  fields.take(message_magic.size() + 2);
  if (fields.take(2) != success_code) {
    throw Refused{fmt::format("the runtime refuses, with error {:#010x}",
                              Cursor{payload}.number<std::uint32_t>())};
  }
}

ProcessInfo parse_process_info(std::string_view payload) {
  Cursor fields{payload};
  fields.take(24);  // Pid, cookie
  for (int skipped = 0; skipped < 3; ++skipped) {
    fields.counted_text();  // Command line, operating system, architecture
  }
  ProcessInfo info{.entry_assembly = clean_name(fields.counted_text()),
                   .version = clean_name(fields.counted_text())};
  info.version.resize(std::min(info.version.size(), info.version.find('+')));  // Drops "+COMMIT".
  return info;
}

std::uint64_t parse_session_id(std::string_view payload) {
  return Cursor{payload}.number<std::uint64_t>();
}

}  // namespace clrtap::eventpipe::ipc
