#include "base/checkpoint.hpp"

#include <algorithm>
#include <map>

#include "base/archive.hpp"
#include "base/bytes.hpp"
#include "base/hash.hpp"

namespace clrtap::checkpoint {
namespace {

constexpr std::string_view magic = "CLRTAPCK";
constexpr std::string_view section_start{"CLRTAPCK\2\0\0\0", 12};
constexpr std::size_t checksum_at = section_start.size();
constexpr std::size_t size_at = checksum_at + sizeof(std::uint64_t);
constexpr std::size_t body_at = size_at + sizeof(std::uint32_t);

/// Format 1's sections, in file order. Each must still have a Section to read it, even if that
/// Section only drops the fields.
constexpr std::array format_1_sections{"health", "processes", "app_sums", "graphite_slots",
                                       "lttng",  "central",   "incidents"};

void check_boot(std::string_view stored, std::string_view boot_id) {
  if (stored != boot_id) {
    throw BadData{"it is from another boot"};
  }
}

/// The stored state of each of the file's sections, by name. Nullopt marks a damaged section.
using States = std::map<std::string_view, std::optional<std::string_view>>;

States find_sections(std::string_view file, std::string_view boot_id) {
  States states;
  for (std::size_t at = 0; (at = file.find(section_start)) < file.size();) {
    file.remove_prefix(at);
    const std::size_t size = file.size() < body_at ? 0 : load<std::uint32_t>(&file[size_at]);
    const std::string_view body = body_at + size > file.size() ? "" : file.substr(body_at, size);
    if (body.empty() || load<std::uint64_t>(&file[checksum_at]) != stable_hash(body)) {
      file.remove_prefix(section_start.size());
      continue;
    }
    std::string_view name;
    std::string_view boot;
    std::vector<std::string_view> all_names;
    std::string_view state;
    Archive{body}.fields(1, name, boot, all_names, state);
    check_boot(boot, boot_id);
    for (const std::string_view listed : all_names) {
      states.try_emplace(listed);
    }
    states[name] = state;
    file.remove_prefix(body_at + body.size());
  }
  return states;
}

void restore_format_1(std::string_view file, std::string_view boot_id, const Sections& sections) {
  if (file.size() < size_at || !file.starts_with(magic)) {
    throw BadData{"it is not a checkpoint"};
  }
  if (const auto format = load<std::uint32_t>(&file[magic.size()]); format > 2) {
    throw BadData{"it has format " + std::to_string(format) + ", which this release does not know"};
  }
  if (load<std::uint64_t>(&file[checksum_at]) != stable_hash(file.substr(size_at))) {
    throw BadData{"it is damaged"};
  }
  std::string_view boot;
  std::string_view states;
  Archive{file.substr(size_at), Archive::Encoding::untagged}.fields(1, boot, states);
  check_boot(boot, boot_id);
  Archive archive{states, Archive::Encoding::untagged};
  for (const char* name : format_1_sections) {
    const auto section = std::ranges::find(sections, name, &Section::name);
    if (section == sections.end()) {
      throw BadData{std::string{"nothing reads its section "} + name};
    }
    section->persist(archive);
  }
}

}  // namespace

std::string write(const Sections& sections, std::string_view boot_id) {
  std::vector<std::string_view> all_names;
  std::ranges::transform(sections, std::back_inserter(all_names), &Section::name);
  std::string file;
  for (const Section& section : sections) {
    const std::size_t start = file.size();
    file.append(section_start).resize(start + body_at);
    Archive{&file}.fields(1, std::string_view{section.name}, boot_id, all_names, section.persist);
    const std::string_view body = std::string_view{file}.substr(start + body_at);
    const std::uint64_t checksum = stable_hash(body);
    const auto size = static_cast<std::uint32_t>(body.size());
    std::memcpy(&file[start + checksum_at], &checksum, sizeof(checksum));
    std::memcpy(&file[start + size_at], &size, sizeof(size));
  }
  return file;
}

std::vector<std::string> restore(std::string_view file, std::string_view boot_id,
                                 const std::function<Sections()>& start_afresh) {
  States states = find_sections(file, boot_id);
  if (states.empty()) {
    restore_format_1(file, boot_id, start_afresh());
    return {};
  }
  std::vector<std::string> lost;
  const auto read = [&](const Section& section) {
    const auto state = states.find(section.name);
    if (state == states.end()) {
      return true;  // The section is newer than the file.
    }
    if (!state->second) {
      lost.push_back(section.name);
      if (section.on_lost) {
        section.on_lost();
      }
      return true;
    }
    try {
      Archive archive{*state->second};
      section.persist(archive);
      return true;
    } catch (const BadData&) {
      state->second.reset();
      return false;
    }
  };
  while (!std::ranges::all_of(start_afresh(), read)) {
    lost.clear();
  }
  return lost;
}

}  // namespace clrtap::checkpoint
