#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "base/bytes.hpp"

namespace clrtap {

using boost::locale::conv::utf_to_utf;

std::string clean_name(std::string_view bytes) {
  bytes = bytes.substr(0, max_name_size);
  return utf_to_utf<char>(bytes.begin(), bytes.end());
}

std::string printable(std::string_view bytes) {
  std::u32string characters = utf_to_utf<char32_t>(bytes.begin(), bytes.end());
  std::ranges::replace_if(
      characters, [](char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }, U'?');
  return utf_to_utf<char>(characters);
}

void assign_utf8_from_utf16(std::string& text, std::string_view bytes) {
  namespace utf = boost::locale::utf;
  // Decodes in place, because the units may be unaligned and a copy would allocate.
  struct Units {
    const char* at;
    char16_t operator*() const { return load<char16_t>(at); }
    Units operator++(int) { return {(at += 2) - 2}; }
    bool operator==(const Units&) const = default;
  };
  Units next{bytes.data()};
  const Units end{bytes.data() + (bytes.size() / 2 * 2)};
  text.resize(bytes.size() / 2 * 3);  // A UTF-16 unit takes at most 3 bytes in UTF-8.
  char* written = text.data();
  while (next != end) {
    const utf::code_point code = utf::utf_traits<char16_t>::decode(next, end);
    if (utf::is_valid_codepoint(code)) {
      written = utf::utf_traits<char>::encode(code, written);
    }
  }
  text.resize(static_cast<std::size_t>(written - text.data()));
}

std::vector<char*> argument_vector(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::string size_text(double bytes) {
  const bool is_large = bytes >= 1e9;
  return bytes < 1e6 ? fmt::format("{:.1f} kB", bytes / 1e3)
                     : fmt::format("{:.1f} {}B", bytes / (is_large ? 1e9 : 1e6), "MG"[is_large]);
}

std::string path_safe(std::string_view name) {
  std::string node{name.substr(0, max_name_size)};
  std::ranges::replace_if(
      node, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return node.empty() ? "_" : node;
}

}  // namespace clrtap
