#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clrtap {
class Archive;
}

/// A checkpoint of format 2 is a run of sections. Each is complete in itself:
///
///     "CLRTAPCK"   8 bytes
///     format       4 bytes, little-endian like the next two
///     checksum     8 bytes, the XXH3 hash of the body
///     size         4 bytes, of the body
///     body         a protobuf message; see Archive
///                    1: the section's name
///                    2: the kernel's boot id
///                    3: the names of all the file's sections, to tell a lost one from a new one
///                    4: the state, as the section's `persist` lists it
///
/// A reader searches for a section's first 12 bytes, so damage to one section does not hide the
/// next. New fields and sections need no new format: a reader skips those that it does not know.
///
/// Format 1, of release 0.1.0, has one header without a size. Then come, untagged, the boot id and
/// one string with the states of the sections in `format_1_sections`.
namespace clrtap::checkpoint {

/// The size limit for reading a checkpoint, 2 GiB. A busy process takes about 10 kB.
constexpr std::size_t max_size = std::size_t{2048} * 1024 * 1024;

/// One module's part of the checkpoint. Any section can be lost while the others are restored, so
/// `persist` must not count on what another section holds.
struct Section {
  std::string name;
  std::function<void(Archive&)> persist;
  /// Optional. Called instead of `persist` if the section was stored but cannot be read.
  std::function<void()> on_lost = nullptr;
};
using Sections = std::vector<Section>;

/// The section of an `owner` that has a `persist` method.
Section section(std::string name, auto& owner) {
  return {std::move(name), [&owner](Archive& archive) { owner.persist(archive); }};
}

std::string write(const Sections& sections, std::string_view boot_id);

/// Reads `file` into the sections that `start_afresh` returns, in their order, and returns the
/// names of those that were lost. If a section fails halfway, `start_afresh` is called again, to
/// discard all that has been read.
///
/// Throws BadData if nothing can be used: the whole file is damaged, or has an unknown format, or
/// is from another boot, whose pids and monotonic times mean nothing now.
std::vector<std::string> restore(std::string_view file, std::string_view boot_id,
                                 const std::function<Sections()>& start_afresh);

}  // namespace clrtap::checkpoint
