// Standby services, on a real etcd.

#include <csignal>
#include <filesystem>
#include <future>
#include <iostream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/etcd/election.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;

constexpr char kUrl[] = "etcd://10.88.0.254:2379";

class FailoverTest : public ::testing::Test {
 protected:
  FailoverTest()
      : etcd_({Runfile("external/lrd_env/etcd"), "--data-dir", ScratchPath("etcd"),
               "--listen-client-urls", "http://10.88.0.254:2379", "--advertise-client-urls",
               "http://10.88.0.254:2379", "--listen-peer-urls", "http://127.0.0.1:2380"}) {
    etcd_.WaitFor("serving insecure client requests");
  }

  static Words Serve(int host, Words names = {}) {
    names.insert(names.begin(), "serve");
    names.insert(names.end(), {"--store", kUrl});
    return LrdOn(host, names);
  }

  // A federate joins, and steps with the others.
  static void ExpectAJoin(const std::string& name, Instant since) {
    Words command = OnHost(
        4, {"env", "LRD_INTERFACE=eth0", "LRD_NAME=" + name, Runfile("tests/integration/puppet")});
    command.insert(command.begin(), {"env", "-C", ScratchPath("")});
    Process joiner(command);
    joiner.WaitFor("discovered a");
    std::cout << name << " joined after " << Seconds(Now() - since) << " s\n";
    WriteScratchFile("stop", "");
    EXPECT_EQ(joiner.Wait(), 0);
    std::remove(ScratchPath("stop").c_str());
  }

  static services::Etcd OpenEtcd() {
    return *services::Etcd::Open(kUrl, *net::LoadOrCreateCredential(""));
  }

  Process etcd_;
};

TEST_F(FailoverTest, KillingTheActiveServicesCostsNoStepAndNoState) {
  for (const bool whole_host : {false, true}) {
    Process active(Serve(1));
    active.WaitFor("serving");
    Process standby(Serve(2));
    standby.WaitFor("standing by");
    // Neither the node nor the run is told of the standby.
    Process node(NodeCommand(3, PuppetCatalogue(), {"--services", "10.88.0.1", "--slots", "3"}));
    WriteScratchFile("input", std::string(2'500'000, 'x'));
    Process run(
        LrdOn(0, {"run",
                  TaskFile("t", "files: input",
                           {"name: a, model: puppet", "name: b, model: puppet, on_loss: restart"}),
                  "--services", "10.88.0.1", "--queue", "--json"}));
    WaitForSteps(run, "a");
    const pid_t a = PidOf(run, "a");

    if (whole_host) Hosts({"cut", "1"});
    active.Signal(SIGKILL);
    ExpectAJoin("late", Now());
    standby.WaitFor("has taken over");
    kill(PidOf(run, "b"), SIGKILL);
    run.WaitFor(R"(\[b\] pid \d+ incarnation 2)");
    WaitForSteps(run, "b");
    WriteScratchFile(std::filesystem::read_symlink(absl::StrCat("/proc/", a, "/cwd"))
                             .lexically_relative(ScratchPath("")) /
                         "stop",
                     "");
    const Json summary = run.json();
    EXPECT_EQ(summary.at("status"), "finished");
    // A puppet fails if it misses a step.
    EXPECT_EQ(Member(summary, "a").at("incarnation"), 1);
    EXPECT_EQ(Member(summary, "late").at("status"), "finished");
    standby.Signal(SIGTERM);
    EXPECT_EQ(standby.Wait(), 0);
    Hosts({"join", "1"});
  }
}

TEST_F(FailoverTest, AnExperimentGoesOnWithTheStandby) {
  Process active(Serve(1));
  active.WaitFor("serving");
  Process standby(Serve(2));
  standby.WaitFor("standing by");
  Process node(NodeCommand(3, PuppetCatalogue()));
  Process run(LrdOn(4, {"run", TaskFile("t", "until: 200ms", {"name: a, model: puppet"}), "--seeds",
                        "1..12", "--out", ScratchPath("out"), "--json", "--queue"}));
  WaitUntil("a row", [] { return std::filesystem::exists(ScratchPath("out/results.csv")); });
  active.Signal(SIGKILL);
  EXPECT_EQ(run.json().at("counts").at("finished"), 12);
}

