#include "base/checkpoint.hpp"

#include <map>

#include "base/archive.hpp"
#include "base/bytes.hpp"
#include "unit/catch.hpp"

namespace clrtap {
namespace {

using Names = std::vector<std::string>;
using Texts = std::map<std::string, std::string>;

/// Modules that each store one text, in a section of the given name.
struct Modules {
  Texts texts;

  checkpoint::Sections sections() {
    checkpoint::Sections all;
    for (auto& [name, text] : texts) {
      all.push_back({name,
                     [&text = text](Archive& archive) {
                       archive.fields(1, text);
                       if (archive.reading() && text == "refused") {
                         throw BadData{"refused"};
                       }
                     },
                     [&text = text] { text += "lost"; }});
    }
    return all;
  }

  Names restore(std::string_view file, const Names& names, std::string_view boot = "boot") {
    return checkpoint::restore(file, boot, [&] {
      texts.clear();
      for (const std::string& name : names) {
        texts[name];
      }
      return sections();
    });
  }
};

std::string file_of(Texts texts) {
  return checkpoint::write(Modules{std::move(texts)}.sections(), "boot");
}

}  // namespace

TEST_CASE("damage to any byte of a checkpoint loses exactly the section that holds it") {
  const Texts stored{{"a", "one"}, {"b", "two"}, {"c", "six"}};
  const Names names{"a", "b", "c"};
  const std::string file = file_of(stored);
  const std::size_t section_size = file.size() / names.size();
  Modules modules;
  for (std::size_t index = 0; index < file.size(); ++index) {
    const std::string& hit = names[index / section_size];
    Texts expected = stored;
    expected[hit] = "lost";
    for (const int bits : {0x01, 0x03, 0x80}) {
      std::string damaged = file;
      damaged[index] = static_cast<char>(damaged[index] ^ bits);
      CHECK(modules.restore(damaged, names) == Names{hit});
      CHECK(modules.texts == expected);
    }
  }
}

TEST_CASE("a checkpoint that is cut short names the sections that are missing") {
  const Names names{"a", "b", "c"};
  const std::string file = file_of({{"a", "one"}, {"b", "two"}, {"c", "six"}});
  Modules modules;
  for (std::size_t size = 0; size < file.size(); ++size) {
    const auto whole = static_cast<std::ptrdiff_t>(size / (file.size() / names.size()));
    if (whole == 0) {
      CHECK_THROWS_AS(modules.restore(file.substr(0, size), names), BadData);
    } else {
      CHECK(modules.restore(file.substr(0, size), names) ==
            Names{names.begin() + whole, names.end()});
      CHECK(modules.texts["a"] == "one");
    }
  }
}

TEST_CASE("a section that only the writer or only the reader knows is no loss") {
  Modules modules;
  CHECK(modules.restore(file_of({{"a", "one"}, {"b", "two"}}), {"b", "c"}).empty());
  CHECK(modules.texts == Texts{{"b", "two"}, {"c", ""}});
}

TEST_CASE("a section that fails halfway leaves nothing of itself") {
  Modules modules;
  const std::string file = file_of({{"a", "one"}, {"b", "refused"}, {"c", "six"}});
  CHECK(modules.restore(file, {"a", "b", "c"}) == Names{"b"});
  CHECK(modules.texts == Texts{{"a", "one"}, {"b", "lost"}, {"c", "six"}});
}

TEST_CASE("a checkpoint opens only in its own boot, and in a known format") {
  std::string file = file_of({{"a", "one"}});
  Modules modules;
  CHECK_THROWS_WITH(modules.restore(file, {"a"}, "later"), containing("another boot"));
  file[8] = 99;
  CHECK_THROWS_WITH(modules.restore(file, {"a"}), containing("format 99"));
}

}  // namespace clrtap
