// The combat case repeats exactly, wherever its federates run and whatever the network does.

#include <list>
#include <regex>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;

Json RunCombat(const std::string& file, Words flags) {
  flags.insert(flags.begin(), {"run", file, "--trace", "--json"});
  Process run(Lrd(flags));
  EXPECT_EQ(run.Wait(), 0);
  return run.json();
}

Json OnOneHost(Words flags = {}) {
  return RunCombat(Runfile("federates/combat/combat.yaml"), std::move(flags));
}

// The shipped file, with its entries dealt out among test hosts.
std::string SpreadOverHosts(int hosts = 4) {
  std::string text = Contents(Runfile("federates/combat/combat.yaml"));
  for (int entry = 0; text.find("[./") != std::string::npos; ++entry) {
    text.replace(text.find("[./"), 3,
                 absl::StrCat("[", Runfile("tools/hosts.sh"), ", on, ", entry % hosts + 1, ", ",
                              Runfile("federates/combat/")));
  }
  WriteScratchFile("scenario.yaml", Contents(Runfile("federates/combat/scenario.yaml")));
  WriteScratchFile("air_defence.xml", Contents(Runfile("federates/combat/air_defence.xml")));
  return WriteScratchFile("combat.yaml", text);
}

uint64_t Total(const Json& summary, const std::string& counter) {
  uint64_t total = 0;
  for (const Json& member : summary.at("federates"))
    total += member.at("counters").at(counter).get<uint64_t>();
  return total;
}

TEST(CombatTest, PrintsTheOutcomeOfAtLeast200EntitiesOver600Seconds) {
  Process run(Lrd({"run", Runfile("federates/combat/combat.yaml")}));
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[umpire] Outcome after 600 s"));
  EXPECT_GE(std::stoi(run.WaitFor(R"(\[umpire\] all +(\d+))")), 200);
  EXPECT_THAT(run.err(), ::testing::Not(HasSubstr("warning")));
}

TEST(CombatTest, OneSeedGivesOneTraceAndAnotherSeedAnother) {
  const Json first = OnOneHost({"--seed", "7"});
  for (const char* transport : {"auto", "multicast", "unicast"}) {
    const Json again = OnOneHost({"--seed", "7", "--transport", transport});
    EXPECT_EQ(again.at("trace"), first.at("trace")) << transport;
    EXPECT_EQ(Total(again, "shared_bytes") > 1'000'000, transport == std::string("auto"));
    EXPECT_EQ(Member(again, "umpire").at("results"), Member(first, "umpire").at("results"));
  }
  EXPECT_NE(OnOneHost({"--seed", "8"}).at("trace"), first.at("trace"));
}

TEST(CombatTest, FourHostsAndFourServiceProcessesGiveTheSameTraceOverMulticast) {
  const std::map<std::string, Json> expected = {{"7", OnOneHost({"--seed", "7"}).at("trace")},
                                                {"8", OnOneHost({"--seed", "8"}).at("trace")}};
  std::list<Process> services;
  for (int host = 1; const char* name : {"registry", "task-group", "time", "data"}) {
    services
        .emplace_back(OnHost(host++, Lrd({"serve", name, "--interface", "eth0", "--services",
                                          "10.88.0.1", "--state", ScratchPath(name)})))
        .WaitFor("serving");
  }
  const std::string file = SpreadOverHosts();
  for (const auto& [loss, seed] : {std::pair("0", "7"), {"0", "8"}, {"5", "7"}}) {
    SCOPED_TRACE(absl::StrCat(loss, "% loss, seed ", seed));
    Hosts({"loss", loss});
    // Any one service's address leads to the others.
    const Json summary =
        RunCombat(file, {"--seed", seed, "--interface", "eth0", "--services", "10.88.0.3:7422"});
    EXPECT_EQ(summary.at("trace"), expected.at(seed));
    const Json attackers = Member(summary, "attackers").at("counters");
    EXPECT_GT(attackers.at("multicast_bytes"), 1'000'000);
    // Only a region, and a class with a single subscriber, go by unicast.
    EXPECT_LT(Member(summary, "command-post").at("counters").at("unicast_bytes"), 10'000);
    if (loss[0] != '0') {
      EXPECT_GT(Total(summary, "repairs_sent"), 100);
    }
  }
  Hosts({"loss", "0"});
}

TEST(CombatTest, AMixtureOfSharedMemoryAndMulticastGivesTheSameTrace) {
  const Json expected = OnOneHost({"--transport", "unicast"}).at("trace");
  for (const char* loss : {"5", "0"}) {
    Hosts({"loss", loss});
    const Json summary = RunCombat(SpreadOverHosts(2), {"--interface", "eth0"});
    EXPECT_EQ(summary.at("trace"), expected);
    for (const char* counter : {"shared_bytes", "multicast_bytes"})
      EXPECT_GT(Total(summary, counter), 1'000'000) << counter;
  }
}

TEST(CombatTest, AMistakeInTheScenarioIsReportedWithItsLine) {
  const std::string file = SpreadOverHosts();
  WriteScratchFile("scenario.yaml", "waves: []\nradars: []\nbateries: []\n");
  Process run(Lrd({"run", file, "--interface", "eth0"}));
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.out(),
              HasSubstr("scenario.yaml:3: unknown key 'bateries'; did you mean 'batteries'?"));
}

}  // namespace
}  // namespace lrd::testing
