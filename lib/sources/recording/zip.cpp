#include "sources/recording/zip.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <clocale>
#include <fstream>
#include <map>

#include "base/bytes.hpp"
#include "base/files.hpp"

namespace clrtap::recording {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1024} * 1024;

/// Switches the thread to a UTF-8 locale for this object's lifetime. libarchive returns no name for
/// an entry that the thread's locale cannot represent.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(previous_);
    if (utf8_ != nullptr) {
      ::freelocale(utf8_);
    }
  }

 private:
  locale_t utf8_ = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = ::uselocale(utf8_);
};

class ZipReader {
 public:
  ZipReader(const std::filesystem::path& file, std::uint64_t max_entries, Sink& sink)
      : file_{file}, max_entries_{max_entries}, sink_{sink} {
    if (!open()) {
      throw BadData{"it cannot be read as a zip: " + error()};
    }
  }

  /// The path of the next regular file.
  std::optional<std::filesystem::path> next() {
    while (!broken_ || reopen()) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF || !succeeded(status >= ARCHIVE_WARN)) {
        break;
      }
      if (++entries_ > max_entries_) {
        throw BadData{fmt::format("the zip has more than {} entries", max_entries_)};
      }
      const char* name = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) == AE_IFREG && name != nullptr) {
        return name;
      }
    }
    return std::nullopt;
  }

  /// The next block of the current file. Empty at the file's end, or after an error.
  std::string_view read() {
    // archive_read_data() is not used, because it discards the bytes that came before an error.
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while (status == ARCHIVE_OK && size == 0) {
      status = archive_read_data_block(archive_.get(), &block, &size, &offset);
    }
    return status != ARCHIVE_EOF && succeeded(status == ARCHIVE_OK)
               ? std::string_view{static_cast<const char*>(block), size}
               : std::string_view{};
  }

 private:
  bool open() {
    archive_.reset(archive_read_new());
    archive_read_support_format_zip(archive_.get());
    return archive_read_open_filename(archive_.get(), file_.c_str(), mebibyte) == ARCHIVE_OK;
  }

  /// Reopens the zip and skips the entries already read, because libarchive cannot continue after
  /// an error in one entry. Skipping is slow, so after 100 reopenings the rest of the zip is left
  /// out.
  bool reopen() {
    constexpr unsigned max_reopenings = 100;
    broken_ = ++reopenings_ > max_reopenings || !open();
    for (std::uint64_t passed = 0; passed < entries_ && !broken_; ++passed) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      broken_ = status != ARCHIVE_OK && status != ARCHIVE_WARN;
    }
    return !broken_;
  }

  [[nodiscard]] std::string error() const {
    const char* text = archive_error_string(archive_.get());
    return text == nullptr ? "it ends early" : text;
  }

  bool succeeded(bool success) {
    if (!success) {
      broken_ = true;
      sink_.note_damage("the zip is truncated or damaged: " + error());
    }
    return success;
  }

  Utf8Locale locale_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{nullptr, archive_read_free};
  std::filesystem::path file_;
  std::uint64_t entries_ = 0;
  unsigned reopenings_ = 0;
  std::uint64_t max_entries_;
  bool broken_ = false;
  Sink& sink_;
};

}  // namespace

ZipLimits ZipLimits::for_file(const std::filesystem::path& zip,
                              const std::filesystem::path& folder) {
  const std::uint64_t plausible = std::max<std::uint64_t>(256 * mebibyte, 200 * file_size(zip));
  return {.bytes = std::min<std::uint64_t>(plausible, space(folder).available / 10 * 9)};
}

void unpack_traces(const std::filesystem::path& zip, const std::filesystem::path& folder,
                   const ZipLimits& limits, Sink& sink) {
  std::map<std::filesystem::path, std::filesystem::path> targets;
  for (ZipReader reader{zip, limits.entries, sink}; const auto name = reader.next();) {
    if (name->filename() == "metadata") {
      targets.try_emplace(name->parent_path(), folder / std::to_string(targets.size()));
    }
  }

  std::uint64_t written = 0;
  for (ZipReader reader{zip, limits.entries, sink}; const auto name = reader.next();) {
    const auto target = targets.find(name->parent_path());
    const std::string file_name = name->filename();
    if (target == targets.end() || file_name.empty() || file_name.starts_with('.')) {
      continue;
    }
    create_directory(target->second);
    std::ofstream file{target->second / file_name, std::ios::binary};
    for (std::string_view bytes = reader.read(); file && !bytes.empty(); bytes = reader.read()) {
      written += bytes.size();
      if (written > limits.bytes) {
        throw BadData{
            fmt::format("the zip expands to more than {} MiB, the limit for its size and "
                        "the free space in TMPDIR; unzip it and replay the folder",
                        limits.bytes / mebibyte)};
      }
      file << bytes;
      sink.show_status(fmt::format("Unpacked {} MiB", written / mebibyte));
    }
    if (!file.flush()) {
      throw_errno("cannot unpack into " + folder.string());
    }
  }
}

}  // namespace clrtap::recording
