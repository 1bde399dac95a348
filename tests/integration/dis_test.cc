// `lrd dis` between a real federation and an exercise, both of which the test takes part in.

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "federates/dis/network.h"
#include "federates/dis/rpr.h"
#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lrd/federate.h"
#include "net/files.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using dis::Body;
using dis::EntityState;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::HasSubstr;

// Another application in the exercise.
class Peer {
 public:
  explicit Peer(const dis::Settings& settings = {})
      : network_(dis::Network::Open(settings).value()) {}

  void Send(const std::string& datagram) { ASSERT_TRUE(network_.Send(datagram).ok()); }
  void Send(const Body& body, const dis::Header& header = {}) {
    Send(dis::Serialize({header, body}));
  }

  // All the PDUs of that type so far.
  template <typename T>
  std::vector<T> Heard() {
    while (network_.Receive([&](std::string_view datagram, const net::Address&) {
      types_.insert(datagram[2]);
      while (!datagram.empty()) {
        if (auto pdu = dis::TakePdu(datagram); pdu.ok()) heard_.push_back(*std::move(pdu));
      }
    })) {
    }
    std::vector<T> all;
    for (const dis::Pdu& pdu : heard_) {
      if (const T* body = std::get_if<T>(&pdu.body)) all.push_back(*body);
    }
    return all;
  }
  const dis::Header& last_header() const { return heard_.back().header; }
  const std::set<int>& types() const { return types_; }

 private:
  dis::Network network_;
  std::vector<dis::Pdu> heard_;
  std::set<int> types_;
};

std::vector<Field> FieldsOf(const Record& record) {
  std::vector<Field> fields;
  for (const auto& [name, value] : record) fields.emplace_back(name, value);
  return fields;
}

// A run with services of its own, whose one federate is the test. Bridges are started by hand.
class DisTest : public ::testing::Test {
 protected:
  void StartRun(const std::string& settings = "rate: 1") {
    const std::string fom = absl::StrCat("fom: [", Runfile("federates/dis/rpr_subset.xml"), "]\n");
    run_.emplace(LrdOn(0, {"run", TaskFile("exercise", fom + settings, {"name: model"}),
                           "--external", "model", "--services", "10.88.0.1"}));
    run_->WaitFor("start model yourself");
    model_.emplace(
        Options{.step = 20ms, .name = "model", .services = "10.88.0.1", .interface = "eth0"});
    for (const char* name : {"GroundVehicle", "Aircraft"}) {
      model_->Subscribe(
          name,
          [this](const Message& m) {
            if (m.kind == Message::Kind::kDiscover) names_[m.object] = m.object_name;
            for (const Value& value : m.values())
              objects_[names_[m.object]][std::string(value.name)] = value.As<Datum>();
          },
          [this](const Message& m) { objects_.erase(names_[m.object]); });
    }
    for (const std::string_view name : dis::kInteractionClasses) {
      model_->Subscribe(name, [this](const Message& m) {
        Record record;
        for (const Value& value : m.values()) record.emplace_back(value.name, value.As<Datum>());
        interactions_.emplace_back(record);
      });
    }
  }

  // On a test host, with DIS on that host's network.
  Process& StartBridge(const std::string& settings = "", Words flags = {}, int host = 2) {
    const std::string name = absl::StrCat("dis-", host);
    flags.insert(
        flags.begin(),
        {"dis", WriteScratchFile(name + ".yaml", "interface: eth0\n" + settings), "--name", name});
    Process& bridge = bridges_.try_emplace(host, LrdOn(host, flags)).first->second;
    StepUntil("the bridge", [&] { return bridge.err().find("bridging") != std::string::npos; });
    // The model's subscriptions and the bridge's take effect within a few steps.
    const Time settled = model_->now() + 200ms;
    StepUntil("a few steps", [&] { return model_->now() >= settled; });
    return bridge;
  }

  void StepUntil(const std::string& what, const std::function<bool()>& condition) {
    WaitUntil(what, [&] {
      do {
        if (!model_->advancing()) model_->RequestStep();
        model_->Poll();
      } while (!model_->advancing() && model_->now() + 20ms < model_->SimulationTime());
      return condition();
    });
  }

  // Returns what it has counted.
  std::string Stop(Process& bridge) {
    bridge.Signal(SIGTERM);
    StepUntil("its counts", [&] { return bridge.err().find("DIS: ") != std::string::npos; });
    EXPECT_EQ(bridge.Wait(), 0);
    return bridge.WaitFor("DIS: (.*)");
  }

  void TearDown() override {
    if (!model_) return;
    model_->Resign();
    for (auto& [host, bridge] : bridges_) bridge.Wait();
    EXPECT_EQ(run_->Wait(), 0);
  }

  Cluster cluster_;
  std::optional<Process> run_;
  std::optional<Federate> model_;
  std::map<int, Process> bridges_;
  std::map<ObjectId, std::string> names_;
  std::map<std::string, std::map<std::string, Datum>> objects_;
  std::vector<Datum> interactions_;
};

