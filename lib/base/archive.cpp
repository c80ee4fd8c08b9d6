#include "base/archive.hpp"

#include "base/bytes.hpp"

namespace clrtap {

void Archive::transfer_number(std::uint64_t& value) {
  constexpr std::uint64_t more = 0x80;
  if (!reading_) {
    std::uint64_t rest = value;
    for (; rest >= more; rest >>= 7U) {
      output_.push_back(static_cast<char>(rest | more));
    }
    output_.push_back(static_cast<char>(rest));
    return;
  }
  value = 0;
  for (unsigned shift = 0; shift < 64 && !input_.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(input_.front());
    input_.remove_prefix(1);
    value |= (byte & ~more) << shift;
    if (byte < more) {
      return;
    }
  }
  throw BadData{"a number is cut short"};
}

void Archive::transfer(std::string& text) {
  std::uint64_t size = text.size();
  transfer_number(size);
  if (!reading_) {
    output_ += text;
    return;
  }
  if (size > input_.size()) {
    throw BadData{"a string is cut short"};
  }
  text = input_.substr(0, size);
  input_.remove_prefix(size);
}

}  // namespace clrtap
