#include "federates/dis/rpr.h"

#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

class RprTest : public testing::Test {
 protected:
  Settings settings_;
  Outbound outbound_{&settings_};
};

TEST_F(RprTest, AnEntityComesBackUnderEveryAlgorithmWithTheRatesThatItUses) {
  for (uint8_t number = 0; number <= 10; ++number) {
    EntityState tank = Tank();
    Motion& motion = tank.motion;
    motion.algorithm = Algorithm{number};
    RprEntity entity;
    entity.Update(ToAttributes(tank), Duration(5));
    if (!Moves(motion.algorithm))
      motion = {.location = motion.location, .orientation = motion.orientation};
    if (!Accelerates(motion.algorithm)) motion.acceleration = {};
    if (!Rotates(motion.algorithm)) motion.angular_velocity = {};
    EXPECT_TRUE(entity.state() == tank) << int{number};
    EXPECT_EQ(entity.moved_at(), Duration(5));
  }
}

TEST_F(RprTest, AnUpdateHasOnlyWhatChangedAndTheRestIsKept) {
  const EntityState before = Tank();
  EntityState after = before;
  after.appearance ^= 0x1000;
  after.parts.pop_back();
  const Record update = ToAttributes(after, &before);
  EXPECT_THAT(update, ElementsAre(Key("ArticulatedParametersArray"), Key("HeadLightsOn")));
  RprEntity entity;
  entity.Update(ToAttributes(before), Duration(1));
  entity.Update(update, Duration(2));
  EXPECT_TRUE(entity.state() == after);
  EXPECT_EQ(entity.moved_at(), Duration(1));
}

TEST_F(RprTest, AttributesMayComeInAnyOrder) {
  RprEntity entity;
  entity.Update({{"AfterburnerOn", true}, {"Spatial", Record{{"DeadReckoningAlgorithm", 0}}}}, {});
  EXPECT_FALSE(entity.is_placed());
  entity.Update({{"EntityType", Record{{"EntityKind", 1}, {"Domain", 2}}}}, {});
  EXPECT_EQ(entity.state().appearance, 1 << 16);
  EXPECT_EQ(entity.state().alternate_type, (EntityType{1, 2}));
}

TEST_F(RprTest, TheClassGoesByKindAndDomain) {
  EXPECT_EQ(ClassOf({1, 3}), "Platform.SurfaceVessel");
  EXPECT_EQ(ClassOf({1, 9}), "Platform.MultiDomainPlatform");
  EXPECT_EQ(ClassOf({3, 1, 225, 1}), "Lifeform.Human");
  EXPECT_EQ(ClassOf({3, 1, 0, 200}), "Lifeform.NonHuman");
  EXPECT_EQ(ClassOf({4, 2}), kEntityClass);
}

TEST_F(RprTest, RequestsComeBack) {
  for (const Body& request : {Body(Start()), Body(Stop())})
    EXPECT_TRUE(ToEvent(ToInteraction(request, outbound_), outbound_) == request);
  const Datum stop = ToInteraction(Stop(), outbound_).parameters;
  EXPECT_EQ(stop["RunInternalSimulationClock"], true);
  EXPECT_EQ(stop["UpdateAttributes"], false);
  EXPECT_EQ(stop["ReflectValues"], true);
}

TEST_F(RprTest, AShotNamesItsEntitiesAndGoesOutOnlyIfAFederateIssuedIt) {
  ASSERT_TRUE(outbound_.Set(1, "ours", {.id = Round().target}, {}).ok());
  for (Body body : {Body(Firing()), Body(Hit())}) {
    Interaction interaction = ToInteraction(body, outbound_);
    EXPECT_EQ(Datum(interaction.parameters)["TargetObjectIdentifier"], "ours");
    EXPECT_EQ(Datum(interaction.parameters)["FiringObjectIdentifier"], "dis:1:2:3");
    EXPECT_FALSE(ToEvent(interaction, outbound_));

    for (auto& [name, value] : interaction.parameters) {
      if (name == "EventIdentifier")
        value = Record{{"EventCount", 7}, {"IssuingObjectIdentifier", "ours"}};
    }
    Shot& shot = std::holds_alternative<Fire>(body) ? std::get<Fire>(body).shot
                                                    : std::get<Detonation>(body).shot;
    shot.event = settings_.OwnId(1);
    EXPECT_TRUE(ToEvent(interaction, outbound_) == body);
  }
}

}  // namespace
}  // namespace lrd::dis
