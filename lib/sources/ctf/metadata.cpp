#include "sources/ctf/metadata.hpp"

#include <bit>

namespace clrtap::ctf {

static_assert(std::endian::native == std::endian::little);

void Metadata::append(std::string_view bytes) {
  // CTF 1.8, section 7.1: magic, UUID, checksum, content and packet size in bits, five more bytes.
  constexpr std::size_t header_size = 37;
  constexpr std::uint32_t magic = 0x75D11D57;
  if (size_ == 0) {
    // That section also allows plain text, which opens with "/* CTF 1.8". LTTng 2.16 sends it.
    is_plain_text_ = bytes.starts_with('/');
  }
  size_ += bytes.size();
  if (size_ > max_size) {
    throw BadData{"the trace's metadata is larger than 32 MiB"};
  }
  if (is_plain_text_) {
    append_text(bytes);
    return;
  }
  unparsed_ += bytes;
  std::string_view rest = unparsed_;
  while (rest.size() >= header_size) {
    const std::size_t content_size = load<std::uint32_t>(rest.data() + 24) / 8;
    const std::size_t packet_size = load<std::uint32_t>(rest.data() + 28) / 8;
    if (load<std::uint32_t>(rest.data()) != magic || content_size < header_size ||
        content_size > packet_size) {
      throw BadData{"the metadata is not little-endian CTF 1.8"};
    }
    if (rest.size() < packet_size) {
      break;
    }
    append_text(rest.substr(header_size, content_size - header_size));
    rest.remove_prefix(packet_size);
  }
  if (rest.size() < unparsed_.size()) {
    unparsed_ = std::string{rest};
    unparsed_.shrink_to_fit();
  }
}

void Metadata::append_text(std::string_view text) {
  // In slices, so that the limits apply before a large input has been parsed whole.
  constexpr std::size_t slice = 4096;
  for (std::size_t at = 0; at < text.size(); at += slice) {
    for (Block& block : parser_.append(text.substr(at, slice))) {
      if (block.keyword == "trace") {
        uuid_ = block.text("uuid");
        packet_header_ = Layout{{block.structure("packet.header")}};
      } else if (block.keyword == "env") {
        environment_ = std::move(block);
      } else if (block.keyword == "clock") {
        clock_ = std::move(block);
      } else if (block.keyword == "stream") {
        add_stream(block);
      } else if (block.keyword == "event") {
        add_event(std::move(block));
      }
    }
  }
}

void Metadata::append_statements(std::string_view text) {
  parser_.drop_unfinished();  // It is what an earlier call left when it threw.
  append_text(text);
  if (parser_.drop_unfinished()) {
    throw BadData{"the metadata has an unfinished statement"};
  }
}

const StreamClass& Metadata::stream_class(std::uint64_t id) const {
  const auto found = streams_.find(id);
  if (found == streams_.end()) {
    throw BadData{"the metadata has no stream class " + std::to_string(id)};
  }
  return found->second;
}

void Metadata::add_stream(const Block& block) {
  const Struct header = block.structure("event.header");
  // By its shape, since newer versions of LTTng do not name it.
  const bool is_id_and_variant =
      header.fields.size() == 2 && header.fields[0].name == "id" && header.fields[1].name == "v";
  const std::uint64_t id_bits = is_id_and_variant ? header.fields[0].type.bits : 0;
  const bool compact = id_bits == 5;
  if (!compact && id_bits != 16) {
    throw BadData{"a stream's event header is not one of LTTng's"};
  }
  StreamClass stream{.packet_context = Layout{{block.structure("packet.context")}},
                     .header = {.compact = compact, .aligned = header.alignment_bits > 8},
                     .event_context = block.structure("event.context")};
  if (streams_.size() == max_stream_classes ||
      !streams_.try_emplace(block.number("id"), std::move(stream)).second) {
    throw BadData{"the metadata has too many stream classes, or the same one twice"};
  }
  std::erase_if(early_events_, [this](const Block& event) {
    const bool is_ready = streams_.contains(event.number("stream_id"));
    if (is_ready) {
      compile(event);
    }
    return is_ready;
  });
}

void Metadata::add_event(Block block) {
  fields_ += block.structure("context").fields.size() + block.structure("fields").fields.size();
  if (block.number("id") >= max_event_classes || fields_ > max_fields ||
      event_classes_ + early_events_.size() >= max_event_classes) {
    throw BadData{"the metadata has too many event classes or fields"};
  }
  if (streams_.contains(block.number("stream_id"))) {
    compile(block);
  } else {
    early_events_.push_back(std::move(block));
  }
}

void Metadata::compile(const Block& event) {
  StreamClass& stream = streams_.at(event.number("stream_id"));
  const std::uint64_t id = event.number("id");
  stream.events.resize(std::max<std::size_t>(stream.events.size(), id + 1));
  if (stream.events[id]) {
    throw BadData{"the metadata has the same event id twice"};
  }
  fields_ += stream.event_context.fields.size();
  if (fields_ > max_fields) {
    throw BadData{"the metadata has too many fields"};
  }
  stream.events[id] = std::make_unique<EventClass>(EventClass{
      .index = event_classes_++,
      .name = event.text("name"),
      .layout =
          Layout{{stream.event_context, event.structure("context"), event.structure("fields")}}});
}

}  // namespace clrtap::ctf
