#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>

#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/daemon_access.hpp"
#include "daemon/commands/top_terminal.hpp"
#include "net/http_client.hpp"
#include "views/text_table.hpp"

namespace clrtap::commands {
namespace {

constexpr Nanos top_refresh = 2 * second;
constexpr std::string_view how_to_add_a_process =
    "No .NET process yet. Start one with: clrtap exec -- dotnet App.dll";

/// Throws std::runtime_error with the cause.
views::Overview fetch_overview(const net::HttpAccess& daemon) {
  try {
    const net::HttpReply reply = net::fetch(daemon, "/api/processes", 10 * second);
    if (reply.status == 0) {
      throw std::runtime_error{
          reply.error + (daemon.tls
                             ? ". For a private authority, set SSL_CERT_FILE; for a client's "
                               "certificate, CLRTAP_CERTIFICATE"
                             : ". Is `clrtap run` listening there? If it has TLS, use https://")};
    }
    if (reply.status != 200) {
      throw std::runtime_error{reply.status == 401
                                   ? "it needs the right USER:PASSWORD in CLRTAP_LOGIN"
                                   : fmt::format("HTTP status {}", reply.status)};
    }
    return views::Overview::parse(reply.body);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{
        fmt::format("no table from {}: {}", daemon.address.text(), error.what())};
  }
}

/// What is on the screen, apart from the daemon's data.
struct TopView {
  views::Order order;
  std::size_t first_row = 0;

  /// An arrow key is an escape sequence that ends in a capital from A to D.
  void press(char key) {
    constexpr std::size_t positions = views::Order::positions;
    if (key == '>' || key == 'C') {
      *this = {{(order.position + 1) % positions}};
    } else if (key == '<' || key == 'D') {
      *this = {{(order.position + positions - 1) % positions}};
    } else if (key == 'r') {
      *this = {{order.position, !order.reversed}};
    } else if (key == 'j' || key == 'B') {
      ++first_row;
    } else if ((key == 'k' || key == 'A') && first_row > 0) {
      --first_row;
    }
  }

  std::vector<std::string> frame(const views::Overview& overview, bool reached,
                                 Terminal::Size size) {
    constexpr std::size_t other_lines = 4;  // Summary, blank, heading and keys.
    const std::size_t room = std::max(size.height, other_lines + 1) - other_lines;
    const std::size_t count = overview.rows.size();
    first_row = std::min(first_row, count - std::min(count, room));
    const std::size_t end_row = std::min(count, first_row + room);

    const auto table = views::table_lines(overview, order, {size.width, true});
    std::vector<std::string> lines{overview.summary, "", table.front()};
    for (std::size_t row = first_row; row < end_row; ++row) {
      lines.push_back(table[1 + row]);
    }
    if (count == 0 && reached) {
      lines.emplace_back(how_to_add_a_process);
    }
    lines.resize(room + other_lines - 1);
    lines.push_back(fmt::format(
        "\033[2m{}-{} of {}   left/right: sort   r: reverse   up/down: scroll   q: quit\033[m",
        std::min(first_row + 1, count), end_row, count));
    return lines;
  }
};

void watch(const net::HttpAccess& daemon, views::Overview overview, views::Order order) {
  Terminal terminal;
  TopView view{order};
  bool reached = true;
  for (Nanos due = monotonic_now() + top_refresh;;) {
    Terminal::draw(view.frame(overview, reached, Terminal::size()));
    const auto keys = terminal.wait(elapsed(monotonic_now(), due));
    if (!keys || keys->find('q') != std::string::npos) {
      return;
    }
    for (const char key : *keys) {
      view.press(key);
    }
    if (monotonic_now() >= due) {
      try {
        overview = fetch_overview(daemon);
        reached = true;
      } catch (const std::runtime_error& error) {
        overview = {.summary = printable(error.what())};  // The old rows would look current.
        reached = false;
      }
      due = monotonic_now() + top_refresh;
    }
  }
}

}  // namespace

int top(const std::filesystem::path& config_file, const TopOptions& options) {
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");
  const auto order = views::Order::by_name(options.sort);
  const net::HttpAccess daemon = daemon_access(config_file, options.address);
  const views::Overview overview = fetch_overview(daemon);
  if (!options.once && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
    watch(daemon, overview, order);
    return 0;
  }
  for (const std::string& line : views::table_lines(overview, order, {})) {
    fmt::print("{}\n", line);
  }
  fmt::print(stderr, "{}\n", overview.summary);
  if (overview.rows.empty()) {
    fmt::print(stderr, "{}\n", how_to_add_a_process);
  }
  return 0;
}

}  // namespace clrtap::commands
