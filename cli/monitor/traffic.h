#ifndef LRD_CLI_MONITOR_TRAFFIC_H_
#define LRD_CLI_MONITOR_TRAFFIC_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/time.h"
#include "proto/time.pb.h"

namespace lrd::monitor {

// Turns the members' counters into rates, and keeps two minutes of their sums.
class Traffic {
 public:
  static constexpr size_t kSamples = 120;

  // Each for a second of real time.
  struct Rates {
    double bytes = 0;  // Of the streams, by any path.
    double datagrams = 0;
    double naks = 0;
    double repairs = 0;
  };
  struct Sample {
    Rates rates;
    std::optional<int64_t> worst_clock_ns;  // Of the clocks that have a bound.
  };

  // The newest report of each member that is running.
  void OnReports(const std::vector<v1::MemberReport>& reports, Instant now);

  // Between its last two reports.
  Rates RatesOf(const std::string& name) const;
  // One a second, the oldest first.
  const std::deque<Sample>& history() const { return history_; }

 private:
  struct Member {
    uint32_t id = 0;
    Instant reported;
    Rates totals;
    Rates rates;
  };

  std::map<std::string, Member> members_;
  std::deque<Sample> history_;
  Instant next_sample_;
};

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_TRAFFIC_H_
