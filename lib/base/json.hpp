#pragma once

#include <boost/json.hpp>
#include <string>
#include <vector>

namespace clrtap {

/// An object with these names and values, in this order.
inline boost::json::object json_object(
    const std::vector<std::pair<std::string, std::string>>& members) {
  boost::json::object object;
  for (const auto& [name, value] : members) {
    object[name] = value;
  }
  return object;
}

}  // namespace clrtap
