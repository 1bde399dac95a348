#include "cli/monitor/traffic.h"

#include <gtest/gtest.h>

namespace lrd::monitor {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr Instant kStart(100s);

v1::MemberReport Report(uint32_t member, uint64_t bytes, Duration age = 0s) {
  v1::MemberReport report;
  report.set_name("radar");
  report.set_member(member);
  report.set_age_ns(age.count());
  (*report.mutable_counters())["shared_bytes"] = bytes;
  return report;
}

TEST(TrafficTest, ARateGoesByWhenTheReportsCameAndNotWhenTheyWereFetched) {
  Traffic traffic;
  traffic.OnReports({Report(1, 1000)}, kStart);
  traffic.OnReports({Report(1, 3000, 200ms)}, kStart + 700ms);
  EXPECT_EQ(traffic.RatesOf("radar").bytes, 4000);
  traffic.OnReports({Report(1, 3000, 900ms)}, kStart + 1400ms);
  EXPECT_EQ(traffic.RatesOf("radar").bytes, 4000);
  EXPECT_EQ(traffic.history().back().rates.bytes, 4000);
}

TEST(TrafficTest, ARestartedMemberBeginsAfreshAndOneThatHasGoneCountsNoMore) {
  Traffic traffic;
  traffic.OnReports({Report(1, 10)}, kStart);
  traffic.OnReports({Report(2, 9000)}, kStart + 1s);
  EXPECT_EQ(traffic.RatesOf("radar").bytes, 0);
  traffic.OnReports({Report(2, 9500)}, kStart + 2s);
  EXPECT_EQ(traffic.RatesOf("radar").bytes, 500);
  traffic.OnReports({}, kStart + 3s);
  EXPECT_EQ(traffic.RatesOf("radar").bytes, 0);
}

TEST(TrafficTest, KeepsASampleASecondForTwoMinutes) {
  Traffic traffic;
  for (int n = 0; n < 40; ++n) traffic.OnReports({Report(1, 0)}, kStart + n * 250ms);
  EXPECT_EQ(traffic.history().size(), 10);
  for (int n = 40; n < 1000; ++n) traffic.OnReports({Report(1, 0)}, kStart + n * 250ms);
  EXPECT_EQ(traffic.history().size(), Traffic::kSamples);
}

}  // namespace
}  // namespace lrd::monitor
