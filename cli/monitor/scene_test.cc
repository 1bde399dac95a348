#include "cli/monitor/scene.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "cli/monitor/frame.h"
#include "cli/monitor/object_table.h"
#include "cli/monitor/test_messages.h"

namespace lrd::monitor {
namespace {

using cli::Json;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using testing::ElementsAre;
using testing::IsEmpty;

class SceneTest : public testing::Test {
 protected:
  const Object& Find(std::string_view name) const {
    return *scene_.population().Find(TestSender::IdOf(name));
  }

  std::optional<Point> PointOf(std::string_view name) const {
    const std::optional<Location> location = scene_.Locate(Find(name));
    return location ? std::optional(location->point) : std::nullopt;
  }

  Json Header(const FrameQuery& query = {}) const {
    const std::string frame = EncodeFrame(scene_, query);
    const size_t size = net::ByteReader(frame).Fixed<uint32_t>();
    EXPECT_EQ((size + 4) % 8, 0);
    return Json::parse(frame.substr(4, size));
  }

  std::vector<std::string> Names(const TableQuery& query = {}) const {
    std::vector<std::string> names;
    const Json table = ListObjects(scene_, query);
    for (const Json& row : table["rows"]) names.push_back(row["name"]);
    return names;
  }

  Scene scene_;
  TestSender model_{[this](const Message& message) { scene_.OnMessage(message); }};
};

TEST_F(SceneTest, FindsPositionsByTheNamesOfValues) {
  model_.Register("Car", "plain", {{"X", 1}, {"Y", 2.5}});
  model_.Register("Car", "array", {{"position", std::vector{3.0, 4.0, 5.0}}});
  model_.Register("Car", "degrees", {{"latitude", 50.0}, {"longitude", 8.0}});
  model_.Register("Car", "box", {Region{{"y", 0, 2}, {"x", 10, 20}}});
  model_.Register("Car", "both", {{"x", 1}, {"y", 1}, Region{{"x", 9}, {"y", 9}}});
  EXPECT_EQ(PointOf("plain"), (Point{1, 2.5}));
  EXPECT_EQ(PointOf("array"), (Point{3, 4}));
  EXPECT_EQ(PointOf("degrees"), (Point{8, 50}));
  EXPECT_EQ(PointOf("box"), (Point{15, 1}));
  EXPECT_EQ(PointOf("both"), (Point{1, 1}));
  EXPECT_EQ(Header()["placed"], (Json{{"flat", 4}, {"globe", 1}}));
  EXPECT_EQ(Header({.space = Space::kGlobe})["count"], 1);
}

TEST_F(SceneTest, ListsButDoesNotPlaceWhatHasNoUsablePosition) {
  model_.Register("Car", "half", {{"x", 1}});
  model_.Register("Car", "text", {{"x", "here"}, {"y", "there"}, {"Spatial", 3}});
  model_.Register("Car", "lost", {{"x", std::nan("")}, {"y", 0}});
  model_.Register("Car", "endless", {Region{{"x", 0, INFINITY}, {"y", 0, 1}}});
  EXPECT_EQ(Header()["count"], 0);
  EXPECT_EQ(Names().size(), 4);
  model_.Update("Car", "half", {{"y", 2}});
  EXPECT_EQ(PointOf("half"), (Point{1, 2}));
}

TEST_F(SceneTest, ATrackSpansAMinuteOrTwoAtAnyStep) {
  for (const Time step : {Time(10ms), Time(1s)}) {
    model_.Register("Car", "car", {{"x", ToSeconds(model_.time)}, {"y", 0}});
    for (const Time end = model_.time + 300s; model_.time < end;) {
      model_.time += step;
      model_.Update("Car", "car", {{"x", ToSeconds(model_.time)}, {"y", 0}});
    }
    const std::vector<Point>& track = Find("car").track.points();
    EXPECT_LE(track.size(), Track::kMaxPoints);
    EXPECT_NEAR(ToSeconds(model_.time) - track.front().x, 90, 31);
  }
}

TEST_F(SceneTest, SendsTracksOnlyForAFewInViewAndForTheSelected) {
  for (size_t n = 0; n <= FrameQuery::kMostTracks; ++n) {
    model_.Register("Car", std::to_string(n), {{"x", n}, {"y", 0}});
    model_.Update("Car", std::to_string(n), {{"y", 1}});
  }
  EXPECT_EQ(Header()["points"], 0);
  EXPECT_EQ(Header({.selected = 5})["points"], 1);
  const Json near = Header({.lowest = {0, 0}, .highest = {9, 9}});
  EXPECT_EQ(near["points"], 10);
  EXPECT_EQ(near["names"].size(), 10);
}

TEST_F(SceneTest, AnEngagementRunsFromTheSiteAtWhichItsMissilesAppear) {
  model_.Register("Plane", "north-7", {{"number", 7}, {"x", 10}, {"y", 20}});
  model_.Send("Order", {{"battery", 2}, {"target", 7}});
  EXPECT_TRUE(Header()["marks"][0]["from"].is_null());
  model_.Register("Rocket", "7", {{"battery", 2}, {"x", 1}, {"y", 2}});
  model_.Update("Rocket", "7", {{"x", 5}});
  const Json header = Header();
  EXPECT_EQ(header["marks"][0]["from"]["at"], (Json{1, 2}));
  EXPECT_EQ(header["marks"][0]["to"]["at"], (Json{10, 20}));
  EXPECT_EQ(header["sites"][0]["name"], "battery 2");
  EXPECT_EQ(header["feed"][0]["target"], "north-7");
}

TEST_F(SceneTest, AnEngagementFindsATargetThatHasJustGoneAndThenFades) {
  model_.Register("Tank", "red", {{"x", 0}, {"y", 0}});
  model_.Register("Tank", "blue", {{"x", 3}, {"y", 4}});
  model_.Remove("Tank", "blue");
  model_.Send("Hit", {{"shooter_id", TestSender::IdOf("red")}, {"TargetName", "blue"}});
  const Json mark = Header()["marks"][0];
  EXPECT_EQ(mark["from"]["at"], (Json{0, 0}));
  EXPECT_EQ(mark["gone"], true);
  scene_.AdvanceTo(60s);
  EXPECT_THAT(Header()["marks"], IsEmpty());
  EXPECT_EQ(Header()["feed"][0]["shooter"], "red");
}

TEST_F(SceneTest, AReportOfWhereATargetIsIsOnlyABlip) {
  model_.Send("Plot", {{"target", 7}, {"x", 1}, {"y", 2}});
  model_.Send("Order", {{"target_speed", 7}});
  EXPECT_EQ(Header()["engagements"], 0);
  EXPECT_EQ(Header()["blips"].size(), 1);
}

TEST_F(SceneTest, ObjectsLingerAfterTheirFederateUntilTheRunGoesOn) {
  model_.Register("Car", "sold", {});
  model_.Register("Car", "kept", {});
  model_.Remove("Car", "sold");
  model_.time = 1s;
  model_.Remove("Car", "kept");
  scene_.OnDeparture({.name = "model", .time = 1s});
  EXPECT_THAT(Names(), ElementsAre("kept"));
  scene_.AdvanceTo(2s);
  EXPECT_THAT(Names(), IsEmpty());
}

TEST_F(SceneTest, MemoryStaysBoundedAsObjectsAndEngagementsComeAndGo) {
  size_t early = 0;
  for (int n = 0; n < 20'000; ++n) {
    model_.Send("Order", {{"target", n}, {"site", n}});
    model_.Register("Rocket", std::to_string(n), {{"id", n}, {"site", n}, {"x", 0}, {"y", 0}});
    model_.Remove("Rocket", std::to_string(n));
    if (n == 5000) early = scene_.EstimateSize();
  }
  EXPECT_LT(scene_.EstimateSize(), early * 2);
  EXPECT_EQ(scene_.engagements().sites().size(), Engagements::kMostSites);
}

TEST_F(SceneTest, TheTableSearchesSortsAndPages) {
  model_.Register("Car", "car-10", {{"speed", 9}});
  model_.Register("Car", "car-9", {{"speed", 10.5}});
  model_.Register("Bus", "Bus-1", {{"seats", 40}});
  EXPECT_THAT(Names({.sort = "name"}), ElementsAre("Bus-1", "car-9", "car-10"));
  EXPECT_THAT(Names({.sort = ".speed", .descending = true}),
              ElementsAre("car-9", "car-10", "Bus-1"));
  EXPECT_THAT(Names({.search = "bUS"}), ElementsAre("Bus-1"));
  EXPECT_THAT(Names({.class_name = "Car", .first = 1, .count = 5}), ElementsAre("car-9"));
  EXPECT_THAT(Names({.first = 99}), IsEmpty());
  EXPECT_EQ(ListObjects(scene_, {})["rows"][1]["values"], Json::array({"10.5", ""}));
}

TEST_F(SceneTest, KeepsOnlyTheSizeOfALargeValue) {
  model_.Register("Camera", "camera",
                  {{"image", std::vector<uint8_t>(1 << 20)}, {"note", std::string(1000, 'a')}});
  const Json values = DescribeObject(scene_, 1)["values"];
  EXPECT_EQ(values[0][1], "(1048576 bytes of u1)");
  EXPECT_LT(values[1][1].get<std::string>().size(), 200);
  EXPECT_LT(scene_.EstimateSize(), 10'000);
}

}  // namespace
}  // namespace lrd::monitor
