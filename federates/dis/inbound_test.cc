#include "federates/dis/inbound.h"

#include <utility>

#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class InboundTest : public testing::Test, Inbound::Delegate {
 protected:
  void OnEntity(const EntityState& entity, const EntityState* before) override {
    told_.push_back((before == nullptr ? "new " : "update ") + entity.id.ToString());
    last_ = entity;
  }
  void OnEntityGone(const Id& id) override { told_.push_back("gone " + id.ToString()); }
  void OnEvent(const Body&) override { told_.emplace_back("event"); }
  void OnSkip(Skip skip, std::string_view) override {
    told_.emplace_back(kSkipNames[static_cast<int>(skip)]);
  }

  void Hear(const Body& body, const Header& header = {}, double rate = 1) {
    inbound_.OnDatagram(Serialize({header, body}), now_, rate);
  }
  std::vector<std::string> After(Duration time = 0s) {
    inbound_.OnTick(now_ += time);
    return std::exchange(told_, {});
  }

  Settings settings_;
  Outbound outbound_{&settings_};
  Inbound inbound_{&settings_, &outbound_, this};
  Instant now_{1s};
  std::vector<std::string> told_;
  EntityState last_;
};

TEST_F(InboundTest, AnEntityLastsUntilItIsSilentOrDeactivated) {
  Hear(Tank(3));
  Hear(Tank(4), {.version = 6});
  EXPECT_THAT(After(11s), ElementsAre("new 1:2:3", "new 1:2:4"));
  Hear(Tank(3));
  EXPECT_THAT(After(1s), ElementsAre("update 1:2:3", "gone 1:2:4"));
  EntityState last = Tank(3);
  last.deactivated = true;
  Hear(last);
  Hear(last);
  EXPECT_THAT(After(60s), ElementsAre("update 1:2:3", "gone 1:2:3"));
}

TEST_F(InboundTest, WhatIsSkippedIsCountedAndToldOfOnce) {
  Fire own = Firing();
  own.shot.event = outbound_.EventId("", 0);
  ASSERT_TRUE(outbound_.Set(1, "ours", Tank(9), 0s).ok());
  for (int i = 0; i < 2; ++i) {
    Hear(Tank(), {.exercise = 2});
    Hear(Acknowledge());
    inbound_.OnDatagram("hello", now_, 1);
    Hear(own);
    Hear(Tank(9));
  }
  Hear(Firing());
  EXPECT_THAT(After(),
              ElementsAre("other_exercise", "unsupported", "malformed", "echoes", "event"));
  EXPECT_EQ(inbound_.skipped(Skip::kMalformed), 2);
  EXPECT_EQ(inbound_.skipped(Skip::kEcho), 4);
  EXPECT_EQ(inbound_.taken(), 1);
}

TEST_F(InboundTest, AnOvertakenPduIsSkippedEvenOverTheHourButASetClockIsNot) {
  Hear(Tank(), {.timestamp = 0xfffffff0});
  Hear(Tank(), {.timestamp = 0x10});
  Hear(Tank(), {.timestamp = 0xfffffff8});
  Hear(Tank(), {.timestamp = 0xf0000000});
  EXPECT_THAT(After(1s), ElementsAre("new 1:2:3", "update 1:2:3", "stale", "update 1:2:3"));
  Hear(Tank(), {.timestamp = 0xeffffff0});
  EXPECT_THAT(After(), ElementsAre("update 1:2:3"));
}

TEST_F(InboundTest, EntitiesAndTheRateAreBounded) {
  settings_.max_entities = 2;
  settings_.max_pdus_per_second = 100;
  for (const int number : {1, 2, 3, 1}) Hear(Tank(number));
  EXPECT_THAT(After(1s), ElementsAre("new 1:2:1", "new 1:2:2", "over_entities", "update 1:2:1"));
  // A second's worth at once, and then the rate.
  for (int i = 0; i <= 2000; ++i, now_ += 1ms) Hear(Firing());
  EXPECT_EQ(inbound_.taken(), 3 + 100 + 200);
  EXPECT_EQ(inbound_.skipped(Skip::kOverRate), 2001 - 300);
}

TEST_F(InboundTest, ItExtrapolatesByTheWallClockIfAsked) {
  Hear(Tank(), {}, /*rate=*/2);
  EXPECT_EQ(last_.motion.velocity, (Vector{0.5, 1, 1.5}));
  EXPECT_THAT(After(1s), ElementsAre("new 1:2:3"));
  settings_.extrapolate_every = 2s;
  EXPECT_THAT(After(500ms), IsEmpty());
  EXPECT_THAT(After(500ms), ElementsAre("update 1:2:3"));
  EXPECT_DOUBLE_EQ(last_.motion.location.x, 4e6 + 2 + 8);
}

}  // namespace
}  // namespace lrd::dis
