#include "clock/synchronizer.h"

#include <random>

#include "gtest/gtest.h"

namespace lrd::clock {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;

// A beacon sender, and a member whose counter is hours off and runs 80 ppm fast.
class SynchronizerTest : public testing::Test {
 protected:
  SynchronizerTest() {
    sender_.SetSender(1, now_);
    member_.SetSender(1, Counter());
  }

  Duration Counter() const { return 7h + now_ + now_ * 80 / 1'000'000; }
  void Travel() { now_ += 20us + random_() % 40 * 1us; }

  void Round() {
    now_ = *sender_.next_beacon();
    const Packet beacon = *Packet::Parse(sender_.MaybeBeacon(now_)->Serialize());
    Travel();
    const Packet request = *member_.OnPacket(1, beacon, Counter(), Counter());
    Travel();
    const Packet response = *sender_.OnPacket(2, request, now_, now_);
    Travel();
    member_.OnPacket(1, response, Counter(), Counter());
  }

  Duration Error() const { return abs(member_.Read(Counter()).time - sender_.Read(now_).time); }
  State state() const { return member_.Read(Counter()).state; }

  Duration now_ = 100s;
  std::seed_seq seed_{3};
  std::mt19937 random_{seed_};
  Synchronizer sender_{1, Synchronizer::kDefaultLockBound};
  Synchronizer member_{2, Synchronizer::kDefaultLockBound};
};

TEST_F(SynchronizerTest, LocksAfterTenRoundsAndStaysWithinItsBound) {
  for (int round = 1; round <= 200; ++round) {
    Round();
    EXPECT_EQ(state(), round < 10 ? State::kAcquiring : State::kLocked) << round;
    EXPECT_LE(Error(), member_.Read(Counter()).error_bound) << round;
  }
  EXPECT_LT(Error(), 10us);
}

TEST_F(SynchronizerTest, HoldsOverOnItsFrequencyWhenTheBeaconsStop) {
  for (int round = 0; round < 100; ++round) Round();
  now_ += 5s;
  EXPECT_EQ(state(), State::kHoldover);
  EXPECT_LT(Error(), 100us);  // It would be 400us without the frequency.
}

TEST_F(SynchronizerTest, TakesOverWithoutAJump) {
  for (int round = 0; round < 20; ++round) Round();
  const Duration before = member_.Read(Counter()).time;
  member_.SetSender(2, Counter());
  EXPECT_EQ(member_.Read(Counter()).time, before);
  EXPECT_TRUE(member_.MaybeBeacon(Counter()).has_value());
}

}  // namespace
}  // namespace lrd::clock
