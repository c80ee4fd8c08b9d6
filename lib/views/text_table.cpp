#include "views/text_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cwchar>
#include <stdexcept>
#include <utility>

namespace clrtap::views {
namespace {

constexpr std::string_view heading_style = "7";
constexpr std::string_view sorted_style = "1;30;46";
constexpr std::string_view high_style = "1;31";
constexpr std::string_view exited_style = "2";
/// On a narrow screen, names are cut to this before any column is left out.
constexpr std::size_t shortest_name = 20;

struct Cell {
  std::wstring text;
  std::string_view style;
};
using Cells = std::array<Cell, Order::positions>;

std::size_t width_of(std::wstring_view text) {
  return static_cast<std::size_t>(wcswidth(text.data(), text.size()));
}

Cell cell(std::string_view text, std::string_view style) {
  std::wstring letters = boost::locale::conv::utf_to_utf<wchar_t>(text.begin(), text.end());
  for (wchar_t& letter : letters) {
    // Bidirectional control characters would reverse the numbers that follow a name.
    const bool sets_direction =
        (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
    if (wcwidth(letter) < 0 || sets_direction) {
      letter = L'?';
    } else if (letter == L' ') {
      letter = L'_';
    }
  }
  return {letters.empty() ? L"-" : letters, style};
}

Cells heading_cells(Order order) {
  Cells cells{cell("APP", heading_style), cell("PID", heading_style)};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    cells[2 + index] = cell(columns[index].heading, heading_style);
  }
  cells.at(order.position).style = sorted_style;
  return cells;
}

Cells row_cells(const Overview::Row& row) {
  const std::string_view style = row.exited ? exited_style : "";
  Cells cells{cell(row.exited ? row.app + "(exited)" : row.app, style), cell(row.pid, style)};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    const auto& value = row.values[index];
    const bool is_high = !row.exited && column.high > 0 && value >= column.high;
    cells[2 + index] =
        cell(value ? fmt::format("{:.{}f}", *value * column.scale, column.decimals) : "-",
             is_high ? high_style : style);
  }
  return cells;
}

void sort_rows(std::vector<Overview::Row>& rows, Order order) {
  const auto precedes = [&](const Overview::Row& left, const Overview::Row& right) {
    if (order.position == 0) {
      return left.app < right.app;
    }
    if (order.position == 1) {
      return std::pair{left.pid.size(), left.pid} < std::pair{right.pid.size(), right.pid};
    }
    return left.values.at(order.position - 2) > right.values.at(order.position - 2);
  };
  std::ranges::stable_sort(rows, precedes);
  if (order.reversed) {
    std::ranges::reverse(rows);
  }
  std::ranges::stable_partition(rows, [](const Overview::Row& row) { return !row.exited; });
}

/// The width of each column with its margin, or zero for a column that does not fit. Columns are
/// dropped from the right, except the one that the table is sorted by.
std::array<std::size_t, Order::positions> fit(const std::vector<Cells>& table, Order order,
                                              std::size_t room) {
  std::array<std::size_t, Order::positions> widths{};
  std::size_t numbers = 0;
  for (std::size_t position = 0; position < widths.size(); ++position) {
    for (const Cells& cells : table) {
      widths[position] = std::max(widths[position], width_of(cells[position].text) + 1);
    }
    numbers += position > 0 ? widths[position] : 0;
  }
  const std::size_t name = std::min(widths[0], shortest_name);
  for (std::size_t position = widths.size() - 1; position > 1 && name + numbers > room;
       --position) {
    numbers -= position == order.position ? 0 : std::exchange(widths[position], 0);
  }
  widths[0] = std::min(widths[0], std::max(room, name + numbers) - numbers);
  return widths;
}

std::string render(Cell cell, std::size_t width, bool to_the_left, bool styled) {
  if (width_of(cell.text) >= width) {
    cell.text.resize(std::min(cell.text.size(), 4 * width));
    while (!cell.text.empty() && width_of(cell.text) + 1 >= width) {
      cell.text.pop_back();
    }
    cell.text += L'~';
  }
  const std::string padding(width - width_of(cell.text), ' ');
  const std::string letters = boost::locale::conv::utf_to_utf<char>(cell.text);
  const std::string text = to_the_left ? letters + padding : padding + letters;
  return styled && !cell.style.empty() ? fmt::format("\033[{}m{}\033[m", cell.style, text) : text;
}

}  // namespace

std::vector<std::string> Order::names() {
  std::vector<std::string> names{"app", "pid"};
  for (const Column& column : columns) {
    names.emplace_back(column.key);
  }
  return names;
}

Order Order::by_name(std::string_view name) {
  const std::vector<std::string> all = names();
  const auto found = std::ranges::find(all, name);
  return found == all.end() ? Order{} : Order{static_cast<std::size_t>(found - all.begin())};
}

std::vector<std::string> table_lines(Overview overview, Order order, Screen screen) {
  sort_rows(overview.rows, order);
  std::vector<Cells> table{heading_cells(order)};
  std::ranges::transform(overview.rows, std::back_inserter(table), row_cells);
  const auto widths = fit(table, order, screen.width);
  std::vector<std::string> lines;
  for (Cells& cells : table) {
    std::string& line = lines.emplace_back();
    for (std::size_t position = 0; position < widths.size(); ++position) {
      if (widths[position] > 0) {
        line += render(std::move(cells[position]), widths[position], position == 0, screen.styled);
      }
    }
  }
  return lines;
}

}  // namespace clrtap::views
