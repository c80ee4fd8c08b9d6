#include "config/schema.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace clrtap::config {
namespace {

constexpr std::size_t max_entries = 1000;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == to[column - 1];
      diagonal = std::exchange(
          row[column], std::min({row[column] + 1, row[column - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('.') + 1); }

/// A misspelling of a key in this section, a key of another section, or else this section's keys.
std::string advice(const Schema& schema, const std::string& section, const std::string& key) {
  std::set<std::string> siblings;
  std::string elsewhere;
  for (const auto& [path, handler] : schema) {
    if (path.starts_with(section)) {
      siblings.insert(path.substr(section.size(), path.find('.', section.size()) - section.size()));
    }
    elsewhere = last_part(path) == key ? path : elsewhere;
  }
  const auto distance = [&](const std::string& other) {
    return edit_distance(clean_name(key), other);
  };
  const std::string nearest = *std::ranges::min_element(siblings, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(1, nearest.size() / 3)) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  if (!elsewhere.empty()) {
    return fmt::format("did you mean '{}'? Check the indentation.", elsewhere);
  }
  std::string list;
  for (const std::string& sibling : siblings) {
    list += (list.empty() ? "" : ", ") + sibling;
  }
  return "expected one of " + list;
}

/// YAML allows lines that end in a bare CR, but yaml-cpp would take such a file for one comment.
std::string with_line_feeds(std::string yaml) {
  if (yaml.find('\n') == std::string::npos) {
    std::ranges::replace(yaml, '\r', '\n');
  }
  return yaml;
}

/// What an editor or a paste leaves behind that cannot be seen, or looks right.
std::string likely_cause(const std::string& yaml) {
  for (const auto& [sign, advice] : {std::pair{"\n\t", "; indent with spaces, not tabs"},
                                     std::pair{"\xC2\xA0", "; the file has a no-break space"},
                                     std::pair{"```", "; remove the ``` lines"}}) {
    if (yaml.find(sign) != std::string::npos) {
      return advice;
    }
  }
  return {};
}

void apply_section(const Schema& schema, const Value& mapping, const std::string& section,
                   std::set<std::string>& seen) {
  for (const auto& [key, value] : mapping.entries()) {
    const std::string path = section + key;
    const auto inside = schema.lower_bound(path + ".");
    if (const auto handler = schema.find(path); handler != schema.end()) {
      if (!seen.insert(path).second) {
        value.fail("this key is given twice");
      }
      if (!value.is_empty()) {
        handler->second(value);
      }
    } else if (inside != schema.end() && inside->first.starts_with(path + ".")) {
      apply_section(schema, value, path + ".", seen);
    } else {
      value.fail("unknown key; " + advice(schema, section, key));
    }
  }
}

}  // namespace

Value::Value(const YAML::Node& node, std::string file, std::string key, int line)
    : node_{std::make_shared<YAML::Node>(node)},
      file_{std::move(file)},
      key_{std::move(key)},
      line_{line} {}

bool Value::is_empty() const { return node_->IsNull(); }

void Value::fail(const std::string& complaint) const {
  throw Error{printable(
      fmt::format("{}:{}: {}{}{}", file_, line_ + 1, key_, key_.empty() ? "" : ": ", complaint))};
}

void Value::expected(const std::string& what) const {
  std::string found = node_->IsMap() ? "a mapping" : "a list";
  if (node_->IsScalar() || node_->IsNull()) {
    found = "'" + clean_name(node_->Scalar()) + "'";
  }
  fail(fmt::format("expected {}, but found {}", what, found));
}

std::string Value::text() const {
  if (!node_->IsScalar()) {
    expected("a single value");
  }
  std::string text = node_->Scalar();
  constexpr const char* blanks = " \t\r\n";
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

bool Value::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(*node_, value)) {
    expected("true or false");
  }
  return value;
}

std::vector<Value> Value::items() const {
  if (!node_->IsSequence()) {
    return {*this};
  }
  if (node_->size() > max_entries) {
    fail("a list may have 1000 items at most");
  }
  std::vector<Value> items;
  for (const YAML::Node& item : *node_) {
    items.emplace_back(item, file_, fmt::format("{}[{}]", key_, items.size()), item.Mark().line);
  }
  return items;
}

std::vector<std::pair<std::string, Value>> Value::entries() const {
  if (!node_->IsMap() && !node_->IsNull()) {
    expected("'key: value' lines, with a space after each colon");
  }
  if (node_->size() > max_entries) {
    fail("a mapping may have 1000 keys at most");
  }
  std::vector<std::pair<std::string, Value>> entries;
  for (const auto& entry : *node_) {
    const int line = entry.first.Mark().line;
    const std::string key = Value{entry.first, file_, key_, line}.text();
    const Value value{entry.second, file_, key_ + (key_.empty() ? "" : ".") + clean_name(key),
                      line};
    if (std::ranges::count(entries, key, &std::pair<std::string, Value>::first) > 0) {
      value.fail("this key is given twice");
    }
    entries.emplace_back(key, value);
  }
  return entries;
}

std::string read_document(const std::filesystem::path& file) {
  constexpr std::size_t max_size = std::size_t{1024} * 1024;
  const auto yaml = file.empty() ? std::string{} : read_file(file, max_size + 1);
  if (!yaml) {
    throw Error{
        printable(fmt::format("{}: cannot be read: {}", file.string(), std::strerror(errno)))};
  }
  if (yaml->size() > max_size) {
    throw Error{printable(file.string() + ": a config file may be 1 MiB at most")};
  }
  return *yaml;
}

Value parse_document(const std::string& yaml, const std::string& name) {
  std::vector<Value> documents;
  try {
    for (const YAML::Node& document : YAML::LoadAll(with_line_feeds(yaml))) {
      if (!document.IsNull()) {
        documents.emplace_back(document, name, "", document.Mark().line);
      }
    }
  } catch (const YAML::Exception& error) {
    Value{{}, name, "", error.mark.line}.fail("not valid YAML: " + error.msg + likely_cause(yaml));
  }
  if (documents.size() > 1) {
    documents[1].fail("expected one YAML document, but a second starts here");
  }
  return documents.empty() ? Value{{}, name, "", 0} : documents.front();
}

void apply(const Schema& schema, const Value& mapping) {
  std::set<std::string> seen;
  apply_section(schema, mapping, "", seen);
}

void apply(const std::vector<Keys>& modules, const Value& document) {
  Schema schema;
  for (const Keys& keys : modules) {
    schema.insert(keys.schema.begin(), keys.schema.end());
  }
  config::apply(schema, document);
  std::ranges::for_each(modules, [](const Keys& keys) { keys.finish(); });
}

}  // namespace clrtap::config
