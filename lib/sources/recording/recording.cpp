#include "sources/recording/recording.hpp"

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "sources/eventpipe/nettrace.hpp"
#include "sources/recording/lttng_folder.hpp"
#include "sources/recording/nettrace_file.hpp"
#include "sources/recording/zip.hpp"

namespace clrtap::recording {
namespace {

/// A file's format is told by its first bytes. Each format has one branch here.
void read_recorded_file(const std::filesystem::path& file, const ScratchFolder& scratch,
                        Replay& replay) {
  const auto start = read_file(file, 8);
  if (!start) {
    throw_errno("cannot read " + file.string());
  }
  if (start->starts_with("PK")) {
    scratch.create();
    const std::filesystem::path& folder = scratch.path();
    unpack_traces(file, folder, ZipLimits::for_file(file, folder), replay);
    read_lttng_folder(folder, replay);
  } else if (start->starts_with(eventpipe::nettrace_magic)) {
    read_nettrace(file, replay);
  } else {
    throw BadData{
        "it is neither a folder nor a zip nor a .nettrace; for an LTTng trace, give its folder"};
  }
}

}  // namespace

Outcome replay(const std::filesystem::path& path, Options options) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) {
    throw std::system_error{error, "cannot read " + path.string()};
  }
  const auto scratch = options.scratch;
  Replay replay{std::move(options)};
  try {
    if (is_directory(status)) {
      read_lttng_folder(path, replay);
    } else if (is_regular_file(status)) {
      read_recorded_file(path, *scratch, replay);
    } else {
      throw BadData{"it is neither a folder nor a regular file"};
    }
  } catch (const BadData& cause) {
    // Damage may be why nothing was found, so it comes first.
    const std::string& damage = replay.first_damage();
    throw BadData{(damage.empty() ? "" : damage + "; ") + path.string() + ": " + cause.what()};
  }
  return replay.finish();
}

}  // namespace clrtap::recording
