#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clrtap {

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_{descriptor} {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : descriptor_{std::exchange(other.descriptor_, -1)} {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return descriptor_; }
  /// Gives up ownership: the caller must close the descriptor.
  int release() { return std::exchange(descriptor_, -1); }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

/// Opens a handle (O_PATH) to whatever is at `path`, even a socket, for is_at() to compare. The
/// handle is empty if nothing is there.
FileDescriptor pin_file(const std::filesystem::path& path);

/// Whether `path` still leads to the open file: it has not been removed, moved or replaced.
bool is_at(const FileDescriptor& file, const std::filesystem::path& path);

/// A path that leads to the open file, whether or not the file still has a name.
std::filesystem::path path_of(const FileDescriptor& file);

/// Throws std::system_error for the current `errno`.
[[noreturn]] void throw_errno(const std::string& action);

/// The first `limit` bytes of a file, or nothing, with `errno` set, if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit);

/// Replaces a file atomically, with mode 0600. A reader sees either the old or the new content,
/// even if this process crashes.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Where a symbolic link points, or nothing if it cannot be read.
std::optional<std::string> read_link(const std::filesystem::path& path);

/// The value of an environment variable if it is an absolute path, and otherwise an empty path.
std::filesystem::path path_from_environment(const char* variable);

/// Raises this process's limit on open files to `wanted`, or to the hard limit if that is lower.
/// Child processes inherit the new limit.
void raise_file_limit(std::size_t wanted);

/// Up to `size` bytes of an open file, from `offset`. Empty if it cannot be read.
std::string read_at(int file, std::uint64_t offset, std::uint64_t size);

}  // namespace clrtap
