#pragma once

#include <functional>

#include "base/files.hpp"
#include "incidents/job.hpp"

namespace clrtap::incidents {

/// The directory of incidents, locked against other workers for as long as this object lives. It
/// only ever removes folders that clrtap wrote and that still have the name that clrtap gave them.
class IncidentStore {
 public:
  /// Creates the directory if need be, and waits for other workers. Throws std::runtime_error.
  IncidentStore(std::filesystem::path directory, std::size_t max_count, std::uint64_t max_size);

  /// Adds an incident and returns its folder. `fill` writes into a hidden folder, which is then
  /// renamed, so nobody sees half an incident. If `fill` throws, the folder is removed.
  std::filesystem::path add(const Trigger& trigger,
                            const std::function<void(const std::filesystem::path&)>& fill);
  /// Removes the oldest incidents until the rest fit the quota. The newest always stays.
  void enforce_quota() const { make_room(0, 0); }
  /// The 20 newest incidents, newest first, for the page.
  [[nodiscard]] std::vector<Incident> newest() const;

 private:
  [[nodiscard]] std::vector<Incident> newest_first() const;
  void make_room(std::size_t count, std::uint64_t size) const;

  std::filesystem::path directory_;
  std::size_t max_count_;
  std::uint64_t max_size_;
  FileDescriptor lock_;
};

}  // namespace clrtap::incidents
