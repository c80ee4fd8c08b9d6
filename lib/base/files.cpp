#include "base/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace clrtap {

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) {
    const int cause = errno;
    ::close(descriptor_);
    errno = cause;
  }
}

FileDescriptor pin_file(const std::filesystem::path& path) {
  return FileDescriptor{::open(path.c_str(), O_PATH | O_CLOEXEC)};
}

bool is_at(const FileDescriptor& file, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return ::fstat(file.get(), &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

std::filesystem::path path_of(const FileDescriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

void throw_errno(const std::string& action) {
  throw std::system_error{errno, std::generic_category(), action};
}

std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) {
    return std::nullopt;
  }
  std::string content;
  std::array<char, 16384> block;  // NOLINT(*-member-init): read() fills it
  while (content.size() < limit) {
    const auto size =
        ::read(file.get(), block.data(), std::min(block.size(), limit - content.size()));
    if (size < 0) {
      return std::nullopt;
    }
    if (size == 0) {
      break;
    }
    content.append(block.data(), static_cast<std::size_t>(size));
  }
  return content;
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::string draft = path.string() + ".new";
  const FileDescriptor file{
      ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600)};
  while (file && !content.empty()) {
    const auto size = ::write(file.get(), content.data(), content.size());
    if (size < 0) {
      break;
    }
    content.remove_prefix(static_cast<std::size_t>(size));
  }
  if (!file || !content.empty() || ::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    throw_errno("cannot write " + path.string());
  }
}

std::optional<std::string> read_link(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(path, error);
  return error ? std::nullopt : std::optional{target.string()};
}

std::filesystem::path path_from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

void raise_file_limit(std::size_t wanted) {
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = std::max<rlim_t>(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, wanted));
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
}

std::string read_at(int file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size, '\0');
  const auto got = ::pread(file, bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(got < 0 ? 0 : static_cast<std::size_t>(got));
  return bytes;
}

}  // namespace clrtap
