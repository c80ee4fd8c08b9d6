#include "sources/lttng/relay/relay_folders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.hpp"

namespace clrtap::lttng {
namespace {

namespace fs = std::filesystem;

/// The relay adds and removes entries meanwhile. Links are not followed.
std::vector<fs::path> entries_in(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry{folder, error}; entry != end(entry); entry.increment(error)) {
    if (entry->symlink_status(error).type() == type) {
      found.push_back(entry->path());
    }
  }
  return found;
}

void find_trace_folders(const fs::path& folder, std::vector<fs::path>& found, int depth) {
  if (std::error_code gone; fs::exists(folder / "metadata", gone)) {
    found.push_back(folder);
  } else if (depth > 0) {
    for (const fs::path& inner : entries_in(folder, fs::file_type::directory)) {
      find_trace_folders(inner, found, depth - 1);
    }
  }
}

}  // namespace

std::string session_prefix(const fs::path& state_directory) {
  return fmt::format("{}{:08x}-", any_session_prefix,
                     stable_hash(state_directory.string()) & 0xffffffffU);
}

std::string local_session_prefix(const fs::path& state_directory) {
  return session_prefix(state_directory) + "local-";
}

std::vector<fs::path> session_folders(const fs::path& relay_directory, std::string_view prefix) {
  std::vector<fs::path> found;
  for (const fs::path& host : entries_in(relay_directory, fs::file_type::directory)) {
    for (const fs::path& session : entries_in(host, fs::file_type::directory)) {
      if (session.filename().native().starts_with(prefix)) {
        found.push_back(session);
      }
    }
  }
  return found;
}

std::vector<fs::path> trace_folders(const fs::path& session) {
  constexpr int deepest = 6;
  std::vector<fs::path> found;
  find_trace_folders(session, found, deepest);
  return found;
}

std::vector<fs::path> stream_files(const fs::path& trace) {
  std::vector<fs::path> files = entries_in(trace, fs::file_type::regular);
  std::erase(files, trace / "metadata");
  return files;
}

std::uint64_t bytes_in_rings(const fs::path& session) {
  std::uint64_t bytes = 0;
  for (const fs::path& trace : trace_folders(session)) {
    for (const fs::path& file : stream_files(trace)) {
      std::error_code gone;
      const std::uint64_t size = fs::file_size(file, gone);
      bytes += gone ? 0 : size;
    }
  }
  return bytes;
}

std::string stream_of(const fs::path& file) {
  const std::string name = file.filename();
  const bool has_place = std::ranges::count(name, '_') > 1;
  return has_place ? name.substr(0, name.rfind('_')) : name;
}

void remove_session_folders(const fs::path& relay_directory, const std::string& prefix,
                            const std::vector<std::string>& keep, Nanos min_age) {
  for (const fs::path& session : session_folders(relay_directory, prefix)) {
    const std::string name = session.filename();
    if (std::ranges::none_of(keep,
                             [&](const std::string& kept) { return name.starts_with(kept); })) {
      std::error_code ignored;
      const auto age = fs::file_time_type::clock::now() - fs::last_write_time(session, ignored);
      if (min_age == 0 || (!ignored && age > as_duration(min_age))) {
        fs::remove_all(session, ignored);
      }
    }
  }
}

}  // namespace clrtap::lttng
