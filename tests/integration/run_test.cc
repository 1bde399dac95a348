// The lrd command, as a user meets it.

#include <csignal>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

TEST(RunTest, PrefixesOutputAndSummarizesResults) {
  Process run(Lrd({"run", PuppetFile("until: 1h", {"name: a, count: 2, params: {typo: 1}"}),
                   "--until", "20ms"}));
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[a-1] discovered a-2\n"));
  EXPECT_THAT(run.out(), ContainsRegex("a-2 +finished +20ms"));
  EXPECT_THAT(run.out(), ContainsRegex("a-2 +steps +20"));
  EXPECT_THAT(run.err(), HasSubstr("never read the parameter 'typo'"));
}

TEST(RunTest, WithJsonStandardOutputIsOneObject) {
  const Json summary =
      Process(Lrd({"run", PuppetFile("until: 5ms", {"name: a"}), "--json"})).json();
  EXPECT_EQ(summary.at("status"), "finished");
  EXPECT_EQ(summary.at("error"), nullptr);
  EXPECT_EQ(Member(summary, "a").at("time_ns"), 5'000'000);
}

TEST(RunTest, AMistakeInTheFileIsBadInput) {
  Process run(Lrd({"run", PuppetFile("untill: 5ms", {"name: a"}), "--json"}));
  EXPECT_EQ(run.Wait(), 2);
  EXPECT_THAT(run.json().at("error"),
              HasSubstr("puppets.yaml:2: unknown key 'untill'; did you mean 'until'?"));
}

TEST(RunTest, AFederateThatDiesFailsTheRunByName) {
  Process run(
      Lrd({"run", PuppetFile("", {"name: a", "name: b, params: {crash_at: 5ms}"}), "--json"}));
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.json().at("error"), HasSubstr("b was lost"));
  EXPECT_EQ(Member(run.json(), "b").at("status"), "lost");
}

TEST(RunTest, AFederateThatNeverJoinsFailsTheRunByName) {
  for (const auto& [command, error] :
       {std::pair("[sleep, 600]", "idle was lost: it did not join within 100ms"),
        {"['true']", "idle was lost: it exited without joining"}}) {
    const std::string timeout = command[1] == 's' ? "100ms" : "100s";
    const std::string file = WriteScratchFile(
        "f.yaml", absl::StrCat("{name: f, join_timeout: ", timeout,
                               ", federates: [{name: idle, run: ", command, "}]}"));
    Process run(Lrd({"run", file}));
    EXPECT_EQ(run.Wait(), 1);
    EXPECT_THAT(run.err(), HasSubstr(error));
  }
}

TEST(RunTest, TheStartWaitsForAnExternalFederateAndNamesIt) {
  Process run(Lrd({"run", PuppetFile("until: 10ms", {"name: a, count: 16"}), "--external", "a-9"}));
  const std::string command = run.WaitFor("start a-9 yourself.*\n +(.*)\n");
  run.WaitFor("a-1 has waited .* for a-9 to join");
  EXPECT_EQ(Process({"sh", "-c", command}).Wait(), 0);
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[a-16] discovered a-9"));
}

TEST(RunTest, LeavesNoProcessBehindHoweverItIsEnded) {
  // Behind a shell, so that it is not lrd's own child.
  const std::string file = WriteScratchFile(
      "f.yaml", absl::StrCat("{name: f, federates: [{name: a, count: 2, run: [sh, -c, '",
                             Runfile("tests/integration/puppet"), "; true']}]}"));
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    Process run(Lrd({"run", file}));
    const pid_t puppets[] = {PidOf(run, "a-1"), PidOf(run, "a-2")};
    WaitForSteps(run, "a-1");
    ASSERT_TRUE(IsRunning(puppets[0]));
    run.Signal(signal);
    EXPECT_EQ(run.Wait(), 128 + signal);
    WaitUntil("the puppets' end", [&] { return std::ranges::none_of(puppets, IsRunning); });
  }
}

TEST(RunTest, MembersOnDifferentHostsLockTheirClocks) {
  Process run(Lrd({"run", PuppetFile("", {"name: a", "name: b", "name: c"}, /*on_hosts=*/true),
                   "--interface", "eth0"}));
  WaitForSteps(run, "a");
  for (const char* name : {"a", "b", "c"}) {
    WaitUntil("the lock",
              [&] { return Member(Status(), name).at("clock").at("state") == "locked"; });
  }
  StopPuppets();
  EXPECT_EQ(run.Wait(), 0);
}

TEST(RunTest, StatusSaysWhenNothingIsListening) {
  ASSERT_EQ(Process(Lrd({"run", PuppetFile("until: 1ms", {"name: a"})})).Wait(), 0);
  Process status(Lrd({"status"}));
  EXPECT_EQ(status.Wait(), 1);
  EXPECT_THAT(status.err(), HasSubstr("through 127.0.0.1:7420: nothing is listening there"));
}

TEST(RunTest, ABenchmarkOfSlowStepsEndsAndAFlagOfAnotherIsRefused) {
  Process slow(Lrd({"bench", "lockstep", "--compute", "600ms", "--seconds", "0.1", "--json"}));
  EXPECT_GT(slow.json().at("steps_per_second"), 0);
  EXPECT_EQ(Process(Lrd({"bench", "ring", "--compute", "1ms"})).Wait(), 2);
}

TEST(RunTest, EveryBenchmarkVerifiesItsMessagesAndGivesItsFigure) {
  for (const auto& [workload, figure] : {std::pair("lockstep", "steps_per_second"),
                                         {"pingpong", "p99_us"},
                                         {"ring", "steps_per_second"},
                                         {"phold", "events_in_all_per_second"},
                                         {"objects", "updates_per_second"},
                                         {"startup", "private_mib"},
                                         {"fanout", "messages_per_second"}}) {
    Process bench(Lrd({"bench", workload, "--seconds", "0.05", "--bytes", "3000", "--json"}));
    EXPECT_EQ(bench.Wait(), 0);
    EXPECT_TRUE(bench.json().at(figure).is_number());
  }
}

}  // namespace
}  // namespace lrd::testing
