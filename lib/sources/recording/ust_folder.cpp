#include "sources/recording/ust_folder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clrtap::recording {
namespace {

std::int64_t signed_number(const ctf::Block& block, std::string_view name, std::int64_t otherwise) {
  const std::string text = block.text(name);
  return text.empty() ? otherwise : std::strtoll(text.c_str(), nullptr, 10);
}

}  // namespace

UstFolder::UstFolder(const std::filesystem::path& path, const MetadataFile& file, Sink& sink)
    : path_{path}, sink_{sink} {
  parse(file);
  const ctf::Block& clock = metadata_.clock();
  frequency_ = signed_number(clock, "freq", second);
  offset_seconds_ = signed_number(clock, "offset_s", 0);
  offset_cycles_ = signed_number(clock, "offset", 0);
  if (!metadata_.has_streams() || frequency_ <= 0) {
    throw BadData{"its metadata is truncated or damaged"};
  }
  const ctf::Block& environment = metadata_.environment();
  has_exact_packet_ends_ = std::pair{signed_number(environment, "tracer_major", 0),
                                     signed_number(environment, "tracer_minor", 0)} >=
                           std::pair<std::int64_t, std::int64_t>{2, 11};
}

void UstFolder::parse(const MetadataFile& file) {
  bool is_intact = file.is_whole;
  for (std::string_view rest = file.text; !rest.empty();) {
    const std::size_t end = rest.find(MetadataFile::block_end);
    const std::string_view piece =
        rest.substr(0, end == std::string_view::npos ? end : end + MetadataFile::block_end.size());
    rest.remove_prefix(piece.size());
    try {
      metadata_.append_statements(piece);
    } catch (const ctf::UnsupportedType&) {
      // The events of other programs may have such types, as those of LTTng's Java agent do.
      is_intact = is_intact && piece.find("DotNETRuntime") == std::string_view::npos;
    } catch (const BadData&) {
      is_intact = false;
    }
  }
  if (!is_intact) {
    sink_.note_damage(fmt::format("{} is truncated or damaged, and a part is left out",
                                  (path_ / "metadata").string()));
    sink_.on_lost(Gap::bad_data, 0, 0);
  }
}

std::string UstFolder::trace_identity() const {
  return metadata_.uuid().empty() ? path_.string() : metadata_.uuid();
}

std::vector<std::filesystem::path> UstFolder::stream_files() const {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator{path_}) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && name != "metadata" && !name.starts_with('.') &&
        entry.file_size() > 0) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

RecordDecoder& UstFolder::decoder_for(std::uint64_t stream_class) {
  return decoders_.try_emplace(stream_class, metadata_, metadata_.stream_class(stream_class), sink_)
      .first->second;
}

Nanos UstFolder::unix_time(std::uint64_t cycles) const {
  __extension__ using Wide = __int128;
  Wide time = Wide{cycles} + offset_cycles_;
  if (frequency_ != second) {
    time = time * second / frequency_;
  }
  time += Wide{offset_seconds_} * second;
  if (time < 0 || time >= end_of_time) {
    throw BadData{"a time is out of range"};
  }
  return static_cast<Nanos>(time);
}

}  // namespace clrtap::recording