TEST_F(DisTest, TheExerciseComesInAndNoneOfItGoesBack) {
  Peer peer({.interface = "eth0"});
  StartRun();
  Process& bridge = StartBridge("timeout: 1h");
  peer.Send("not a PDU");
  peer.Send(dis::Tank(8), {.exercise = 2});
  peer.Send(dis::Acknowledge());
  peer.Send(dis::ToDatagrams({.version = 6},
                             {dis::Tank(), dis::Firing(), dis::Hit(), dis::Stop(), dis::Start()},
                             1400)
                .at(0));
  StepUntil("all of it", [&] { return interactions_.size() == 4 && !objects_.empty(); });

  std::map<std::string, Datum> tank = objects_.at("dis:1:2:3");
  EXPECT_EQ(tank["ForceIdentifier"], "Opposing");
  EXPECT_EQ(tank["DamageState"], "Destroyed");
  EXPECT_EQ(tank["EntityType"]["CountryCode"], 222);
  EXPECT_EQ(tank["Spatial"]["SpatialRVW"]["WorldLocation"]["Z"], -4.5e6);
  EXPECT_EQ(
      tank["ArticulatedParametersArray"][0]["ParameterValue"]["ArticulatedParts"],
      (Record{{"Class", "PrimaryTurretNumber1"}, {"TypeMetric", "Azimuth"}, {"Value", 0.75}}));
  EXPECT_THAT(interactions_, ::testing::Contains(::testing::Truly([](const Datum& d) {
                return d.Find("DetonationResultCode") != nullptr &&
                       d["FiringObjectIdentifier"] == "dis:1:2:3";
              })));

  // It changes its class, and then it goes.
  EntityState changed = dis::Tank();
  changed.type.domain = 2;
  peer.Send(changed);
  StepUntil("an aircraft", [&] {
    return !objects_.empty() && objects_.begin()->second.contains("LandingLightsOn");
  });
  changed.deactivated = true;
  peer.Send(changed);
  StepUntil("its removal", [&] { return objects_.empty(); });
  EXPECT_FALSE(model_->pace().paused);
  EXPECT_EQ(Stop(bridge), "sent=0 taken=7 unsupported=1 malformed=1 other_exercise=1");
  EXPECT_THAT(bridge.err(), HasSubstr("skipped a PDU from 10.88.0.254:"));
}

TEST_F(DisTest, EveryTypeOfEntityFitsTheShippedModelAndTimesOut) {
  Peer peer({.interface = "eth0"});
  StartRun();
  Process& bridge = StartBridge("timeout: 500ms");
  for (uint8_t number = 0; number < 70; ++number) {
    EntityState entity = dis::Tank(number);
    entity.type = {static_cast<uint8_t>(number / 7), static_cast<uint8_t>(number % 7)};
    entity.motion.algorithm = dis::Algorithm(number % 11);
    entity.appearance = 0xff5fffff;
    peer.Send(entity);
  }
  StepUntil("a tank and an aircraft to come and go",
            [&] { return names_.size() == 2 && objects_.empty(); });
  EXPECT_EQ(Stop(bridge), "sent=0 taken=70");
}

TEST_F(DisTest, TheFederationGoesOutByMulticastOnTimeAndNoEchoComesBack) {
  Peer peer({.interface = "eth0", .address = "239.1.2.3", .port = 3001});
  StartRun();
  const Class vehicle = model_->Publish("GroundVehicle");
  const Class fire = model_->Publish("WeaponFire");
  Process& bridge = StartBridge(
      "heartbeat: 100ms\ntimeout: 1h\nbundle: true",
      {"--address", "239.1.2.3", "--port", "3001", "--dis-version", "6", "--exercise", "9"});
  EntityState tank = dis::Tank();
  tank.motion = {.location = tank.motion.location, .orientation = tank.motion.orientation};
  const ObjectId object = model_->Register(vehicle, "tank", FieldsOf(dis::ToAttributes(tank)));
  const Time fire_at = model_->now() + 1s;
  model_->SendAt(fire_at, fire,
                 {{"FiringObjectIdentifier", "tank"}, {"TargetObjectIdentifier", "dis:4:5:6"}});
  StepUntil("the shot", [&] { return !peer.Heard<dis::Fire>().empty(); });
  EXPECT_GE(model_->SimulationTime(), fire_at - 100ms);
  StepUntil("heartbeats", [&] { return peer.Heard<EntityState>().size() >= 3; });
  EXPECT_THAT(peer.Heard<EntityState>(), ::testing::Each(tank));
  EXPECT_EQ(peer.last_header().version, 6);
  EXPECT_EQ(peer.last_header().exercise, 9);
  const dis::Fire shot = peer.Heard<dis::Fire>().at(0);
  EXPECT_EQ(shot.shot.shooter, tank.id);
  EXPECT_EQ(shot.shot.target, (dis::Id{4, 5, 6}));

  for (const Body& body : {Body(tank), Body(shot), Body(dis::Tank(9))})
    peer.Send(body, {.exercise = 9});
  StepUntil("what is no echo", [&] { return !objects_.empty(); });
  model_->Remove(object);
  StepUntil("its last PDU", [&] { return peer.Heard<EntityState>().back().deactivated; });
  EXPECT_THAT(Stop(bridge), HasSubstr("taken=1 echoes=2"));
}

