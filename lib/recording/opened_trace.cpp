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

/// Returns the copy to read in the folder's place.
std::filesystem::path salvage_for(OpenedTrace& opened, const std::filesystem::path& folder,
                                  Replay& replay) {
  const std::filesystem::path& copy = opened.salvaged.emplace_back().path();
  for (const CutFile& file : salvage(folder, copy)) {
    replay.note_damage(fmt::format("{} is truncated or damaged; it was read up to that point",
                                   (folder / file.name).string()));
    replay.on_lost(Gap::bad_data, 0, 0);
    opened.cut_files.insert(file.name);
    opened.unbroken_since = file.is_empty ? never : opened.unbroken_since;
  }
  return copy;
}

/// Adds `folder` to the trace that it is a part of.
void add_part(const babeltrace::CtfPlugin& plugin, const std::filesystem::path& folder,
              std::map<std::string, OpenedTrace>& traces, Replay& replay) {
  OpenedTrace part;
  const auto readable = is_well_framed(folder) ? folder : salvage_for(part, folder, replay);
  OpenedTrace& whole = traces[plugin.trace_identity(readable)];
  whole.name = folder;
  whole.folders.push_back(readable);
  whole.salvaged.splice(whole.salvaged.end(), part.salvaged);
  whole.cut_files.merge(part.cut_files);
  whole.unbroken_since = std::max(whole.unbroken_since, part.unbroken_since);
}

void unless_unreadable(const std::string& name, Replay& replay, const std::function<void()>& open) {
  replay.show_status("Opening " + name);
  try {
    open();
  } catch (const BadData& error) {
    replay.note_damage(name + " cannot be read: " + error.what());
  } catch (const std::system_error& error) {
    replay.note_damage(error.what());
  }
}

}  // namespace

std::map<std::string, OpenedTrace> open_traces(const babeltrace::CtfPlugin& plugin,
                                               const std::filesystem::path& root, Replay& replay) {
  Folders folders;
  find_traces(root, folders, replay);
  if (folders.empty()) {
    throw BadData{"it holds no LTTng trace: no folder in it has a metadata file"};
  }
  std::ranges::sort(folders);
  std::map<std::string, OpenedTrace> traces;
  for (const std::filesystem::path& folder : folders) {
    unless_unreadable(folder, replay, [&] { add_part(plugin, folder, traces, replay); });
  }
  for (auto& entry : traces) {
    OpenedTrace& opened = entry.second;
    unless_unreadable(opened.name, replay, [&] { opened.trace.emplace(plugin, opened.folders); });
  }
  std::erase_if(traces, [](const auto& entry) { return !entry.second.trace; });
  return traces;
}

}  // namespace clrtap::recording
