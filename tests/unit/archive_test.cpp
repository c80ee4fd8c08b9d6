#include "base/archive.hpp"

#include <map>

#include "base/bytes.hpp"
#include "base/checkpoint.hpp"
#include "unit/catch.hpp"

namespace clrtap {

TEST_CASE("an archive gives back what was put in, and refuses every truncation") {
  std::map<std::string, std::vector<std::optional<double>>> table{{"a", {1.5, std::nullopt}},
                                                                  {"", {}}};
  std::uint64_t largest = ~std::uint64_t{0};
  Archive writer;
  writer(table, largest);
  const std::string bytes = writer.take_output();

  decltype(table) table_read{{"stale", {}}};
  std::uint64_t largest_read = 0;
  Archive{bytes}(table_read, largest_read);
  CHECK(table_read == table);
  CHECK(largest_read == largest);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(Archive{std::string_view{bytes}.substr(0, size)}(table_read, largest_read),
                    BadData);
  }
}

TEST_CASE("a checkpoint opens only whole, in its own boot, and in a known format") {
  const std::string file = checkpoint::seal("the state", "boot-1");
  CHECK(checkpoint::open(file, "boot-1") == "the state");
  CHECK_THROWS_WITH(checkpoint::open(file, "boot-2"), containing("another boot"));
  for (std::size_t index = 0; index < file.size(); ++index) {
    std::string damaged = file;
    damaged[index] = static_cast<char>(damaged[index] ^ 1);
    CHECK_THROWS_AS(checkpoint::open(damaged, "boot-1"), BadData);
    CHECK_THROWS_AS(checkpoint::open(file.substr(0, index), "boot-1"), BadData);
  }
  std::string later = file;
  later[8] = 99;
  CHECK_THROWS_WITH(checkpoint::open(later, "boot-1"), containing("format 99"));
}

}  // namespace clrtap
