#pragma once

// The messages of the diagnostics socket: documentation/design-docs/ipc-protocol.md in
// dotnet/diagnostics. The protocol can also dump memory and load code. These three commands are
// all that clrtap can say.

#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clrtap::eventpipe::ipc {

/// The runtime has understood a command, and answered with an error.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Provider {
  std::string_view name;
  std::uint64_t keywords = 0;
  std::uint32_t level = 0;
  std::string_view arguments;
  /// The ids of the only events to write, from .NET 10. This is a set because a repeated id would
  /// silence them all.
  std::optional<std::set<std::uint32_t>> only;

  bool operator==(const Provider&) const = default;
};

struct ProcessInfo {
  std::string entry_assembly;  // Empty until the runtime has loaded it.
  std::string version;
};

enum class Format : std::uint8_t { netperf = 0, nettrace = 1 };

/// What the sessions in one runtime have in common.
struct SessionOptions {
  std::uint32_t buffer_mebibytes = 0;
  unsigned major_version = 0;
  Format format = Format::nettrace;

  bool operator==(const SessionOptions&) const = default;
};

std::string process_info_command();
/// The command that starts a session. It asks for no rundown, and for no stacks if the runtime's
/// version can leave them out.
std::string start_command(const std::vector<Provider>& providers, const SessionOptions& options);
std::string stop_command(std::uint64_t session);

/// The size in bytes of the greeting that a runtime sends when it connects to clrtap.
constexpr std::size_t greeting_size = 34;
constexpr std::size_t header_size = 20;

// These throw BadData.
void check_greeting(std::string_view greeting);
std::size_t payload_size(std::string_view header);
/// Also throws Refused.
void check_success(std::string_view header, std::string_view payload);
ProcessInfo parse_process_info(std::string_view payload);
std::uint64_t parse_session_id(std::string_view payload);

}  // namespace clrtap::eventpipe::ipc
