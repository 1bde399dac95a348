#include "federates/dis/freeze.h"

#include "federates/dis/test_pdus.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""s;

class FreezeTest : public testing::Test {
 protected:
  Settings settings_{.obey_freeze = true, .announce_freeze = true};
  Freeze freeze_{&settings_};
  Moment now_{.wall = Instant(1s), .utc = 500'000h};
};

TEST_F(FreezeTest, ByDefaultItNeitherObeysNorAnnounces) {
  settings_ = {};
  EXPECT_FALSE(freeze_.OnEvent(Stop(), now_));
  EXPECT_FALSE(freeze_.TakeOrder(now_));
  now_.paused = true;
  EXPECT_FALSE(freeze_.TakeAnnouncement(now_));
}

TEST_F(FreezeTest, ItObeysWhatIsAddressedToItAtItsTimeAndOnceASecond) {
  StopFreeze stop = Stop();
  for (const Id& other : {Id{2, kAll, kAll}, Id{kAll, 5, kAll}, settings_.OwnId(7)}) {
    stop.request.receiver = other;
    EXPECT_FALSE(freeze_.OnEvent(stop, now_));
  }
  stop.request.receiver = settings_.OwnId();
  stop.request.real_time = ClockTime::From(now_.utc + 5s);
  EXPECT_TRUE(freeze_.OnEvent(stop, now_) ==
              Body(Acknowledge{{.receiver = {1, 2, 0}, .number = 41}, true}));
  now_.wall += 4s;
  EXPECT_EQ(freeze_.TakeOrder(now_), std::nullopt);
  now_.wall += 2s;
  EXPECT_EQ(freeze_.TakeOrder(now_), true);
  freeze_.OnEvent(Start(), now_);
  EXPECT_EQ(freeze_.TakeOrder(now_), std::nullopt);
  now_.wall += 1s;
  EXPECT_EQ(freeze_.TakeOrder(now_), false);
}

TEST_F(FreezeTest, ItAnnouncesOnlyWhatTheExerciseDidNotAskFor) {
  freeze_.OnEvent(Stop(), now_);
  freeze_.TakeOrder(now_);
  now_.paused = true;
  EXPECT_FALSE(freeze_.TakeAnnouncement(now_));
  now_.paused = false;
  EXPECT_TRUE(std::holds_alternative<StartResume>(freeze_.TakeAnnouncement(now_).value()));
  EXPECT_FALSE(freeze_.TakeAnnouncement(now_));
  now_.paused = true;
  EXPECT_TRUE(std::holds_alternative<StopFreeze>(freeze_.TakeAnnouncement(now_).value()));
}

}  // namespace
}  // namespace lrd::dis
