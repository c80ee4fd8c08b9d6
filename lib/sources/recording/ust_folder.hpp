#pragma once

#include <filesystem>
#include <map>

#include "sources/recording/metadata_file.hpp"
#include "sources/recording/record_decoder.hpp"

namespace clrtap::recording {

/// A folder that LTTng-UST wrote: a whole trace, or one rotated chunk or snapshot of it.
class UstFolder {
 public:
  /// Leaves out the declarations that are damaged, and tells `sink` of them. Throws BadData if
  /// too little of the metadata is left.
  UstFolder(const std::filesystem::path& path, const MetadataFile& file, Sink& sink);

  [[nodiscard]] const ctf::Metadata& metadata() const { return metadata_; }
  /// A key shared by all folders of one trace.
  [[nodiscard]] std::string trace_identity() const;
  /// The stream files that are not empty. Index files are never read.
  [[nodiscard]] std::vector<std::filesystem::path> stream_files() const;
  RecordDecoder& decoder_for(std::uint64_t stream_class);

  /// Converts a time on the trace's clock. Throws BadData if it is before 1970 or after 2116.
  [[nodiscard]] Nanos unix_time(std::uint64_t cycles) const;
  /// Whether no event is later than its packet's end time. False for LTTng-UST before 2.11.
  [[nodiscard]] bool has_exact_packet_ends() const { return has_exact_packet_ends_; }

 private:
  void parse(const MetadataFile& file);

  std::filesystem::path path_;
  Sink& sink_;
  ctf::Metadata metadata_;
  std::map<std::uint64_t, RecordDecoder> decoders_;
  std::int64_t frequency_ = 0;
  std::int64_t offset_seconds_ = 0;
  std::int64_t offset_cycles_ = 0;
  bool has_exact_packet_ends_ = false;
};

}  // namespace clrtap::recording
