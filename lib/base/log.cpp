#include "base/log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <mutex>

#include "base/repeat_filter.hpp"
#include "base/text.hpp"

namespace clrtap::log {
namespace {

/// A longer line is truncated to this many bytes.
constexpr std::size_t max_line_size = 2000;

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

/// Whether standard error is the systemd journal. JOURNAL_STREAM being set is not enough, because
/// children inherit it, so the device and inode in it are compared.
bool standard_error_is_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat file{};
  return stream != nullptr && ::fstat(STDERR_FILENO, &file) == 0 &&
         fmt::format("{}:{}", file.st_dev, file.st_ino) == stream;
}

class FilteredSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void report_dropped() {
    const std::scoped_lock lock{mutex_};
    for (auto& [level, filter] : filters_) {
      if (const std::uint64_t count = filter.take_dropped(); count > 0) {
        print(level, fmt::format("{} lines of this level were dropped, as the log takes only {} "
                                 "different ones a minute",
                                 count, RepeatFilter::max_lines));
      }
    }
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string_view payload{message.payload.data(), message.payload.size()};
    const std::string text = printable(payload.substr(0, max_line_size));
    if (const auto line = filters_[message.level].pass(text, monotonic_now())) {
      print(message.level, *line);
    }
  }

  void flush_() override {}

  void print(spdlog::level::level_enum level, const std::string& line) {
    spdlog::memory_buf_t text;
    if (journal_) {
      constexpr std::string_view syslog_priority_by_level = "7764322";
      fmt::format_to(std::back_inserter(text), "<{}>{}\n",
                     syslog_priority_by_level.at(static_cast<std::size_t>(level)), line);
    } else {
      formatter_->format({{}, level, line}, text);
    }
    std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
  }

  /// One filter per level, so that a flood of less severe lines cannot crowd out an error.
  std::map<spdlog::level::level_enum, RepeatFilter> filters_;
  bool journal_ = standard_error_is_journal();
};

}  // namespace

void start() {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("clrtap", std::make_shared<FilteredSink>()));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
}

void report_dropped() {
  for (const auto& sink : spdlog::default_logger()->sinks()) {
    if (const auto filtered = std::dynamic_pointer_cast<FilteredSink>(sink)) {
      filtered->report_dropped();
    }
  }
}

void set_level(Level level) { spdlog::set_level(to_spdlog(level)); }

void write(Level level, std::string_view line) { spdlog::log(to_spdlog(level), "{}", line); }

}  // namespace clrtap::log
