#include "tests/sim/simulation.h"

#include <algorithm>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/sim/checkers.h"

namespace lrd::sim {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(SimulationTest, KeepsTheGuaranteesOverThousandsOfSeeds) {
  for (uint64_t seed = 1; seed <= 4000; ++seed) {
    const Scenario scenario = Scenario::FromSeed(seed);
    ASSERT_THAT(Check(scenario, Simulate(scenario)), IsEmpty())
        << "see: ./dev bazel run //tests/sim:simulate -- --show --seed " << seed;
  }
}

TEST(SimulationTest, KeepsThemInRareCases) {
  // Throttling beside quiet promises, twice; a joiner and a dead observer; a join during a change
  // of pace; a founder whose only peer leaves before it has started; five in which an object is
  // discovered or inherited while borrowed values are on their way back; a gift to a dead namesake,
  // landing before the start and after it.
  for (const uint64_t seed :
       {4943, 13815, 32719, 39799, 81068, 12051, 26751, 27549, 34146, 34426, 83184, 87436}) {
    const Scenario scenario = Scenario::FromSeed(seed);
    EXPECT_THAT(Check(scenario, Simulate(scenario)), ::testing::IsEmpty()) << seed;
  }
}

TEST(SimulationTest, OneSeedReplaysOneRun) {
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    const Scenario scenario = Scenario::FromSeed(seed);
    const Record first = Simulate(scenario);
    const Record second = Simulate(scenario);
    EXPECT_EQ(first.wall_time, second.wall_time) << seed;
    EXPECT_EQ(first.datagrams, second.datagrams) << seed;
  }
}

Role Talker(const std::string& name, Duration lookahead, Duration step) {
  return {.name = name,
          .publishes = 3,
          .subscribes = 3,
          .lookahead = lookahead,
          .step = step,
          .until = 60ns,
          .computing = 1ms,
          .messages = 30};
}

// The same models under many schedules, each of which must give the sequential run's trace.
void ExpectOneTrace(const std::vector<Role>& roles, const Weather& weather, int schedules) {
  for (int seed = 0; seed < schedules; ++seed) {
    Scenario scenario{.model_seed = 1,
                      .schedule_seed = static_cast<uint64_t>(seed),
                      .roles = roles,
                      .weather = weather};
    Random random(seed);
    for (Role& role : scenario.roles) role.launch = random.UpTo(20ms);
    ASSERT_THAT(Check(scenario, Simulate(scenario)), IsEmpty()) << "schedule " << seed;
  }
}

TEST(SimulationTest, ACycleOfAnInstantLinkAndADelayedOneNeverDeadlocks) {
  ExpectOneTrace({Talker("instant", 0ns, 0ns), Talker("delayed", 3ns, 0ns)},
                 {.loss_percent = 10, .delay = 2ms, .control_delay = 1ms}, 1000);
}

TEST(SimulationTest, FiveSendersAtOneTimestampGiveOneTraceInAnyJoinOrder) {
  std::vector<Role> roles;
  for (const char* name : {"e", "b", "d", "a", "c"}) roles.push_back(Talker(name, 5ns, 5ns));
  ExpectOneTrace(roles, {.delay = 1ms, .control_delay = 1ms}, 100);
}

TEST(SimulationTest, NoGrantOvertakesDataThatIsFarSlowerThanControl) {
  ExpectOneTrace({Talker("a", 1ns, 0ns), Talker("b", 0ns, 3ns), Talker("c", 2ns, 0ns)},
                 {.delay = 20ms}, 100);
}

TEST(SimulationTest, TheCheckersNoticeAWrongFilterTwoOwnersAndAWrongCheckpoint) {
  Scenario scenario{.model_seed = 3,
                    .trade = Scenario::Trade::kRegions,
                    .checkpoint_every = 25ns,
                    .roles = {Talker("a", 2ns, 2ns), Talker("b", 2ns, 2ns), Talker("c", 2ns, 2ns)},
                    .weather = {.delay = 1ms}};
  const auto check_after = [&](auto tamper) {
    Record record = Simulate(scenario);
    EXPECT_THAT(Check(scenario, record), IsEmpty());
    tamper(record);
    return Check(scenario, record);
  };
  EXPECT_THAT(check_after([](Record& record) {
                std::erase_if(record.lives[0].deeds, [](const Deed& d) {
                  return d.told && d.kind == Deed::Kind::kUpdate;
                });
              }),
              Contains(HasSubstr("brute force")));
  EXPECT_THAT(check_after([](Record& record) {
                for (auto& [round, checkpoint] : record.checkpoints) {
                  Part part = *checkpoint.at("a");
                  part.engine.clear_inbox();
                  checkpoint["a"] = std::make_shared<Part>(part);
                }
              }),
              Contains(HasSubstr("restored from")));
  scenario.trade = Scenario::Trade::kOwnership;
  EXPECT_THAT(check_after([](Record& record) {
                for (Life& life : record.lives)
                  std::erase_if(life.deeds,
                                [](const Deed& d) { return d.kind == Deed::Kind::kGaveUp; });
              }),
              Contains(HasSubstr(" until ")));
}

TEST(SimulationTest, TheCheckersNoticeALostADoubledAndAMisplacedMessage) {
  const Scenario scenario{.roles = {Talker("a", 2ns, 2ns), Talker("b", 2ns, 2ns)},
                          .weather = {.delay = 1ms}};
  const auto check_after = [&](auto tamper) {
    Record record = Simulate(scenario);
    auto& told = record.lives[0].told;
    tamper(told, std::ranges::find_if(told, [](const Life::Told& t) {
             return t.event.kind == Event::Kind::kInteraction && t.event.tag > Tag{};
           }));
    return Check(scenario, record);
  };
  EXPECT_THAT(check_after([](auto& told, auto at) { told.erase(at); }),
              Contains(HasSubstr("never got")));
  EXPECT_THAT(check_after([](auto& told, auto at) { told.insert(at, Life::Told(*at)); }),
              Contains(HasSubstr("twice")));
  EXPECT_THAT(check_after([](auto& told, auto at) { std::swap(*at, told.back()); }),
              Contains(HasSubstr("after its grant")));
}

}  // namespace
}  // namespace lrd::sim
