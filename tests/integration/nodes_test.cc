// Task groups on nodes.

#include <csignal>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
namespace fs = std::filesystem;

std::string StatusOf(const std::string& task) {
  std::string status;
  const Json listed = Ask({"tasks"});
  for (const Json& entry : listed.at("tasks")) {
    if (entry.at("name") == task) status = entry.at("status");
  }
  return status;
}

TEST(NodesTest, TheCombatCaseRunsByModelNamesWithTheSameTrace) {
  const Json expected = CombatTrace();
  Cluster cluster;
  for (const int host : {2, 3, 4})
    cluster.AddNode(host, Runfile("federates/combat/catalogue.yaml"));
  EXPECT_EQ(Ask({"models"}).at("models").size(), 5);
  for (const std::string ways : {"both", "none"}) {
    Hosts({"multicast", "3", ways});
    const Json summary = Ask({"run", Runfile("federates/combat/combat_on_nodes.yaml"), "--trace"});
    EXPECT_EQ(summary.at("trace"), expected) << summary;
    std::set<std::string> nodes;
    for (const Json& federate : summary.at("federates")) nodes.insert(federate.at("node"));
    EXPECT_THAT(nodes, ::testing::ElementsAre("node2", "node3", "node4"));
    EXPECT_EQ(summary.at("warnings").dump().find("unicast is used") != std::string::npos,
              ways == "none");
  }
  Hosts({"multicast", "3", "both"});
  WaitUntil("the task's folder to go", [] { return fs::is_empty(ScratchPath("node2")); });
}

TEST(NodesTest, OneCommandOnEachHostIsEnough) {
  const Json expected = CombatTrace();
  Process node2(NodeCommand(2, Runfile("federates/combat/catalogue.yaml")));
  Process node3(NodeCommand(3, Runfile("federates/combat/catalogue.yaml")));
  node3.WaitFor("waiting for the services");
  for (const int host : {1, 4}) {
    Process run(LrdOn(host, {"run", Runfile("federates/combat/combat_on_nodes.yaml"), "--trace",
                             "--json", "--queue"}));
    EXPECT_EQ(run.json().at("trace"), expected);
  }
}

TEST(NodesTest, ATaskThatCannotBePlacedSaysWhatIsMissing) {
  Cluster cluster;
  cluster.AddNode(2, PuppetCatalogue(), {"--label", "site=lab"});
  const std::pair<const char*, const char*> cases[] = {
      {"model: pupet", "a needs the model pupet, which no node offers; the nearest is 'puppet'"},
      {"model: puppet, version: 2", "the model puppet 2, of which the nodes offer only 1"},
      {"model: puppet, labels: [gpu]", "on a node with the labels gpu=true"},
      {"model: puppet, count: 3", "too few slots, even when idle: none is left for a-3"},
      {"model: puppet, params: {crash: 1s}", "has no parameter 'crash'; did you mean 'crash_at'?"},
      {"model: puppet, params: {crash_at: 5}", "'crash_at' is '5', but must be a time"}};
  std::vector<std::unique_ptr<Process>> runs;
  for (const auto& [entry, error] : cases) {
    runs.push_back(
        std::make_unique<Process>(LrdOn(1, {"run", TaskFile(absl::StrCat("t", runs.size()), "",
                                                            {absl::StrCat("name: a, ", entry)})})));
  }
  for (size_t i = 0; i < runs.size(); ++i) {
    EXPECT_EQ(runs[i]->Wait(), 1);
    EXPECT_THAT(runs[i]->err(), HasSubstr(cases[i].second));
  }
}

TEST(NodesTest, TasksAreDetachedQueuedFollowedAndStopped) {
  Cluster cluster;
  cluster.AddNode(2, PuppetCatalogue());
  const std::string id =
      Ask({"run", TaskFile("endless", "", {"name: a, model: puppet, count: 2"}), "--detach"})
          .at("id");
  EXPECT_EQ(Ask({"run", TaskFile("short", "until: 5ms", {"name: b, model: puppet"}), "--detach",
                 "--queue"})
                .at("status"),
            "queued");
  pid_t pid = 0;
  {
    Process follow(LrdOn(1, {"follow", id}));
    pid = PidOf(follow, "a-1");
    follow.Signal(SIGINT);
    EXPECT_EQ(follow.Wait(), 128 + SIGINT);
  }
  EXPECT_EQ(StatusOf("short"), "queued");
  EXPECT_TRUE(IsRunning(pid));
  Ask({"stop", "endless"});
  EXPECT_EQ(StatusOf("endless"), "stopped");
  WaitUntil("its federate to go", [&] { return !IsRunning(pid); });
  WaitUntil("the other to finish", [] { return StatusOf("short") == "finished"; });
  Process follow(LrdOn(1, {"follow", "short", "--json"}));
  EXPECT_EQ(Member(follow.json(), "b").at("results").at("steps"), 5);
  EXPECT_THAT(follow.err(), HasSubstr("[b] step 0"));
}

