#include "base/archive.hpp"

#include <map>

#include "base/bytes.hpp"
#include "unit/catch.hpp"

namespace clrtap {
namespace {

using namespace std::string_literals;

struct Everything {
  std::map<std::string, std::vector<std::optional<double>>> table;
  std::uint64_t number = 0;
  std::optional<std::vector<std::string>> names;
  std::array<std::uint32_t, 2> two{};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> pairs;

  bool operator==(const Everything&) const = default;
  void persist(Archive& archive) {
    archive.fields(1, table, number, names, two);
    archive.packed(5, pairs);
  }
};

struct Older {
  std::string name;
  bool flag = false;
  std::uint32_t total = 0;
  void persist(Archive& archive) { archive.fields(1, name, flag, total); }
};

struct Newer {
  std::string name;
  std::uint32_t total = 0;
  std::string unit = "default";
  void persist(Archive& archive) {
    archive.fields(1, name);
    archive.dropped<bool>();
    archive.added(4, unit);
    archive.fields(3, total);
  }
};

}  // namespace

TEST_CASE("an archive gives back what was put in, at every length of a nested message") {
  for (const std::size_t length : {0U, 1U, 120U, 127U, 128U, 16'380U, 16'384U, 3'000'000U}) {
    Everything written{.table = {{std::string(length, 'a'), {1.5, std::nullopt}}, {"b", {}}},
                       .number = ~std::uint64_t{0},
                       .names = std::vector<std::string>{},
                       .two = {0, 7},
                       .pairs = {{1, 2}, {300, 0}}};
    Everything read{.table = {{"stale", {}}}, .two = {5, 5}};
    decode(encode(written), read);
    CHECK(read == written);
  }
}

TEST_CASE("an archive writes protobuf, and refuses a field that is cut short") {
  Older older{"ab", true, 300};
  const std::string bytes = "\x0a\x02"s + "ab" + "\x10\x01\x18\xac\x02";
  CHECK(encode(older) == bytes);
  for (const std::size_t size : {1U, 2U, 3U, 5U, 7U, 8U}) {
    CHECK_THROWS_AS(decode(bytes.substr(0, size), older), BadData);
  }
}

TEST_CASE("a field that only the writer or only the reader knows loses nothing else") {
  Older older{"a", true, 3};
  Newer newer;
  decode(encode(older), newer);
  CHECK((newer.name == "a" && newer.total == 3 && newer.unit == "default"));

  newer = {"b", 4, "bytes"};
  decode(encode(newer), older);
  CHECK((older.name == "b" && older.flag && older.total == 4));
}

TEST_CASE("format 1 is read in the listed order, past dropped and added fields") {
  const std::string bytes = "\x02"s + "ab" + "\x01\xac\x02";
  Newer newer;
  Archive{bytes, Archive::Encoding::untagged}.fields(1, newer);
  CHECK((newer.name == "ab" && newer.total == 300 && newer.unit == "default"));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    Archive cut{std::string_view{bytes}.substr(0, size), Archive::Encoding::untagged};
    CHECK_THROWS_AS(cut.fields(1, newer), BadData);
  }
}

}  // namespace clrtap
