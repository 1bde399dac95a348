// Kills, suspensions, partitions and service restarts, on real processes.

#include <csignal>
#include <list>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/text.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kQuickTimeout[] = "silence_timeout: 2s";

Words RunOnHosts(const std::string& settings, const Words& federates) {
  return Lrd({"run", PuppetFile(settings, federates, /*on_hosts=*/true), "--interface", "eth0"});
}

// What the puppet was told of the loss: when it was, and the last step before it.
std::string LossSeenBy(Process& run, const std::string& name, const std::string& lost) {
  return run.WaitFor(absl::StrCat("\\[", name, "\\] lost ", lost, " (.*)\n"));
}

void Finish(Process& run) {
  StopPuppets();
  EXPECT_EQ(run.Wait(), 0);
}

TEST(FaultsTest, SurvivorsOfTwoKillsUnderLossAgreeAndGoOn) {
  Process run(RunOnHosts(
      "", {"name: a", "name: b", "name: c, on_loss: continue", "name: d, on_loss: continue"}));
  WaitForSteps(run, "a");
  Hosts({"loss", "10"});
  WaitForSteps(run, "a");
  for (const pid_t victim : {PidOf(run, "c"), PidOf(run, "d")}) kill(victim, SIGKILL);
  for (const char* lost : {"c", "d"})
    EXPECT_EQ(LossSeenBy(run, "a", lost), LossSeenBy(run, "b", lost));
  Hosts({"loss", "0"});
  WaitForSteps(run, "b");
  Finish(run);
  EXPECT_THAT(run.out(), ContainsRegex("c +lost"));
}

TEST(FaultsTest, AKillThatNoLauncherSeesIsNoticedWithoutTheTimeout) {
  Process run(
      Lrd({"run", PuppetFile("silence_timeout: 1h", {"name: a", "name: b"}), "--external", "b"}));
  Process external({"sh", "-c", run.WaitFor("start b yourself.*\n +(.*)\n")});
  WaitForSteps(run, "a");
  kill(std::stoi(external.WaitFor("pid (\\d+)")), SIGKILL);
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.err(), HasSubstr("b was lost: its process ended without resigning"));
}

TEST(FaultsTest, ARestartedFederateRegainsItsObjectsAtASafeTime) {
  Process run(Lrd(
      {"run", PuppetFile("until: 300ms",
                         {"name: a", "name: b, on_loss: restart, params: {crash_at: 150ms}"})}));
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[a] lost b at 151 after step 150"));
  const std::string after = run.out().substr(run.out().find("incarnation 2"));
  EXPECT_THAT(after, HasSubstr("[b] discovered a"));
  EXPECT_THAT(after, HasSubstr("[b] step 200"));
  EXPECT_THAT(after, Not(HasSubstr("[b] step 100")));
  EXPECT_THAT(after, Not(HasSubstr("[a] discovered b")));
}

TEST(FaultsTest, AFederateThatIsLostAtTheEndIsNotRunAgainAlone) {
  Process run(
      Lrd({"run", PuppetFile("until: 5ms",
                             {"name: a", "name: b, on_loss: restart, params: {crash_at: 5ms}"})}));
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.out(), HasSubstr("the run had ended before it could start again"));
  EXPECT_THAT(run.out() + run.err(), HasSubstr("; the first time, "));
}

TEST(FaultsTest, AnExternalFederateThatEndedDuringAPartitionIsLostOnceItHeals) {
  Words command = RunOnHosts(kQuickTimeout, {"name: a", "name: b"});
  command.insert(command.end(), {"--external", "b"});
  Process run(command);
  Process external({"sh", "-c", run.WaitFor("start b yourself.*\n +(.*)\n")});
  WaitForSteps(run, "a");
  Hosts({"cut", "2"});
  EXPECT_EQ(external.Wait(), 1);
  Hosts({"join", "2"});
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.err(), HasSubstr("b was lost: its process ended"));
}

TEST(FaultsTest, ASuspendedFederateIsNamedAndStaysAMember) {
  Process run(Lrd({"run", PuppetFile(kQuickTimeout, {"name: a", "name: b"})}));
  WaitForSteps(run, "a");
  kill(PidOf(run, "b"), SIGSTOP);
  run.WaitFor("a has waited (?:[4-9]|\\d\\d)s at .* for b to advance");
  const Json status = Status();
  EXPECT_EQ(Member(status, "b").at("status"), "suspended");
  EXPECT_EQ(status.at("chains"), Json::parse(R"([["a", "b"]])"));
  run.WaitFor("suspended: b");
  kill(PidOf(run, "b"), SIGCONT);
  WaitForSteps(run, "b");
  Finish(run);
}

