#include "incidents/store.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json.hpp>

#include "base/text.hpp"

namespace clrtap::incidents {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr const char* record_file = "incident.json";
/// Hidden folders for an incident that is being written or removed. Only the worker that holds the
/// lock uses them, so fixed names are enough.
constexpr const char* draft_folder = ".clrtap-draft";
constexpr const char* removal_folder = ".clrtap-removed";
constexpr std::size_t incidents_listed = 20;

std::string record_of(const Trigger& trigger, const std::string& name) {
  json::object record{{"clrtap_incident", name},
                      {"unix_nanoseconds", trigger.start() + trigger.unix_offset},
                      {"rule", name_of(trigger.measure)},
                      {"app", clean_name(trigger.app)},
                      {"pid", trigger.process.pid}};
  if (!trigger.host.empty()) {
    record["host"] = trigger.host;
  }
  if (trigger.measure != Measure::capture) {
    record["value"] = trigger.value;
    record["limit"] = trigger.limit;
  }
  return json::serialize(record) + "\n";
}

std::optional<Incident> read_record(const fs::directory_entry& folder) {
  try {
    struct stat status{};
    if (::lstat(folder.path().c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != ::geteuid() || !fs::is_regular_file(folder.path() / record_file)) {
      return std::nullopt;
    }
    const json::value record = json::parse(read_file(folder / fs::path{record_file}, 8192).value());
    const auto text = [&](const char* key) { return std::string{record.at(key).as_string()}; };
    if (text("clrtap_incident") != folder.path().filename()) {
      return std::nullopt;
    }
    return Incident{folder.path(), record.at("unix_nanoseconds").to_number<Nanos>(), text("app"),
                    record.at("pid").to_number<std::uint32_t>(), text("rule")};
  } catch (const std::exception&) {
    return std::nullopt;  // clrtap did not write this folder.
  }
}

std::uint64_t size_of(const fs::path& folder) {
  std::uint64_t size = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry{folder, error}; entry != end(entry);
       entry.increment(error)) {
    if (struct stat file{}; ::lstat(entry->path().c_str(), &file) == 0) {
      size += static_cast<std::uint64_t>(file.st_size);
    }
  }
  return size;
}

/// Runs before the rename, so that even a power cut leaves a whole incident or none.
void flush_to_disk(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (::fsync(FileDescriptor{::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC)}.get()) != 0) {
      throw_errno("cannot write " + entry.path().string());
    }
  }
}

}  // namespace

IncidentStore::IncidentStore(fs::path directory, std::size_t max_count, std::uint64_t max_size)
    : directory_{std::move(directory)}, max_count_{max_count}, max_size_{max_size} {
  const std::string failure = "cannot write to " + directory_.string() + " (incidents.directory)";
  if (std::error_code error; !fs::create_directories(directory_, error) && error) {
    throw std::system_error{error, failure};
  }
  lock_ = FileDescriptor{::open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  struct stat status{};
  if (!lock_ || ::fstat(lock_.get(), &status) != 0 || ::access(directory_.c_str(), W_OK) != 0) {
    throw_errno(failure);
  }
  // Another user could swap a draft for a link, and so choose where clrtap writes.
  if ((status.st_mode & S_IWOTH) != 0 && (status.st_mode & S_ISVTX) == 0) {
    throw std::runtime_error{failure + ": it must not be writable by all"};
  }
  if (::flock(lock_.get(), LOCK_EX) != 0) {
    throw_errno(failure);
  }
  fs::remove_all(directory_ / draft_folder);  // A killed worker may have left these.
  fs::remove_all(directory_ / removal_folder);
}

fs::path IncidentStore::add(const Trigger& trigger,
                            const std::function<void(const fs::path&)>& fill) {
  const auto time = static_cast<std::time_t>((trigger.start() + trigger.unix_offset) / second);
  const std::string stem =
      fmt::format("{:%Y%m%dT%H%M%SZ}-{:.80}-{}-{}", fmt::gmtime(time), path_safe(trigger.app),
                  trigger.process.pid, name_of(trigger.measure));
  std::string name = stem;
  for (int copy = 2; fs::exists(fs::symlink_status(directory_ / name)); ++copy) {
    name = fmt::format("{}-{}", stem, copy);
  }
  const fs::path draft = directory_ / draft_folder;
  if (::mkdir(draft.c_str(), 0700) != 0) {
    throw_errno("cannot create " + draft.string());
  }
  try {
    fill(draft);
    replace_file(draft / record_file, record_of(trigger, name));
    flush_to_disk(draft);
    make_room(1, size_of(draft));
    fs::rename(draft, directory_ / name);
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw;
  }
  return directory_ / name;
}

void IncidentStore::make_room(std::size_t count, std::uint64_t size) const {
  for (const Incident& incident : newest_first()) {
    size += size_of(incident.folder);
    ++count;
    if (count > 1 && (count > max_count_ || size > max_size_)) {
      fs::rename(incident.folder, directory_ / removal_folder);
      fs::remove_all(directory_ / removal_folder);
    }
  }
}

std::vector<Incident> IncidentStore::newest_first() const {
  std::vector<Incident> all;
  for (const auto& entry : fs::directory_iterator{directory_}) {
    if (auto incident = read_record(entry)) {
      all.push_back(std::move(*incident));
    }
  }
  std::ranges::sort(all, std::greater{}, &Incident::unix_time);
  return all;
}

std::vector<Incident> IncidentStore::newest() const {
  std::vector<Incident> all = newest_first();
  all.resize(std::min(all.size(), incidents_listed));
  return all;
}

}  // namespace clrtap::incidents
