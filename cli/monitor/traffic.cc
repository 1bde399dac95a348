#include "cli/monitor/traffic.h"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <utility>

namespace lrd::monitor {
namespace {

using Rates = Traffic::Rates;

constexpr Duration kSampleInterval = std::chrono::seconds(1);
// Members report at most twice a second, so anything nearer is the same report again.
constexpr Duration kShortestInterval = std::chrono::milliseconds(400);
constexpr double Rates::* kAll[] = {&Rates::bytes, &Rates::datagrams, &Rates::naks,
                                    &Rates::repairs};

Rates TotalsOf(const v1::MemberReport& report) {
  const auto sum = [&](std::initializer_list<const char*> names) {
    double total = 0;
    for (const char* name : names) {
      const auto found = report.counters().find(name);
      if (found != report.counters().end()) total += found->second;
    }
    return total;
  };
  return {.bytes = sum({"multicast_bytes", "unicast_bytes", "shared_bytes"}),
          .datagrams = sum({"multicast_sent", "unicast_sent"}),
          .naks = sum({"naks_sent"}),
          .repairs = sum({"repairs_sent"})};
}

}  // namespace

void Traffic::OnReports(const std::vector<v1::MemberReport>& reports, Instant now) {
  std::map<std::string, Member> before = std::exchange(members_, {});
  Sample sample;
  for (const v1::MemberReport& report : reports) {
    const Member& last = before[report.name()];
    Member next{report.member(), now - Duration(report.age_ns()), TotalsOf(report)};
    const Duration interval = next.reported - last.reported;
    if (last.id == next.id && interval < kShortestInterval) {
      next = last;
    } else if (last.id == next.id) {
      for (const auto rate : kAll)
        next.rates.*rate = std::max(next.totals.*rate - last.totals.*rate, 0.0) / Seconds(interval);
    }
    members_[report.name()] = next;
    for (const auto rate : kAll) sample.rates.*rate += next.rates.*rate;
    if (report.clock().state() != v1::ClockReport::STATE_ACQUIRING) {
      sample.worst_clock_ns =
          std::max(sample.worst_clock_ns.value_or(0), report.clock().error_bound_ns());
    }
  }
  if (now < next_sample_ || reports.empty()) return;
  next_sample_ = (now < next_sample_ + kSampleInterval ? next_sample_ : now) + kSampleInterval;
  if (history_.size() == kSamples) history_.pop_front();
  history_.push_back(sample);
}

Rates Traffic::RatesOf(const std::string& name) const {
  const auto found = members_.find(name);
  return found == members_.end() ? Rates() : found->second.rates;
}

}  // namespace lrd::monitor