TEST(NodesTest, GroupsShareNodesWithoutCrosstalk) {
  const Json expected = CombatTrace();
  Cluster cluster;
  for (const int host : {2, 3, 4})
    cluster.AddNode(host, Runfile("federates/combat/catalogue.yaml"));
  const Words command = {"run", Runfile("federates/combat/combat_on_nodes.yaml"), "--trace",
                         "--json"};
  Process runs[] = {Process(LrdOn(1, command)), Process(LrdOn(2, command)),
                    Process(LrdOn(0, command))};
  for (Process& run : runs) EXPECT_EQ(run.json().at("trace"), expected);
}

TEST(NodesTest, AFederateIsMovedOffADeadNode) {
  for (const bool whole_host : {false, true}) {
    fs::remove_all(ScratchPath("state"));
    Cluster cluster;
    cluster.AddNode(2, PuppetCatalogue());
    Process run(LrdOn(1, {"run", TaskFile("t", "silence_timeout: 3s",
                                          {absl::StrCat("name: local, run: [",
                                                        Runfile("tests/integration/puppet"), "]"),
                                           "name: a, model: puppet, on_loss: restart"})}));
    const pid_t first = PidOf(run, "a");
    run.WaitFor(R"(\[local\] discovered a)");
    cluster.AddNode(3, PuppetCatalogue());
    if (whole_host) Hosts({"cut", "2"});
    cluster.node(2).Signal(SIGKILL);
    run.WaitFor("a is now on node3");
    run.WaitFor(R"(\[a\] pid \d+ incarnation 2)");
    WaitForSteps(run, "a");
    WaitUntil("the first to go", [&] { return !IsRunning(first); });
    Hosts({"join", "2"});
  }
}

TEST(NodesTest, ARunFailsWhenItsOnlyHostDies) {
  Cluster cluster;
  cluster.AddNode(2, PuppetCatalogue());
  Process run(LrdOn(
      1, {"run", TaskFile("t", "silence_timeout: 2s", {"name: a, model: puppet, count: 2"})}));
  WaitForSteps(run, "a-1");
  Hosts({"cut", "2"});
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.err(), HasSubstr("the nodes of all of its federates have gone"));
  Hosts({"join", "2"});
}

TEST(NodesTest, NothingIsLeftBehind) {
  Cluster cluster;
  WriteScratchFile("parent.sh", absl::StrCat("sleep 1000 &\necho pid $!\nexec ",
                                             Runfile("tests/integration/puppet"), " >/dev/null\n"));
  Process& node =
      cluster.AddNode(2, PuppetCatalogue("  - {name: parent, command: [sh, ./parent.sh]}\n"));
  const std::string file = TaskFile("t", "", {"name: a, model: parent"});
  for (const bool kill_the_owner : {true, false}) {
    Process run(LrdOn(1, {"run", file}));
    const pid_t grandchild = std::stoi(run.WaitFor(R"(pid (\d+))"));
    if (kill_the_owner) {
      run.Signal(SIGKILL);
    } else {
      WaitUntil("the start", [] { return StatusOf("t") == "running"; });
      node.Signal(SIGTERM);
      EXPECT_EQ(node.Wait(), 0);
      EXPECT_EQ(run.Wait(), 1);
      EXPECT_THAT(run.err(), HasSubstr("a was lost"));
    }
    WaitUntil("the grandchild to go", [&] { return !IsRunning(grandchild); });
  }
}

TEST(NodesTest, ParametersAreArgumentsAndFilesTravel) {
  Cluster cluster;
  WriteScratchFile(
      "show.sh",
      absl::StrCat("echo \"<$1>\" $(cat \"$2\" maps/deep/big | wc -c)\necho kept >out.txt\nexec ",
                   Runfile("tests/integration/puppet"), "\n"));
  cluster.AddNode(2, PuppetCatalogue("  - {name: show, command: [sh, ./show.sh, 'say={say}', "
                                     "'{input}'], params: {say: text, input: file}}\n"));
  fs::create_directories(ScratchPath("maps/deep"));
  WriteScratchFile("maps/deep/big", std::string(3'000'000, 'x'));
  WriteScratchFile("small.txt", "four");
  const std::string file =
      TaskFile("t", "until: 0s\nfiles: [maps/]",
               {"name: a, model: show, params: {say: '$(echo no); {input} *', input: small.txt}"});
  Process run(LrdOn(1, {"run", file}));
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_THAT(run.out(), HasSubstr("[a] <say=$(echo no); {input} *> 3000004"));
  const fs::path folder = run.WaitFor("wrote on node2 are in (.*)");
  WaitUntil("the inputs to go", [&] { return !fs::exists(folder / "maps"); });
  EXPECT_EQ(Contents(folder / "out.txt"), "kept\n");

  Process astray(LrdOn(1, {"run", file, "--param", "input=../small.txt"}));
  EXPECT_EQ(astray.Wait(), 1);
  EXPECT_THAT(astray.err(), HasSubstr("must be a path that stays within the task's folder"));
}

