#include "recording/opened_trace.hpp"

#include <fmt/core.h>

#include "recording/salvage.hpp"
#include "support/bytes.hpp"

namespace clrtap::recording {
namespace {

using Folders = std::vector<std::filesystem::path>;

/// Links to folders are not followed, so there can be no loop.
void find_traces(const std::filesystem::path& folder, Folders& found, Replay& replay) {
  replay.show_status("Looking for traces");
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.path().filename() == "metadata" && entry.is_regular_file()) {
      found.push_back(folder);
    } else if (!entry.is_symlink() && entry.is_directory()) {
      try {
        find_traces(entry.path(), found, replay);
      } catch (const std::filesystem::filesystem_error& error) {
        replay.note_damage(entry.path().string() + " cannot be read: " + error.code().message());
      }
    }
  }
}

Folders salvage_all(const Folders& folders, OpenedTrace& opened, Replay& replay) {
  const std::filesystem::path scratch = opened.salvaged.emplace().path();
  Folders copies;
  for (const std::filesystem::path& folder : folders) {
    const auto& copy = copies.emplace_back(scratch / std::to_string(copies.size()));
    for (const CutFile& file : salvage(folder, copy)) {
      replay.note_damage(fmt::format("{} is truncated or damaged; it was read up to that point",
                                     (folder / file.name).string()));
      replay.on_lost(Gap::bad_data, 0, 0);
      opened.cut_files.insert(file.name);
      opened.unbroken_since = file.is_empty ? never : opened.unbroken_since;
    }
  }
  return copies;
}

void open_trace(const babeltrace::CtfPlugin& plugin, const Folders& folders, OpenedTrace& opened,
                Replay& replay) {
  opened.name = folders.front();
  replay.show_status("Opening " + opened.name);
  try {
    opened.trace.emplace(plugin, folders);
  } catch (const BadData& refusal) {
    try {
      opened.trace.emplace(plugin, salvage_all(folders, opened, replay));
    } catch (const BadData&) {
      replay.note_damage(opened.name + " cannot be read: " + refusal.what());
    }
  }
}

}  // namespace

std::list<OpenedTrace> open_traces(const babeltrace::CtfPlugin& plugin,
                                   const std::filesystem::path& root, Replay& replay) {
  Folders folders;
  find_traces(root, folders, replay);
  if (folders.empty()) {
    throw BadData{"it holds no LTTng trace: no folder in it has a metadata file"};
  }
  std::ranges::sort(folders);
  std::map<std::string, Folders> parts;
  for (const std::filesystem::path& folder : folders) {
    try {
      parts[plugin.trace_identity(folder)].push_back(folder);
    } catch (const BadData& error) {
      replay.note_damage((folder / "metadata").string() + " cannot be read: " + error.what());
    }
  }
  std::list<OpenedTrace> traces;
  for (const auto& [identity, of_one_trace] : parts) {
    open_trace(plugin, of_one_trace, traces.emplace_back(), replay);
  }
  traces.remove_if([](const OpenedTrace& opened) { return !opened.trace; });
  return traces;
}

}  // namespace clrtap::recording
