#include "federates/sdk/wait_policy.h"

#include "gtest/gtest.h"

namespace lrd::sdk {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;

// How many yields of this length a wait makes before it sleeps, up to 10,000.
int YieldsBeforeSleep(Duration length, size_t peers, bool progress) {
  WaitPolicy policy;
  Instant now = Now();
  policy.OnProgress(now);
  int yields = 0;
  for (; yields < 10'000 && policy.ShouldYield(now); ++yields, now += length) {
    policy.OnYielded(now, now + length, peers);
    if (progress) policy.OnProgress(now + length);
  }
  return yields;
}

TEST(WaitPolicyTest, SleepsWhenNothingComes) { EXPECT_EQ(YieldsBeforeSleep(1us, 1, false), 200); }

TEST(WaitPolicyTest, SleepsWhenOtherWorkKeepsTheCore) {
  EXPECT_EQ(YieldsBeforeSleep(3ms, 1, true), 3);
}

TEST(WaitPolicyTest, TriesLessAndLessWhileOtherWorkGoesOn) {
  WaitPolicy policy;
  int yields = 0;
  for (Instant now = Now(), end = now + 10'000ms; now < end; now += 3ms) {
    policy.OnProgress(now);
    if (!policy.ShouldYield(now)) continue;
    policy.OnYielded(now, now + 3ms, 1);
    ++yields;
  }
  EXPECT_GT(yields, 10);
  EXPECT_LT(yields, 20);
}

TEST(WaitPolicyTest, KeepsYieldingToManyPeers) {
  EXPECT_EQ(YieldsBeforeSleep(3ms, 63, true), 10'000);
}

// How many of 10,000 waits begin with a spin, if each that is a multiple of `slow` outlasts it.
int WaitsThatSpin(int slow) {
  SpinPolicy policy;
  const Instant now = Now();
  int spins = 0;
  for (int wait = 1; wait <= 10'000; ++wait) {
    policy.OnWait();
    if (policy.ShouldSpin(now)) ++spins;
    if (wait % slow == 0) {
      EXPECT_FALSE(policy.ShouldSpin(now + 10us));
    }
  }
  return spins;
}

TEST(SpinPolicyTest, SpinsWhileThatMostlyEndsTheWait) { EXPECT_GT(WaitsThatSpin(50), 9'500); }

TEST(SpinPolicyTest, OnlyTriesNowAndThenIfItOftenFails) {
  EXPECT_LT(WaitsThatSpin(1), 100);
  EXPECT_LT(WaitsThatSpin(3), 300);
}

}  // namespace
}  // namespace lrd::sdk
