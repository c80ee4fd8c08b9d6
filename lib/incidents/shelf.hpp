#pragma once

#include <functional>

#include "base/files.hpp"
#include "incidents/job.hpp"

namespace clrtap::incidents {

/// Sole use of the incidents' directory, for as long as this object lives. It removes nothing but
/// folders that clrtap wrote and that still have the name it gave them.
class Shelf {
 public:
  /// Creates the directory if need be, and waits for other workers. Throws std::runtime_error.
  Shelf(std::filesystem::path directory, std::size_t max_count, std::uint64_t max_size);

  /// Lets `fill` write into a hidden folder, which then gets its name in one step, or is removed.
  std::filesystem::path add(const Trigger& trigger,
                            const std::function<void(const std::filesystem::path&)>& fill);
  /// Removes the oldest incidents until the rest fit the quota. The newest always stays.
  void tidy() const { make_room(0, 0); }
  /// As many as the page lists.
  [[nodiscard]] std::vector<Kept> newest() const;

 private:
  [[nodiscard]] std::vector<Kept> newest_first() const;
  void make_room(std::size_t count, std::uint64_t size) const;

  std::filesystem::path directory_;
  std::size_t max_count_;
  std::uint64_t max_size_;
  FileDescriptor lock_;
};

}  // namespace clrtap::incidents
