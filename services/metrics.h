#ifndef LRD_SERVICES_METRICS_H_
#define LRD_SERVICES_METRICS_H_

// Figures for Prometheus. docs/deploy.md lists them.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lrd::services {

// The figures of one scrape.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;
  struct Family {
    std::string help;
    std::vector<std::pair<Labels, double>> samples;
  };

  // "lrd_" is put before the name. One that ends in "_total" is a counter, and any other a gauge.
  void Add(const std::string& name, const char* help, double value, Labels labels = {}) {
    Family& family = families_["lrd_" + name];
    family.help = help;
    family.samples.emplace_back(std::move(labels), value);
  }
  const std::map<std::string, Family>& families() const { return families_; }

 private:
  std::map<std::string, Family> families_;
};

// Serves /metrics over plain HTTP, for as long as it exists.
class MetricsServer {
 public:
  // `address` is HOST:PORT, or PORT for loopback. `collect` runs on another thread.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(
      const std::string& address, std::function<void(Metrics&)> collect);
  virtual ~MetricsServer() = default;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_METRICS_H_
