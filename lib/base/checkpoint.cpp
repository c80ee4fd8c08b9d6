#include "base/checkpoint.hpp"

#include "base/archive.hpp"
#include "base/bytes.hpp"
#include "base/hash.hpp"

namespace clrtap::checkpoint {
namespace {

constexpr std::string_view magic = "CLRTAPCK";
constexpr std::size_t header_size = magic.size() + sizeof(version) + sizeof(std::uint64_t);

template <class Number>
void append(std::string& bytes, const Number& number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

}  // namespace

std::string seal(std::string state, std::string boot_id) {
  Archive archive;
  archive(boot_id, state);
  const std::string body = archive.take_output();
  std::string file{magic};
  append(file, version);
  append(file, stable_hash(body));
  return file += body;
}

std::string open(std::string_view file, std::string_view boot_id) {
  if (file.size() < header_size || !file.starts_with(magic)) {
    throw BadData{"it is not a checkpoint"};
  }
  if (const auto found = load<std::uint32_t>(file.data() + magic.size()); found != version) {
    throw BadData{"it has format " + std::to_string(found) + ", which this release does not know"};
  }
  const std::string_view body = file.substr(header_size);
  if (load<std::uint64_t>(file.data() + magic.size() + sizeof(version)) != stable_hash(body)) {
    throw BadData{"it is damaged"};
  }
  Archive archive{body};
  std::string boot;
  std::string state;
  archive(boot, state);
  if (boot != boot_id) {
    throw BadData{"it is from another boot"};
  }
  return state;
}

}  // namespace clrtap::checkpoint
