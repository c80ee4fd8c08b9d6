#include "daemon/commands/top_terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace clrtap::commands {
namespace {

void send_to_terminal(const std::string& text) {
  std::ignore = std::fputs(text.c_str(), stdout);
  std::ignore = std::fflush(stdout);
}

}  // namespace

Terminal::Terminal() {
  // Signals arrive as input, so that none can leave the terminal without its echo and cursor.
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH}) {
    sigaddset(&caught, signal);
  }
  signals_ = FileDescriptor{signalfd(-1, &caught, SFD_CLOEXEC)};
  if (!signals_ || tcgetattr(STDIN_FILENO, &original_) != 0) {
    throw_errno("cannot set up the terminal");
  }
  pthread_sigmask(SIG_BLOCK, &caught, &original_signals_);
  take_over();
}

Terminal::~Terminal() {
  hand_back();
  pthread_sigmask(SIG_SETMASK, &original_signals_, nullptr);
}

void Terminal::take_over() {
  termios keys = original_;
  keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  keys.c_cc[VMIN] = 1;
  keys.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &keys);
  send_to_terminal("\033[?1049h\033[?25l\033[?7l");  // Second screen, no cursor, no wrapping.
}

void Terminal::hand_back() {
  send_to_terminal("\033[?7h\033[?25h\033[?1049l");
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &original_);
}

Terminal::Size Terminal::size() {
  winsize window{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 0;
  return known ? Size{window.ws_col, window.ws_row} : Size{80, 24};
}

void Terminal::draw(const std::vector<std::string>& lines) {
  std::string frame;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    frame += "\033[" + std::to_string(index + 1) + "H\033[K" + lines[index];
  }
  send_to_terminal(frame);
}

std::optional<std::string> Terminal::wait(Nanos limit) {
  std::array<pollfd, 2> inputs{{{STDIN_FILENO, POLLIN, 0}, {signals_.get(), POLLIN, 0}}};
  if (poll(inputs.data(), inputs.size(), static_cast<int>(limit / millisecond) + 1) <= 0) {
    return "";
  }
  if (signalfd_siginfo signal{};
      inputs[1].revents != 0 && read(signals_.get(), &signal, sizeof signal) > 0) {
    if (signal.ssi_signo == SIGTSTP) {
      hand_back();
      std::ignore = raise(SIGSTOP);
      take_over();
    } else if (signal.ssi_signo != SIGWINCH) {
      return std::nullopt;
    }
    return "";
  }
  std::array<char, 64> keys{};
  const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
  if (count <= 0) {
    return std::nullopt;
  }
  return std::string{keys.data(), static_cast<std::size_t>(count)};
}

}  // namespace clrtap::commands
