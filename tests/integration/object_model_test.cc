// Runs with an object model, through the public SDK.

#include <atomic>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""s;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Code = Error::Code;

constexpr char kModel[] = R"(<objectModel>
  <objects><objectClass name="HLAobjectRoot">
    <objectClass name="Vehicle">
      <attribute name="speed" dataType="HLAfloat32BE" order="Receive" transportation="HLAbestEffort"/>
      <objectClass name="Tank"><attribute name="shells" dataType="HLAinteger16BE"/></objectClass>
      <objectClass name="Truck"><attribute name="load" dataType="HLAinteger32BE"/></objectClass>
    </objectClass>
  </objectClass></objects>
  <interactions><interactionClass name="HLAinteractionRoot">
    <interactionClass name="Noise" order="Receive" transportation="HLAbestEffort">
      <parameter name="samples" dataType="HLAopaqueData"/>
    </interactionClass>
  </interactionClass></interactions>
</objectModel>)";

void Drive(Federate& f) {
  const ObjectId tank = f.Register(f.Publish("Tank"), "tank", {{"speed", 1}, {"shells", 9}});
  const ObjectId truck =
      f.Register(f.Publish("HLAobjectRoot.Vehicle.Truck"), "truck", {{"speed", 2}, {"load", 3}});
  f.Step();
  f.Update(tank, {{"shells", 8}});
  f.Update(truck, {{"speed", 4}, {"load", 0}});
  StepToEnd(f);
}

TEST(ObjectModelTest, AnObjectIsSeenAsTheNearestSubscribedClassInTimestampOrder) {
  Federation run(1s);
  run.UseModel(kModel);
  run.Add("driver", {.step = 1s}, Drive);
  std::vector<std::string> base, vehicles, tanks;
  run.Add("base", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Vehicle", [&](const Message& m) {
      EXPECT_TRUE(m.timestamped);
      EXPECT_EQ(m.class_name, "Vehicle");
      if (m.object_name == "tank") {
        EXPECT_EQ(m.At("speed").bytes, std::string_view("\x3f\x80\0\0", 4));
      }
      LogTo(base)(m);
    });
    StepToEnd(f);
  });
  run.Add("both", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Vehicle", LogTo(vehicles));
    f.Subscribe("Tank", LogTo(tanks));
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(
      base, ElementsAre("0 discover tank speed=1", "0 discover truck speed=2", "1 update speed=4"));
  EXPECT_THAT(vehicles, ElementsAre("0 discover truck speed=2", "1 update speed=4"));
  EXPECT_THAT(tanks, ElementsAre("0 discover tank speed=1 shells=9", "1 update shells=8"));
}

TEST(ObjectModelTest, ObjectsMoveToASubclassThatIsSubscribedLaterAndBack) {
  Federation run(9s);
  run.UseModel(kModel);
  run.Add("driver", {.step = 1s}, Drive);
  std::vector<std::string> vehicles, tanks;
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Vehicle", LogTo(vehicles), LogTo(vehicles));
    while (f.Step()) {
      if (f.now() == 2s) {
        vehicles.clear();
        f.Subscribe("Tank", LogTo(tanks), LogTo(tanks));
      }
      if (f.now() == 6s) f.Unsubscribe("Tank");
    }
  });
  run.Finish();
  EXPECT_THAT(vehicles, ElementsAre("2 leave tank", "8 discover tank speed=1"));
  EXPECT_THAT(tanks, ElementsAre("4 discover tank speed=1 shells=8"));
}

TEST(ObjectModelTest, MistakesGetTheNearestName) {
  Federation run(1s);
  run.UseModel(kModel);
  run.Add("a", {.step = 1s}, [](Federate& f) {
    EXPECT_TRUE(f.HasClass("Vehicle.Tank"));
    EXPECT_THAT(ErrorOf(Code::kNotFound, [&] { f.Publish("Tanck"); }), HasSubstr("'Tank'"));
    const Class tank = f.Publish("Tank");
    EXPECT_THAT(ErrorOf(Code::kNotFound, [&] { f.Register(tank, "", {{"shels", 1}}); }),
                HasSubstr("'shells'"));
    EXPECT_THAT(
        ErrorOf(Code::kInvalidArgument, [&] { f.Register(tank, "", {{"shells", 1 << 20}}); }),
        HasSubstr("shells"));
    EXPECT_THAT(ErrorOf(Code::kInvalidArgument, [&] { f.Send(tank, {}); }),
                HasSubstr("a class of objects"));
    f.OnOwnership([](const Ownership&) {});
    EXPECT_THAT(ErrorOf(Code::kNotFound, [&] { f.Offer(f.Register(tank), {"sped"}); }),
                HasSubstr("'speed'"));
  });
  run.Finish();
}

TEST(ObjectModelTest, BestEffortDropsAndCountsWhatAStuckSubscriberHasNoRoomFor) {
  constexpr int kSent = 2000;
  Federation run;
  run.UseModel(kModel);
  std::atomic<bool> sent = false;
  int heard = 0;
  run.Add("source", {.regulating = false, .constrained = false}, [&](Federate& f) {
    const Class noise = f.Publish("Noise");
    f.Synchronize("start");
    const std::string samples(16 << 10, 'n');
    for (int i = 0; i < kSent; ++i) f.Send(noise, {{"samples", Bytes(samples)}});
    sent = true;
    f.Synchronize("end");
  });
  run.Add("stuck", {.regulating = false, .constrained = false}, [&](Federate& f) {
    f.Subscribe("Noise", [&](const Message&) {
      WaitUntil("all is sent", [&] { return sent.load(); });
      ++heard;
    });
    f.Synchronize("start");
    f.Synchronize("end");
  });
  const v1::Group group = run.Finish();
  EXPECT_GT(heard, 0);
  EXPECT_EQ(heard + group.seats(0).outcome().report().counters().at("best_effort_dropped"), kSent);
}

}  // namespace
}  // namespace lrd::testing
