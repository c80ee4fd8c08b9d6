#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// A checkpoint file is "CLRTAPCK", the format's version as 4 bytes, the XXH3 hash of the rest as
/// 8, both little-endian, and then an Archive: the boot id, and the state.
namespace clrtap::checkpoint {

/// Raise it with any change to a `persist` method, and go on reading the older ones.
constexpr std::uint32_t version = 1;
/// A busy process takes about 10 kB.
constexpr std::size_t max_size = std::size_t{2048} * 1024 * 1024;

std::string seal(std::string state, std::string boot_id);

/// The state. Throws BadData if the file is damaged, from a later release, or from another boot,
/// whose pids and monotonic times mean nothing now.
std::string open(std::string_view file, std::string_view boot_id);

}  // namespace clrtap::checkpoint
