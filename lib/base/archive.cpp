#include "base/archive.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/bytes.hpp"

namespace clrtap {
namespace {

using protozero::pbf_reader;
using protozero::pbf_writer;
using Wire = protozero::pbf_wire_type;

/// Calls `read` for each field of `message` with this tag and type.
void for_each_field(std::string_view message, Archive::Tag tag, Wire type, const auto& read) try {
  for (pbf_reader reader{message.data(), message.size()}; reader.next(tag, type);) {
    read(reader);
  }
} catch (const protozero::exception& error) {
  throw BadData{std::string{"a field is malformed: "} + error.what()};
}

std::string_view bytes_of(pbf_reader& field) {
  const protozero::data_view bytes = field.get_view();
  return {bytes.data(), bytes.size()};
}

std::uint64_t take_number(std::string_view& input) try {
  const char* next = input.data();
  const std::uint64_t value = protozero::decode_varint(&next, next + input.size());
  input.remove_prefix(static_cast<std::size_t>(next - input.data()));
  return value;
} catch (const protozero::exception&) {
  throw BadData{"a number is cut short"};
}

/// Wraps whatever `write` appends to `output` in a length-delimited field. protozero's nested
/// writer is not used: it omits empty messages, which lists need, and moves every message to fit
/// its length.
void write_nested(std::string& output, Archive::Tag tag, const auto& write) {
  pbf_writer{output}.add_bytes(tag, "", 0);
  const std::size_t start = output.size();
  write();
  const std::size_t size = output.size() - start;
  if (const int length = protozero::length_of_varint(size); length > 1) {
    output.insert(start, static_cast<std::size_t>(length - 1), '\0');
  }
  protozero::add_varint_to_buffer(&output[start - 1], size);
}

}  // namespace

void Archive::number(Tag tag, std::uint64_t& value) {
  if (!reading() && is_tagged()) {
    pbf_writer{*output_}.add_uint64(tag, value);
  } else if (!reading()) {
    protozero::add_varint_to_buffer(output_, value);
  } else if (is_tagged()) {
    for_each_field(input_, tag, Wire::varint, [&](pbf_reader& one) { value = one.get_uint64(); });
  } else {
    value = take_number(input_);
  }
}

void Archive::field(Tag tag, std::string_view& text) {
  if (!reading()) {
    pbf_writer{*output_}.add_bytes(tag, text.data(), text.size());
  } else if (is_tagged()) {
    for_each_field(input_, tag, Wire::length_delimited,
                   [&](pbf_reader& one) { text = bytes_of(one); });
  } else if (const std::uint64_t size = take_number(input_); size <= input_.size()) {
    text = input_.substr(0, size);
    input_.remove_prefix(size);
  } else {
    throw BadData{"a string is cut short"};
  }
}

void Archive::field(Tag tag, std::string& text) {
  std::string_view view = text;
  field(tag, view);
  if (reading()) {
    text = view;
  }
}

void Archive::message(Tag tag, Encoding encoding, const std::function<void(Archive&)>& content) {
  if (!is_tagged()) {
    content(*this);
  } else if (reading()) {
    for_each_field(input_, tag, Wire::length_delimited, [&](pbf_reader& one) {
      Archive nested{bytes_of(one), encoding};
      content(nested);
    });
  } else {
    Archive nested{output_, encoding};
    write_nested(*output_, tag, [&] { content(nested); });
  }
}

void Archive::list(Tag tag, std::size_t size, const Element& element) {
  if (!is_tagged()) {
    field(tag, size);
  } else if (reading()) {
    size = SIZE_MAX;
  }
  list_of_known_size(tag, size, element);
}

void Archive::list_of_known_size(Tag tag, std::size_t size, const Element& element) {
  if (reading() && is_tagged()) {
    message(tag, encoding_, [&, index = std::size_t{0}](Archive& nested) mutable {
      if (index < size) {
        element(nested, index++);
      }
    });
    return;
  }
  for (std::size_t index = 0; index < size; ++index) {
    if (is_tagged()) {
      write_nested(*output_, tag, [&] { element(*this, index); });
    } else {
      element(*this, index);
    }
  }
}

}  // namespace clrtap
