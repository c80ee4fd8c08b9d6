#include "export/prometheus/exporter.hpp"

#include "config/setters.hpp"
#include "export/prometheus/prometheus.hpp"
#include "metrics/app_sums.hpp"

namespace clrtap::exporters {
namespace {

class PrometheusExporter final : public Exporter {
 public:
  PrometheusExporter(const PrometheusSettings& settings, Context context)
      : settings_{settings}, context_{std::move(context)} {}

  void reconfigure() override {
    if (!settings_.sum_by_app) {
      app_sums_ = metrics::AppSums{context_.catalogue};
    }
  }

  std::optional<net::HttpResponse> respond(std::string_view path) override {
    if (path != "/metrics") {
      return std::nullopt;
    }
    metrics::Snapshot now = context_.snapshot();
    if (settings_.sum_by_app) {
      now.subjects = app_sums_.sum(now.subjects, monotonic_now());
    }
    context_.save();
    return {{200, prometheus_text(now), "text/plain; version=0.0.4; charset=utf-8"}};
  }

  void on_expiry(const metrics::Subject& process) override {
    if (settings_.sum_by_app) {
      app_sums_.retire(process, monotonic_now());
    }
  }

  checkpoint::Section section() override { return checkpoint::section("app_sums", app_sums_); }

 private:
  const PrometheusSettings& settings_;
  Context context_;
  metrics::AppSums app_sums_{context_.catalogue};
};

}  // namespace

config::Keys keys(PrometheusSettings& settings) {
  return {.schema = {{"prometheus.sum_by_app", config::flag(settings.sum_by_app)}}};
}

std::unique_ptr<Exporter> make_exporter(const PrometheusSettings& settings,
                                        const Context& context) {
  return std::make_unique<PrometheusExporter>(settings, context);
}

}  // namespace clrtap::exporters
