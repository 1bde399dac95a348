#include "federates/dis/outbound.h"

#include <set>

#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class OutboundTest : public testing::Test {
 protected:
  static EntityState Flying(double x, double speed = 100) {
    return {
        .motion = {.algorithm = Algorithm::kFpw, .location = {x, 0, 0}, .velocity = {speed, 0, 0}}};
  }
  void Set(const EntityState& state, uint64_t object = 1, const char* name = "one") {
    ASSERT_TRUE(outbound_.Set(object, name, state, now_.time).ok());
  }
  // What is sent in so much real time.
  std::vector<EntityState> Run(Duration time = Outbound::kTick) {
    std::vector<EntityState> sent;
    for (; time > 0s; time -= Outbound::kTick) {
      for (const Body& body : outbound_.Take(now_)) sent.push_back(std::get<EntityState>(body));
      now_.wall += Outbound::kTick;
      if (!now_.paused) now_.time += Outbound::kTick * static_cast<int>(now_.rate);
    }
    return sent;
  }

  Settings settings_;
  Outbound outbound_{&settings_};
  Moment now_{Instant(1s)};
};

TEST_F(OutboundTest, WhatGoesAsPredictedSendsOnlyHeartbeatsAtAnyRate) {
  now_.rate = 10;
  std::vector<EntityState> sent;
  for (int second = 0; second < 11; ++second) {
    Set(Flying(1000 * second));
    for (const EntityState& state : Run(1s)) sent.push_back(state);
  }
  ASSERT_THAT(sent, SizeIs(3));
  EXPECT_DOUBLE_EQ(sent[1].motion.location.x, 5000);
  EXPECT_DOUBLE_EQ(sent[1].motion.velocity.x, 1000);
  EXPECT_DOUBLE_EQ(Run(5s).at(0).motion.location.x, 15000);
}

TEST_F(OutboundTest, EachThresholdAndAnyOtherChangeSendsOne) {
  EntityState state = Flying(0, 0);
  const auto sends = [&] {
    Set(state);
    return Run().size();
  };
  EXPECT_EQ(sends(), 1);
  state.motion.location.y = 0.9;
  EXPECT_EQ(sends(), 0);
  state.motion.location.y = 1.1;
  EXPECT_EQ(sends(), 1);
  state.motion.orientation.z = 2.9 * kDegree;
  EXPECT_EQ(sends(), 0);
  state.motion.orientation.z = 3.1 * kDegree;
  EXPECT_EQ(sends(), 1);
  state.parts = Tank().parts;
  EXPECT_EQ(sends(), 1);
  // With no further update, it strays a metre in two seconds.
  state.motion.velocity.x = 0.5;
  Set(state);
  EXPECT_THAT(Run(1900ms), IsEmpty());
  EXPECT_THAT(Run(300ms), SizeIs(1));
  state.motion.location.x = 1.1;
  state.motion.velocity.x = 0;
  EXPECT_EQ(sends(), 1);
}

TEST_F(OutboundTest, APauseFreezesEntitiesAndTheirHeartbeatsGoOn) {
  Set(Flying(0));
  Run(1s);
  now_.paused = true;
  const std::vector<EntityState> sent = Run(6s);
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_TRUE(sent[1].motion.frozen);
  EXPECT_DOUBLE_EQ(sent[1].motion.location.x, 100);
  now_.paused = false;
  EXPECT_FALSE(Run(200ms).at(0).motion.frozen);
}

TEST_F(OutboundTest, ARemovedEntityIsDeactivatedAndThenKnownForATimeOut) {
  Set(Tank());
  Run();
  outbound_.Remove(1, now_);
  const std::vector<EntityState> sent = Run(11s);
  ASSERT_THAT(sent, SizeIs(1));
  EXPECT_TRUE(sent[0].deactivated);
  EXPECT_TRUE(outbound_.IsEcho(Tank()));
  EXPECT_EQ(outbound_.IdOf("one"), Tank().id);
  Run(2s);
  EXPECT_FALSE(outbound_.IsEcho(Tank()));
  EXPECT_EQ(outbound_.IdOf("one"), std::nullopt);
}

TEST_F(OutboundTest, AnIdThatIsTakenIsReplacedAndOneThatIsFreedPassesOn) {
  Set(Tank());
  Set(Tank(), 2, "two");
  EXPECT_EQ(outbound_.IdOf("two"), settings_.OwnId(1));
  Run();
  outbound_.Remove(1, now_);
  Set(Tank(), 3, "three");
  EXPECT_THAT(Run(), testing::ElementsAre(Tank()));
  EXPECT_EQ(outbound_.NameOf(Tank().id), "three");
}

TEST_F(OutboundTest, ABurstIsSpreadOutAndNumbersCanRunOut) {
  for (uint64_t object = 0; object < kLastNumber; ++object) Set(Flying(0), object);
  EXPECT_TRUE(absl::IsResourceExhausted(outbound_.Set(kLastNumber, "", Flying(0), 0s)));
  std::set<Id> ids;
  for (int tick = 0; tick <= kLastNumber / 200; ++tick) {
    const std::vector<EntityState> sent = Run();
    EXPECT_LE(sent.size(), 200);
    for (const EntityState& state : sent) ids.insert(state.id);
  }
  EXPECT_EQ(ids.size(), kLastNumber);
}

TEST_F(OutboundTest, EventsGetIdsThatPairThemAndRequestsDoNotGoRound) {
  const Id event = outbound_.EventId("a", 1);
  EXPECT_NE(outbound_.EventId("b", 1), event);
  EXPECT_EQ(outbound_.EventId("a", 1), event);
  EXPECT_NE(outbound_.EventId("", 0), outbound_.EventId("", 0));

  StopFreeze again = Stop();
  again.request.origin = {8, 8, 0};
  outbound_.Send(Stop(), now_.wall);
  outbound_.Send(again, now_.wall);
  const std::vector<Body> sent = outbound_.Take(now_);
  ASSERT_THAT(sent, SizeIs(1));
  EXPECT_TRUE(outbound_.IsEcho(sent[0]));
  EXPECT_FALSE(outbound_.IsEcho(Stop()));
  Run(3s);
  outbound_.Send(Stop(), now_.wall);
  EXPECT_THAT(outbound_.Take(now_), SizeIs(1));
}

}  // namespace
}  // namespace lrd::dis
