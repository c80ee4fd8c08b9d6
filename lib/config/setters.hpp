#pragma once

// Schema entries that parse a value, check its range, and store it in `target`.

#include <optional>

#include "base/pattern.hpp"
#include "config/schema.hpp"
#include "config/values.hpp"

namespace clrtap::config {

inline auto duration(Nanos& target, const char* least, const char* most) {
  return [=, &target](const Value& value) { target = value.as(parse_duration, least, most); };
}

inline auto whole_seconds(Nanos& target, const char* most) {
  return [=, &target](const Value& value) {
    target = value.as(parse_duration, "1s", most);
    if (target % second != 0) {
      value.expected("a whole number of seconds");
    }
  };
}

inline auto size(std::uint64_t& target, const char* least, const char* most) {
  return [=, &target](const Value& value) { target = value.as(parse_size, least, most); };
}

/// "auto" leaves `target` unset.
inline auto size(std::optional<std::uint64_t>& target, const char* least, const char* most) {
  return [=, &target](const Value& value) {
    if (value.text() != "auto") {
      target = value.as(parse_size, least, most);
    }
  };
}

template <class Number>
auto count(Number& target, std::uint64_t least, std::uint64_t most) {
  return [=, &target](const Value& value) {
    target = static_cast<Number>(value.as(parse_count, least, most));
  };
}

inline auto flag(bool& target) {
  return [&target](const Value& value) { target = value.flag(); };
}

inline auto listen_address(Endpoint& target) {
  return [&target](const Value& value) { target = value.as(parse_listen_address); };
}

/// A list, each of whose items `read` turns into an element of `target`.
template <class Item>
auto list(std::vector<Item>& target, auto read) {
  return [=, &target](const Value& value) {
    for (const Value& item : value.items()) {
      target.push_back(read(item));
    }
  };
}

/// The path of a file. A relative one starts at `base`.
inline auto file(std::filesystem::path& target, const std::filesystem::path& base) {
  return [=, &target](const Value& value) { target = base / value.text(); };
}

inline auto pattern(std::optional<Pattern>& target) {
  return [&target](const Value& value) {
    try {
      target = Pattern{value.text()};
    } catch (const std::invalid_argument& cause) {
      value.expected(std::string{"a regular expression ("} + cause.what() + ")");
    }
  };
}

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

template <class T>
auto choice(T& target, const Choices<std::type_identity_t<T>>& choices) {
  return [=, &target](const Value& value) {
    std::string names;
    for (const auto& [name, meaning] : choices) {
      if (name == value.text()) {
        target = meaning;
        return;
      }
      names += (names.empty() ? "one of " : ", ") + name;
    }
    value.expected(names);
  };
}

inline auto folder(std::filesystem::path& target) {
  return [&target](const Value& value) {
    // The daemon, `clrtap exec` and LTTng each have their own working folder.
    target = (std::filesystem::path{value.text()} / "").lexically_normal().parent_path();
    if (!target.is_absolute() || target == "/") {
      value.expected("the absolute path of a folder");
    }
  };
}

}  // namespace clrtap::config