TEST_F(FailoverTest, EachServiceFailsOverByItselfAndAStalledLeaderStandsDown) {
  Process others(Serve(1, {"registry", "task-group", "data"}));
  others.WaitFor("serving");
  Process active(Serve(2, {"time"}));
  active.WaitFor("serving");
  Process standby(Serve(3, {"time"}));
  standby.WaitFor("standing by");
  // Any copy's address leads to the leaders.
  Process run(LrdOn(0, {"run",
                        TaskFile("t", "",
                                 {absl::StrCat("name: a, cwd: /, run: [",
                                               Runfile("tests/integration/puppet"), "]")}),
                        "--services", "10.88.0.3:7422"}));
  WaitForSteps(run, "a");
  EXPECT_EQ(Ask({"rate", "0.5"}).at("rate"), 0.5);
  active.Signal(SIGSTOP);
  standby.WaitFor("has taken over");
  active.Signal(SIGCONT);
  active.WaitFor(R"(deposed[^]*standing by)");
  EXPECT_EQ(Ask({"status"}).at("federations").at(0).at("rate"), 0.5);
  ExpectAJoin("late", Now());
}

TEST_F(FailoverTest, ALeaderThatIsRestartedAtOnceKeepsItsNodes) {
  std::optional<Process> active(Serve(1));
  active->WaitFor("serving");
  Process node(NodeCommand(3, PuppetCatalogue()));
  Process run(LrdOn(2, {"run", TaskFile("t", "", {"name: a, model: puppet"}), "--queue"}));
  WaitForSteps(run, "a");
  // It stands by until its own old lease has run out.
  active.emplace(Serve(1));
  active->WaitFor("has taken over|serving");
  ExpectAJoin("late", Now());
  WaitForSteps(run, "a");
}

TEST_F(FailoverTest, WithoutEtcdARunStepsOnAndTheServicesComeBack) {
  Process active(Serve(1));
  active.WaitFor("serving");
  const std::string puppet =
      absl::StrCat("cwd: /, run: [", Runfile("tests/integration/puppet"), "]");
  Process run(LrdOn(2, {"run", TaskFile("t", "", {"name: a, " + puppet, "name: b, " + puppet}),
                        "--services", "10.88.0.1"}));
  WaitForSteps(run, "a");
  etcd_.Signal(SIGSTOP);
  active.WaitFor("nobody can join until it is back");
  EXPECT_THAT(Ask({"tasks"}).at("error").dump(), HasSubstr("lost touch with etcd"));
  WaitForSteps(run, "a");
  etcd_.Signal(SIGCONT);
  ExpectAJoin("late", Now());
}

TEST_F(FailoverTest, ADeposedLeaderCannotWrite) {
  std::promise<void> end;
  int refusals = 0;
  const auto enter = [&](const std::string& address) {
    // Its own thread is held, as if the process had not yet heard.
    const auto on_deposed = [&refusals, test = std::this_thread::get_id(),
                             ended = end.get_future().share()] {
      if (std::this_thread::get_id() == test) {
        ++refusals;
      } else {
        ended.wait();
      }
    };
    return *services::Election::Enter(
        OpenEtcd(), {{"service"}, address, [](const std::string&) {}, on_deposed});
  };
  const auto first = enter("first");
  services::Store store = *first->OpenStore("rows");
  const std::string large(3'000'000, 'x');
  store.Put("large", large + "earlier");
  store.Put("large", large);
  store.Put("erased", large);
  store.Erase("erased");
  store.Put("row", "a secret");
  EXPECT_EQ(OpenEtcd().Read("state/rows/")->size(), 4);

  OpenEtcd().Revoke(OpenEtcd().Read("live/")->at("leader/service").lease);
  const auto second = *services::Election::Enter(
      OpenEtcd(), {{"service"}, "second", [](const std::string&) {}, [] {}});
  EXPECT_TRUE(second->has_won());
  store.Put("row", "stale");
  store.Erase("large");
  EXPECT_EQ(refusals, 2);
  EXPECT_TRUE(second->OpenStore("rows")->TakeRows() ==
              (services::Store::Rows{{"large", large}, {"row", "a secret"}}));
  EXPECT_EQ(Process({"grep", "-r", "a secret", ScratchPath("etcd")}).Wait(), 1);
  end.set_value();
}

}  // namespace
}  // namespace lrd::testing