TEST(NodesTest, DifferentBuildsOfOneVersionAreReported) {
  Cluster cluster;
  for (const int host : {2, 3}) {
    const std::string script = absl::StrCat("v", host, ".sh");
    WriteScratchFile(script,
                     absl::StrCat("exec ", Runfile("tests/integration/puppet"), " # ", host, "\n"));
    cluster.AddNode(
        host, PuppetCatalogue(absl::StrCat("  - {name: twin, command: [sh, ./", script, "]}\n")));
  }
  const std::string file =
      TaskFile("t", "until: 0s", {"name: a, model: twin", "name: b, model: puppet"});
  const std::string warnings = Ask({"run", file}).at("warnings").dump();
  EXPECT_THAT(warnings, HasSubstr("different builds of the model twin 1"));
  EXPECT_THAT(warnings, Not(HasSubstr("puppet")));
  WriteScratchFile("v3.sh", Contents(ScratchPath("v2.sh")));
  WaitUntil("the new build to be seen",
            [] { return Ask({"models"}).at("models").at(1).at("builds").size() == 1; });
  cluster.AddNode(
      3,
      PuppetCatalogue(
          "  - {name: twin, command: [sh, ./v2.sh], params: {n: {type: number, default: 1}}}\n"));
  EXPECT_EQ(Ask({"models"}).at("models").at(1).at("builds").size(), 2);
}

TEST(NodesTest, ANodeHasNothingToDoWithThoseWhoLackItsCredential) {
  Cluster cluster;
  cluster.AddNode(2, PuppetCatalogue());
  const auto as_stranger = [](Words command) {
    command.insert(command.begin(), {"env", "LRD_CREDENTIAL=" + ScratchPath("stranger")});
    return command;
  };
  Process impostor(as_stranger(LrdOn(4, {"serve", "--state", ScratchPath("other")})));
  impostor.WaitFor("serving");
  Process run(as_stranger(
      LrdOn(3, {"run", TaskFile("t", "", {"name: a, model: puppet"}), "--services", "10.88.0.1"})));
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.err(), HasSubstr("another credential"));
  Process misled(NodeCommand(3, PuppetCatalogue(), {"--services", "10.88.0.4"}));
  EXPECT_EQ(misled.Wait(), 1);
  EXPECT_THAT(misled.err(), HasSubstr("another credential"));

  cluster.services().Signal(SIGTERM);
  EXPECT_EQ(cluster.services().Wait(), 0);
  cluster.node(2).WaitFor("waiting for the services");
  EXPECT_THAT(Ask({"nodes"}).at("error").dump(), HasSubstr("no services answered on eth0"));
  EXPECT_THAT(cluster.node(2).err(), Not(HasSubstr("running")));
}

TEST(NodesTest, MetricsCoverServicesNodesAndFederates) {
  Cluster cluster({"--metrics", "9100"});
  cluster.AddNode(2, PuppetCatalogue(), {"--metrics", "9100"});
  const std::string id =
      Ask({"run", TaskFile("t", "", {"name: a, model: puppet"}), "--detach"}).at("id");
  const std::string labels = absl::StrCat("{federate=\"a\",federation=\"", id, "\"} ");
  WaitUntil("a report", [&] {
    return Fetch(1, "9100", "/metrics").find("lrd_federate_time_seconds" + labels) !=
           std::string::npos;
  });
  EXPECT_THAT(Fetch(1, "9100", "/metrics"),
              ::testing::AllOf(HasSubstr("\nlrd_slots_used 1\n"),
                               HasSubstr("# TYPE lrd_calls_total counter"),
                               HasSubstr("lrd_tasks{state=\"running\"} 1")));
  EXPECT_THAT(Fetch(2, "9100", "/metrics"),
              ::testing::AllOf(HasSubstr("\nlrd_node_federates 1\n"),
                               HasSubstr("lrd_federate_resident_bytes" + labels)));
}

}  // namespace
}  // namespace lrd::testing