TEST(FaultsTest, AFederateThatComputesForLongIsNamedAndStaysAMember) {
  Process run(
      Lrd({"run", PuppetFile(kQuickTimeout,
                             {"name: a", "name: b, params: {compute_at: 7ms, compute: 6s}"})}));
  run.WaitFor("a has waited \\ds at 7ms for b to advance");
  WaitUntil("the chain", [] {
    Process status(Lrd({"status"}));
    status.Wait();
    return ::testing::Value(status.out(), ContainsRegex("b +running +7ms +1ms(.|\n)*a -> b"));
  });
  WaitForSteps(run, "b");
  Finish(run);
}

TEST(FaultsTest, TheCutOffSideOfAPartitionGetsAnErrorAndNeverAdvancesAlone) {
  Process run(RunOnHosts(kQuickTimeout, {"name: a", "name: b", "name: c, on_loss: continue",
                                         "name: d, on_loss: continue"}));
  WaitForSteps(run, "a");
  Hosts({"cut", "3", "4"});
  const int lost_at = std::stoi(LossSeenBy(run, "a", "c").substr(3));
  EXPECT_EQ(LossSeenBy(run, "a", "d"), LossSeenBy(run, "b", "d"));
  for (const char* name : {"c", "d"}) {
    const std::string error = absl::StrCat(
        "error: ", name, " is cut off at ([.0-9]+m?s): it has lost touch with the registry");
    EXPECT_LE(*model::ParseTime(run.WaitFor(error)), std::chrono::milliseconds(lost_at + 1));
  }
  WaitForSteps(run, "a");
  Hosts({"join", "3", "4"});
  Finish(run);
}

TEST(FaultsTest, ALoneFederateThatFallsSilentIsNamed) {
  Process run(RunOnHosts("", {"name: a"}));
  WaitUntil("a report", [&] { return run.out().find("step 1000") != std::string::npos; });
  Hosts({"cut", "1"});
  run.WaitFor("no word from a");
  EXPECT_EQ(Member(Status(), "a").at("status"), "silent");
  Hosts({"join", "1"});
}

TEST(FaultsTest, AnObserverMayStopAndDieWithoutTouchingTheRun) {
  Process run(
      Lrd({"run", PuppetFile("", {"name: a", "name: b",
                                  "name: viewer, observer: true, params: {observer: true}"})}));
  run.WaitFor("\\[viewer\\] discovered a");
  for (const int signal : {SIGSTOP, SIGKILL}) {
    kill(PidOf(run, "viewer"), signal);
    WaitForSteps(run, "a");
  }
  Finish(run);
}

TEST(FaultsTest, StepsGoOnWhileAnyServiceIsDeadAndJoinsWorkOnceItIsBack) {
  std::map<std::string, std::optional<Process>> services;
  const auto serve = [&](const std::string& name) {
    services[name]
        .emplace(Lrd({"serve", name, "--state", ScratchPath("state")}))
        .WaitFor("serving");
  };
  const Words names = {"registry", "task-group", "time", "data"};
  for (const std::string& name : names) serve(name);
  Process run(
      Lrd({"run", PuppetFile(kQuickTimeout, {"name: a", "name: b"}), "--services", "127.0.0.1"}));
  WaitForSteps(run, "a");
  std::list<Process> guests;
  for (const std::string& name : names) {
    services[name].reset();
    // Each takes 100 ms or more, so the registry is away for longer than any lease that it gave.
    for (int i = 0; i < (name == "registry" ? 30 : 1); ++i) WaitForSteps(run, "a");
    serve(name);
    guests
        .emplace_back(Words{"env", "-C", ScratchPath(""), "LRD_NAME=after-" + name,
                            Runfile("tests/integration/puppet")})
        .WaitFor("discovered b[^$]*step");
  }
  Finish(run);
  for (Process& guest : guests) EXPECT_EQ(guest.Wait(), 0);
}

}  // namespace
}  // namespace lrd::testing
