#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace YAML {  // NOLINT(readability-identifier-naming): yaml-cpp's
class Node;
}

/// Reads YAML into settings. The keys themselves belong to the modules, each in its settings.cpp.
namespace clrtap::config {

/// Says what is wrong and where: "FILE:LINE: KEY: ...".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A YAML node that knows its place, so that every complaint names file, line and key.
class Value {
 public:
  Value(const YAML::Node& node, std::string file, std::string key, int line);

  /// Throws Error.
  [[noreturn]] void fail(const std::string& complaint) const;
  [[noreturn]] void expected(const std::string& what) const;

  /// Without the blanks around it. Quotes make no difference.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  /// The elements of a list. Any other value is a list of one.
  [[nodiscard]] std::vector<Value> items() const;
  /// A mapping's keys with their values, none of them twice.
  [[nodiscard]] std::vector<std::pair<std::string, Value>> entries() const;
  /// A key with nothing after it, which is as if it were not there.
  [[nodiscard]] bool is_empty() const;

  /// Passes the text through one of the parsers of values.hpp.
  template <class Parser, class... Extra>
  auto as(Parser parser, const Extra&... extra) const {
    try {
      return parser(text(), extra...);
    } catch (const std::invalid_argument& wanted) {
      expected(wanted.what());
    }
  }

 private:
  std::shared_ptr<const YAML::Node> node_;  // A pointer keeps yaml-cpp out of this header.
  std::string file_;
  std::string key_;
  int line_;
};

/// The text of a config file, or none for an empty path. Throws Error.
std::string read_document(const std::filesystem::path& file);
/// The one YAML document that has content. `name` stands for the file in errors. Throws Error.
Value parse_document(const std::string& yaml, const std::string& name);

/// What to do with each key, by its dotted path.
using Schema = std::map<std::string, std::function<void(const Value&)>>;

/// Walks nested mappings. A key that the schema lacks is an error, with the nearest that it has.
void apply(const Schema& schema, const Value& mapping);

/// One module's part of the config file.
struct Keys {
  Schema schema;
  /// Runs after the whole file has been read, for settings that depend on several keys, which may
  /// come in any order. May throw Error.
  std::function<void()> finish = [] {};
};

/// Reads one document that all the modules share.
void apply(const std::vector<Keys>& modules, const Value& document);

}  // namespace clrtap::config