TEST_F(DisTest, TwoBridgesOnOneNetworkMakeNoLoop) {
  Peer peer({.interface = "eth0"});
  StartRun();
  Process& first = StartBridge("timeout: 1s\nheartbeat: 100ms");
  Process& second = StartBridge("timeout: 1s\nheartbeat: 100ms\napplication: 9", {}, 3);
  for (const Body& body : {Body(dis::Tank()), Body(dis::Firing()), Body(dis::Stop())})
    peer.Send(body);
  StepUntil("the tank to come and go", [&] { return !names_.empty() && objects_.empty(); });
  EXPECT_THAT(Stop(first), HasSubstr("sent=1 "));
  EXPECT_THAT(Stop(second), HasSubstr("sent=1 "));
  EXPECT_EQ(peer.Heard<dis::StopFreeze>().size(), 2);
}

TEST_F(DisTest, WhenToldToItObeysAFreezeAndAnnouncesAPause) {
  Peer peer({.interface = "eth0"});
  StartRun();
  StartBridge("announce_freeze: true", {"--obey-freeze"});
  peer.Send(dis::Stop());
  StepUntil("the pause", [&] { return model_->pace().paused; });
  peer.Send(dis::Start());
  StepUntil("its end", [&] { return !model_->pace().paused; });
  const Time later = model_->now() + 200ms;
  StepUntil("more steps", [&] { return model_->now() > later; });
  EXPECT_TRUE(peer.Heard<dis::StopFreeze>().empty());
  EXPECT_THAT(peer.types(), ::testing::ElementsAre(dis::Acknowledge::kType));
  for (const char* command : {"pause", "resume"}) {
    Process change(LrdOn(0, {command}));
    StepUntil(command, [&] {
      return command[0] == 'p' ? !peer.Heard<dis::StopFreeze>().empty()
                               : !peer.Heard<dis::StartResume>().empty();
    });
    EXPECT_EQ(change.Wait(), 0);
  }
}

TEST_F(DisTest, ItLeavesARunThatIsNotPacedWithoutFailingIt) {
  StartRun();
  Process& bridge = StartBridge();
  Process change(LrdOn(0, {"rate", "max"}));
  StepUntil("its refusal",
            [&] { return bridge.err().find("this run is not paced") != std::string::npos; });
  EXPECT_EQ(bridge.Wait(), 1);
}

Words RunCombat(Words flags) {
  setenv("PATH", (Runfile("cli") + ":" + net::Environment("PATH")).c_str(), 1);
  flags.insert(flags.begin(),
               {"run", Runfile("federates/combat/combat_dis.yaml"), "--trace", "--json"});
  return Lrd(flags);
}

TEST(DisCombatTest, TheCombatCaseCanBeWatchedWithoutChangingIt) {
  Peer peer;
  Process run(RunCombat({"--rate", "100", "--until", "300s"}));
  WaitUntil("the end", [&] {
    peer.Heard<dis::Fire>();
    return !run.out().empty();
  });
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_EQ(run.json().at("trace"), Process(Lrd({"run", Runfile("federates/combat/combat.yaml"),
                                                 "--until", "300s", "--trace", "--json"}))
                                        .json()
                                        .at("trace"));

  // The first wave takes off within 10 km, each way, of 30 km west and 115 km north.
  const dis::Vector base = dis::ToGeocentric({37.636 * dis::kDegree, -122.24 * dis::kDegree, 3000});
  std::set<int> forces;
  int cruising = 0;
  double nearest = INFINITY;
  std::set<dis::Id> seen;
  for (const EntityState& state : peer.Heard<EntityState>()) {
    forces.insert(state.force);
    seen.insert(state.id);
    if (state.marking == dis::Marking::Ascii("north/80"))
      nearest = std::min(nearest, Length(state.motion.location - base));
    cruising += std::abs(Length(state.motion.velocity) - 300 * 100) < 100;
  }
  EXPECT_THAT(forces, ::testing::ElementsAre(1, 2));
  EXPECT_GT(seen.size(), 200);
  EXPECT_GE(cruising, 80);
  EXPECT_LT(nearest, 25e3);
}

TEST(DisCombatTest, WhatItCannotBridgeItSaysWhy) {
  Process unpaced(RunCombat({"--rate", "max", "--until", "3000s"}));
  unpaced.WaitFor("this run is not paced");
  EXPECT_EQ(unpaced.Wait(), 0);

  Process bare(
      Lrd({"run", TaskFile("bare", "rate: 1",
                           {absl::StrCat("name: dis, run: [", Runfile("cli/lrd"), ", dis]")})}));
  EXPECT_EQ(bare.Wait(), 1);
  bare.WaitFor("the run has no class BaseEntity.PhysicalEntity. Put the RPR FOM");

  EXPECT_THAT(dis::Network::Open({.address = "10.88.0.1"}).status().message(),
              HasSubstr("--dis-interface"));
}

}  // namespace
}  // namespace lrd::testing
