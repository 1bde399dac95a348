#include "services/metrics.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <exception>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "net/address.h"
#include "net/status.h"

namespace lrd::services {
namespace {

class Source final : public prometheus::Collectable {
 public:
  explicit Source(std::function<void(Metrics&)> collect) : collect_(std::move(collect)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Metrics metrics;
    collect_(metrics);
    std::vector<prometheus::MetricFamily> families;
    for (const auto& [name, family] : metrics.families()) {
      families.push_back({name, family.help,
                          name.ends_with("_total") ? prometheus::MetricType::Counter
                                                   : prometheus::MetricType::Gauge});
      for (const auto& [labels, value] : family.samples) {
        prometheus::ClientMetric& metric = families.back().metric.emplace_back();
        metric.counter.value = metric.gauge.value = value;
        for (const auto& [label, text] : labels) metric.label.push_back({label, text});
      }
    }
    return families;
  }

 private:
  std::function<void(Metrics&)> collect_;
};

class Exposed final : public MetricsServer {
 public:
  Exposed(const net::Address& address, std::function<void(Metrics&)> collect)
      : source_(std::make_shared<Source>(std::move(collect))), exposer_(address.ToString()) {
    exposer_.RegisterCollectable(source_);
  }

 private:
  std::shared_ptr<Source> source_;
  prometheus::Exposer exposer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(
    const std::string& address, std::function<void(Metrics&)> collect) {
  LRD_ASSIGN_OR_RETURN(
      const net::Address resolved,
      net::Resolve(absl::StrContains(address, ':') ? address : "127.0.0.1:" + address));
  try {
    return std::make_unique<Exposed>(resolved, std::move(collect));
  } catch (const std::exception&) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot serve metrics at ", resolved.ToString(),
                     "; is that this host's address, and the port free?"));
  }
}

}  // namespace lrd::services
