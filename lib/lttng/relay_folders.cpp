#include "lttng/relay_folders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/hash.hpp"

namespace clrtap::lttng {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_in(const fs::path& parent) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator entry{parent, error}, end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    if (fs::is_directory(entry->symlink_status(gone))) {
      folders.push_back(entry->path());
    }
  }
  return folders;
}

}  // namespace

std::string session_prefix(const fs::path& state_directory) {
  return fmt::format("{}{:08x}-", any_session_prefix,
                     stable_hash(state_directory.string()) & 0xffffffffU);
}

std::string local_session_prefix(const fs::path& state_directory) {
  return session_prefix(state_directory) + "local-";
}

void remove_session_folders(const fs::path& relay_directory, const std::string& prefix,
                            const std::vector<std::string>& keep, Nanos min_age) {
  for (const fs::path& host : folders_in(relay_directory)) {
    for (const fs::path& session : folders_in(host)) {
      const std::string name = session.filename();
      if (name.starts_with(prefix) && std::ranges::none_of(keep, [&](const std::string& kept) {
            return name.starts_with(kept);
          })) {
        std::error_code ignored;
        const auto age = fs::file_time_type::clock::now() - fs::last_write_time(session, ignored);
        if (min_age == 0 || (!ignored && age > as_duration(min_age))) {
          fs::remove_all(session, ignored);
        }
      }
    }
  }
}

}  // namespace clrtap::lttng
