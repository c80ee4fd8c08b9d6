#pragma once

#include "sources/lttng/live_session.hpp"
#include "sources/sink.hpp"
#include "sources/source.hpp"

namespace clrtap::lttng {

/// This host's LTTng session, as a Source.
class LocalSource final : public sources::Source {
 public:
  /// Everything referred to here must outlive the source. The settings may change meanwhile.
  struct Context {
    const Settings& settings;
    const clr::Families& families;
    const std::vector<inspect::Rule>& rules;
    sources::Sink& sink;
    Health& health;
    /// Writes a checkpoint.
    std::function<void()> save;
    /// Whether another source is set up to find processes, so that the host can do without LTTng.
    std::function<bool()> has_alternative;
  };

  LocalSource(EventLoop& loop, Context context, const std::filesystem::path& state_directory);

  void start() override;
  void reconfigure() override { session_.reconfigure(context_.settings, context_.families); }
  void restore_state_files() override { session_.restore_state_files(); }
  void stop(bool for_good) override;
  [[nodiscard]] Status status() const override;
  std::optional<checkpoint::Section> section() override {
    return checkpoint::section("lttng", session_);
  }

  /// Whether the host relies on LTTng, and the session is not being read.
  [[nodiscard]] bool is_down() const { return is_relied_on() && !session_.is_reading(); }
  LiveSession& live_session() { return session_; }

 private:
  /// Once LTTng has been found, its loss is a fault whatever other sources there are.
  [[nodiscard]] bool is_relied_on() const {
    return has_found_lttng_ || !context_.has_alternative();
  }
  [[nodiscard]] bool is_counted_otherwise(std::uint32_t pid) const;
  void tend();

  EventLoop& loop_;
  Context context_;
  inspect::Procfs procfs_;
  LiveSession session_;
  bool has_found_lttng_ = false;
  bool may_start_session_ = true;
};

}  // namespace clrtap::lttng
