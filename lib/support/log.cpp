#include "support/log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <mutex>

#include "support/repeat_filter.hpp"
#include "support/text.hpp"

namespace clrtap::log {
namespace {

constexpr std::size_t max_line_size = 2000;

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

/// systemd names the journal's stream by device and inode, because children inherit the variable.
bool standard_error_is_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat file{};
  return stream != nullptr && ::fstat(STDERR_FILENO, &file) == 0 &&
         fmt::format("{}:{}", file.st_dev, file.st_ino) == stream;
}

class FilteredSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string_view payload{message.payload.data(), message.payload.size()};
    const auto line = filter_.pass(printable(payload.substr(0, max_line_size)), monotonic_now());
    if (!line) {
      return;
    }
    spdlog::memory_buf_t text;
    if (journal_) {
      constexpr std::string_view syslog_priority_by_level = "7764322";
      fmt::format_to(std::back_inserter(text), "<{}>{}\n",
                     syslog_priority_by_level.at(static_cast<std::size_t>(message.level)), *line);
    } else {
      spdlog::details::log_msg filtered = message;
      filtered.payload = *line;
      formatter_->format(filtered, text);
    }
    std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
  }

  void flush_() override {}

  RepeatFilter filter_;
  bool journal_ = standard_error_is_journal();
};

}  // namespace

void start() {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("clrtap", std::make_shared<FilteredSink>()));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
}

void set_level(Level level) { spdlog::set_level(to_spdlog(level)); }

void write(Level level, std::string_view line) { spdlog::log(to_spdlog(level), "{}", line); }

}  // namespace clrtap::log
