// Decodes one trace folder with lib/sources/ctf or with libbabeltrace2, and prints each event on a
// line: its time, its name, and each field. The two must print the same lines.
//
// Usage: decoder_oracle ours|babeltrace FOLDER

#include <fmt/format.h>

#include <bit>

#include "base/files.hpp"
#include "sources/ctf/packet.hpp"
#include "sources/recording/babeltrace.hpp"
#include "sources/recording/fields.hpp"

namespace {

namespace babeltrace = clrtap::recording::babeltrace;
namespace ctf = clrtap::ctf;

std::string hex(std::string_view bytes) {
  std::string text = "x";
  for (const char byte : bytes) {
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

std::string our_value(const ctf::Record& record, ctf::Place place) {
  if (place.kind == ctf::Place::Kind::integer) {
    return std::to_string(record.integer(place));
  }
  return place.kind == ctf::Place::Kind::real ? fmt::format("{:a}", record.real(place))
                                              : hex(record.bytes(place));
}

void print_ours(const std::filesystem::path& folder) {
  const auto content = [](const std::filesystem::path& file) {
    return clrtap::read_file(file, file_size(file)).value();
  };
  ctf::Metadata metadata;
  metadata.append(content(folder / "metadata"));
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (!entry.is_regular_file() || entry.path().filename() == "metadata") {
      continue;
    }
    const std::string bytes = content(entry.path());
    for (std::size_t offset = 0; offset < bytes.size();) {
      const ctf::Packet packet{metadata, std::string_view{bytes}.substr(offset)};
      packet.for_each_event(
          [](const ctf::EventClass& event_class, std::uint64_t time, const ctf::Record& record) {
            fmt::print("{} {}", time, event_class.name);
            for (const auto& [name, place] : event_class.layout.places()) {
              fmt::print(" {}={}", name, our_value(record, place));
            }
            fmt::print("\n");
          });
      offset += packet.padded_size;
    }
  }
}

std::uint64_t width_of(const bt_field* integer) {
  return bt_field_class_integer_get_field_value_range(bt_field_borrow_class_const(integer));
}

/// lib/sources/ctf gives an integer's own bits, without extending its sign.
std::uint64_t own_bits(const bt_field* integer) {
  const bool is_signed = bt_field_class_type_is(bt_field_get_class_type(integer),
                                                BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) != 0;
  const std::uint64_t value =
      is_signed ? static_cast<std::uint64_t>(bt_field_integer_signed_get_value(integer))
                : bt_field_integer_unsigned_get_value(integer);
  return value & (~std::uint64_t{0} >> (64 - width_of(integer)));
}

/// The bytes of an array of integers, as they lie in the trace.
std::string array_bytes(const bt_field* array) {
  std::string bytes;
  for (std::uint64_t index = 0; index < bt_field_array_get_length(array); ++index) {
    const bt_field* element = bt_field_array_borrow_element_field_by_index_const(array, index);
    const auto all = std::bit_cast<std::array<char, 8>>(own_bits(element));
    bytes.append(all.data(), width_of(element) / 8);
  }
  return bytes;
}

void print_structure(const bt_field* structure) {
  using Kind = babeltrace::Member::Kind;
  if (structure == nullptr) {
    return;
  }
  const bt_field_class* type = bt_field_borrow_class_const(structure);
  for (std::uint64_t index = 0; index < bt_field_class_structure_get_member_count(type); ++index) {
    const char* name = bt_field_class_structure_member_get_name(
        bt_field_class_structure_borrow_member_by_index_const(type, index));
    const bt_field* field = bt_field_structure_borrow_member_field_by_index_const(structure, index);
    const babeltrace::Member member{type, name};
    if (member.kind() == Kind::text) {
      fmt::print(" {}={}", name, hex(member.text(structure)));
    } else if (member.kind() == Kind::array) {
      fmt::print(" {}={}", name, hex(array_bytes(field)));
    } else if (member.kind() == Kind::real || member.kind() == Kind::single) {
      fmt::print(" {}={:a}", name, member.real(structure));
    } else {
      fmt::print(" {}={}", name, own_bits(field));
    }
  }
}

void print_babeltrace(const std::filesystem::path& folder) {
  const babeltrace::CtfPlugin plugin;
  babeltrace::Trace trace{plugin, {folder}};
  for (babeltrace::Stream& stream : trace.streams()) {
    while (const bt_message* message = stream.next()) {
      if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT) {
        continue;
      }
      const bt_event* event = bt_message_event_borrow_event_const(message);
      const auto* time = bt_message_event_borrow_default_clock_snapshot_const(message);
      fmt::print("{} {}", bt_clock_snapshot_get_value(time),
                 bt_event_class_get_name(bt_event_borrow_class_const(event)));
      print_structure(bt_event_borrow_common_context_field_const(event));
      print_structure(bt_event_borrow_specific_context_field_const(event));
      print_structure(bt_event_borrow_payload_field_const(event));
      fmt::print("\n");
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view decoder = argc == 3 ? argv[1] : "";
  if (decoder == "ours") {
    print_ours(argv[2]);
  } else if (decoder == "babeltrace") {
    print_babeltrace(argv[2]);
  } else {
    fmt::print(stderr, "usage: decoder_oracle ours|babeltrace FOLDER\n");
    return 2;
  }
}
