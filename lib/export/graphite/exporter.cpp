#include <span>

#include "base/log.hpp"
#include "export/graphite/graphite.hpp"
#include "export/graphite/graphite_sender.hpp"

namespace clrtap::exporters {
namespace {

class GraphiteExporter final : public Exporter {
 public:
  GraphiteExporter(const GraphiteSettings& settings, Context context)
      : settings_{settings}, context_{std::move(context)} {}

  void start() override {
    reconfigure();
    last_stamp_ = stamp_now();
    context_.loop.repeat([this] { return flush_when_due(); });
  }

  /// Gives each configured address a sender. An address that stays keeps its queue.
  void reconfigure() override {
    Senders unlisted = std::exchange(senders_, {});
    std::vector<Endpoint> added;
    for (const Endpoint& address : settings_.addresses) {
      const auto kept = std::ranges::find(unlisted, address, &GraphiteSender::address);
      if (kept == unlisted.end()) {
        added.push_back(address);
      } else {
        senders_.push_back(std::move(*kept));
        unlisted.erase(kept);
      }
    }
    // An address that replaces another is usually the same carbon after a move, or a corrected
    // mistake, so it takes over the points that wait.
    auto replaced = unlisted.begin();
    for (const Endpoint& address : added) {
      senders_.push_back(
          replaced == unlisted.end()
              ? std::make_unique<GraphiteSender>(context_.loop, address, context_.health, own_)
              : std::move(*replaced++));
      senders_.back()->redirect(address);
    }
    for (const auto& removed : std::span{replaced, unlisted.end()}) {
      if (const std::uint64_t points = removed->queue().unwritten_points(); points > 0) {
        context_.health.on_drop(Drop::graphite_address_removed, points);
        log::warning(
            "dropping {} points that waited for {}, which is no longer in graphite.address", points,
            removed->address().text());
      }
    }
  }

  void update_gauges() override {
    std::uint64_t points = 0;
    std::uint64_t bytes = 0;
    for (const auto& sender : senders_) {
      points += sender->queue().unwritten_points();
      bytes += sender->queue().bytes();
    }
    own_.queue_points.set(monotonic_now(), points);
    own_.queue_bytes.set(monotonic_now(), bytes);
    own_.written_points.start();
    own_.errors.start();
  }

  void stop() override { flush(); }

  [[nodiscard]] bool is_idle() const override {
    return std::ranges::none_of(senders_,
                                [](const auto& one) { return one->queue().next() != nullptr; });
  }

  checkpoint::Section section() override { return checkpoint::section("graphite_slots", slots_); }

 private:
  using Senders = std::vector<std::unique_ptr<GraphiteSender>>;

  /// whisper rounds a stamp down to its slot, so flushes keep to multiples of the interval.
  [[nodiscard]] Nanos stamp_now() const {
    return unix_now() / settings_.interval * settings_.interval;
  }

  /// Returns the time until the next call.
  Nanos flush_when_due() {
    if (const Nanos stamp = stamp_now(); std::exchange(last_stamp_, stamp) != stamp) {
      flush();
    }
    // The wait is capped, so that a step of the clock or a new interval is soon noticed.
    return std::min(settings_.interval - (unix_now() % settings_.interval), 5 * second);
  }

  void flush() {
    if (senders_.empty()) {
      return;
    }
    std::string text =
        graphite_text(context_.snapshot(), settings_.format, slots_, last_stamp_ / second);
    text.shrink_to_fit();
    const auto batch = std::make_shared<const std::string>(std::move(text));
    context_.save();
    for (const auto& sender : senders_) {
      sender->send(batch, settings_.queue_size);
    }
  }

  const GraphiteSettings& settings_;
  Context context_;
  GraphiteHealth own_{context_.own_metrics};
  GraphiteSlots slots_;
  Senders senders_;
  Nanos last_stamp_ = 0;
};

}  // namespace

std::unique_ptr<Exporter> make_exporter(const GraphiteSettings& settings, const Context& context) {
  return std::make_unique<GraphiteExporter>(settings, context);
}

}  // namespace clrtap::exporters
