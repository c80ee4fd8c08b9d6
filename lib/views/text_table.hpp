#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "views/columns.hpp"

namespace clrtap::views {

/// What `clrtap top` shows. Its text is safe to print.
struct Overview {
  struct Row {
    std::string app;
    std::string pid;
    bool exited = false;
    std::array<std::optional<double>, columns.size()> values;
  };
  std::string summary;
  std::vector<Row> rows;

  /// Reads `overview_json`. Throws std::runtime_error if it is something else.
  static Overview parse(std::string_view text);
};

/// The column to sort by. Positions 0 and 1 are app and pid, and `columns` follow.
struct Order {
  static constexpr std::size_t positions = 2 + columns.size();
  std::size_t position = 2;
  bool reversed = false;

  static std::vector<std::string> names();
  /// Gives the default order if `name` is not one of names().
  static Order by_name(std::string_view name);
};

struct Screen {
  std::size_t width = std::numeric_limits<std::size_t>::max();
  bool styled = false;  // With escape sequences for colour.
};

/// The heading, then a line for each process: the largest values first, and the exited last. No
/// cell is empty or has a space. Measuring names needs a UTF-8 locale.
std::vector<std::string> table_lines(Overview overview, Order order, Screen screen);

}  // namespace clrtap::views
