#include "sources/recording/recording.hpp"

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "sources/eventpipe/nettrace.hpp"
#include "sources/recording/lttng_folder.hpp"
#include "sources/recording/nettrace_file.hpp"
#include "sources/recording/zip.hpp"

namespace clrtap::recording {
namespace {

/// Reads a zip or a .nettrace file, recognised by its first bytes. A new format needs a branch
/// here.
void read_recorded_file(const std::filesystem::path& file, const ScratchFolder& scratch,
                        Sink& sink) {
  const auto start = read_file(file, 8);
  if (!start) {
    throw_errno("cannot read " + file.string());
  }
  if (start->starts_with("PK")) {
    scratch.create();
    const std::filesystem::path& folder = scratch.path();
    unpack_traces(file, folder, ZipLimits::for_file(file, folder), sink);
    read_lttng_folder(folder, sink);
  } else if (start->starts_with(eventpipe::nettrace_magic)) {
    read_nettrace(file, sink);
  } else {
    throw BadData{
        "it is neither a folder nor a zip nor a .nettrace; for an LTTng trace, give its folder"};
  }
}

}  // namespace

void Sink::unless_unreadable(const std::string& name, const std::function<void()>& open) {
  show_status("Opening " + name);
  try {
    open();
  } catch (const BadData& error) {
    note_damage(name + " cannot be read: " + error.what());
  } catch (const std::system_error& error) {
    note_damage(error.what());
  }
}

void read(const std::filesystem::path& path, const ScratchFolder& scratch, Sink& sink) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) {
    throw std::system_error{error, "cannot read " + path.string()};
  }
  if (is_directory(status)) {
    read_lttng_folder(path, sink);
  } else if (is_regular_file(status)) {
    read_recorded_file(path, scratch, sink);
  } else {
    throw BadData{"it is neither a folder nor a regular file"};
  }
}

}  // namespace clrtap::recording
