#include "federates/dis/settings.h"

#include <fstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<Settings> Read(const std::string& text) {
  const std::string path = testing::TempDir() + "dis.yaml";
  std::ofstream(path) << text;
  return ReadSettings(path);
}

TEST(SettingsTest, ReadsUnitsAndTypesAndTheTimeOutFollowsTheHeartbeat) {
  const Settings settings = *Read(R"(
Heartbeat: 10s
direction: OUT
orientation-threshold-deg: 90
origin: {latitude: -45, longitude: 10}
classes:
  Ship: {type: "1:3:225:6", force: Neutral, unit: nmi, east: e})");
  EXPECT_EQ(settings.timeout, std::chrono::seconds(24));
  EXPECT_FALSE(settings.takes_in());
  EXPECT_DOUBLE_EQ(settings.orientation_threshold, -2 * settings.origin.latitude);
  const FlatClass& ship = settings.classes.at(0);
  EXPECT_EQ(ship.type, (EntityType{1, 3, 225, 6}));
  EXPECT_EQ(ship.force, 3);
  EXPECT_EQ(ship.unit, 1852);
  EXPECT_EQ(ship.east + ship.north, "ey");
}

TEST(SettingsTest, AMistakeIsNamedWithItsLine) {
  for (const auto& [text, error] : {
           std::pair("port: 3000\nexcercise: 2",
                     ":2: unknown key 'excercise'; did you mean 'exercise'"),
           {"version: 5", "from 6 to 7"},
           {"heartbeat: 0s", "from 10ms to 1h"},
           {"classes: {A: {type: 1}}", "needs 'origin'"},
           {"origin: {latitude: 0, longitude: 0}\nclasses: {A: {type: 1.256}}",
            ":2: '1.256' is not an entity type"},
       }) {
    EXPECT_THAT(Read(text).status().message(), HasSubstr(error));
  }
}

}  // namespace
}  // namespace lrd::dis
