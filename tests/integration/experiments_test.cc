#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/cluster.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Words CsvLines() {
  return absl::StrSplit(Contents(ScratchPath("out/results.csv")), '\n', absl::SkipEmpty());
}

Words Experiment(const std::string& file, Words flags) {
  flags.insert(flags.begin(), {"run", file, "--out", ScratchPath("out"), "--json"});
  return Lrd(flags);
}

std::string Puppet(const std::string& rest) {
  return absl::StrCat("run: [", Runfile("tests/integration/puppet"), "], ", rest);
}

TEST(ExperimentsTest, EachRowIsWhatASingleRunGivesHereOrOnNodes) {
  const Json single = Process(Lrd({"run", Runfile("federates/combat/combat.yaml"), "--seed", "3",
                                   "--trace", "--json"}))
                          .json();
  Process here(Experiment(Runfile("federates/combat/combat.yaml"), {"--seeds", "1..4", "--trace"}));
  EXPECT_EQ(here.Wait(), 0);
  ASSERT_EQ(CsvLines().size(), 5);
  EXPECT_THAT(CsvLines()[3], ::testing::AllOf(::testing::StartsWith("3,finished,"),
                                              HasSubstr(single.at("trace").get<std::string>())));
  EXPECT_THAT(Contents(ScratchPath("out/seed=3/lrd.log")), HasSubstr("(seed 3)"));

  Cluster cluster;
  for (const int host : {2, 3}) cluster.AddNode(host, Runfile("federates/combat/catalogue.yaml"));
  const Json there = Ask({"run", Runfile("federates/combat/combat_on_nodes.yaml"), "--seeds",
                          "1..4", "--out", ScratchPath("there")});
  EXPECT_EQ(there.at("points"), here.json().at("points"));
  EXPECT_EQ(there.at("counts").at("finished"), 4);
}

TEST(ExperimentsTest, OnlyCleanRunsCountInTheMeans) {
  const std::string file =
      TaskFile("t", "until: 10ms",
               {Puppet("name: a, params: {crash_at: 1h}"), Puppet("name: b, on_loss: continue")});
  Process run(Experiment(
      file, {"--seeds", "1,2", "--sweep", "a.crash_at=1h,2ms", "--sweep", "b.crash_at=1h,2ms"}));
  EXPECT_EQ(run.Wait(), 1);
  const Json summary = run.json();
  EXPECT_EQ(summary.at("counts"),
            Json({{"finished", 2}, {"lost", 2}, {"failed", 4}, {"timeout", 0}, {"not_run", 0}}));
  EXPECT_EQ(summary.at("points").at(0).at("results").at("a.steps"),
            Json({{"n", 2}, {"mean", 10}, {"ci95_low", 10}, {"ci95_high", 10}}));
  EXPECT_EQ(summary.at("points").at(1).at("results"), Json::object());
  EXPECT_EQ(CsvLines()[0],
            "seed,param:a.crash_at,param:b.crash_at,status,error,lost,wall_seconds,trace,a.steps,b."
            "steps");
  EXPECT_THAT(CsvLines()[3], ::testing::StartsWith("1,1h,2ms,lost,,b,"));
}

TEST(ExperimentsTest, ARunHasItsOwnFolderAndTimeLimit) {
  WriteScratchFile("model.sh", absl::StrCat("cat input.txt >>output.txt\nexec ",
                                            Runfile("tests/integration/puppet"), "\n"));
  WriteScratchFile("input.txt", "once");
  Process run(Experiment(TaskFile("t", "files: [input.txt]", {"name: a, run: [sh, model.sh]"}),
                         {"--seeds", "1..2", "--time-limit", "3s"}));
  EXPECT_EQ(run.json().at("counts").at("timeout"), 2);
  for (const char* seed : {"1", "2"})
    EXPECT_EQ(Contents(ScratchPath(absl::StrCat("out/seed=", seed, "/output.txt"))), "once");
}

TEST(ExperimentsTest, SweptFilesMayBeAddedButNotChanged) {
  WriteScratchFile("model.sh", absl::StrCat("cat *.map >seen\nexec ",
                                            Runfile("tests/integration/puppet"), "\n"));
  for (const char* name : {"a.map", "b.map"}) WriteScratchFile(name, name);
  const std::string file = TaskFile("t", "until: 0s", {"name: a, run: [sh, model.sh]"});
  for (const char* values : {"a.map=a.map", "a.map=a.map,b.map"})
    EXPECT_EQ(Process(Experiment(file, {"--sweep", values})).Wait(), 0);
  EXPECT_EQ(Contents(ScratchPath("out/a.map=b.map,seed=0/seen")), "b.map");
  WriteScratchFile("a.map", "changed");
  Process again(Experiment(file, {"--sweep", "a.map=a.map"}));
  EXPECT_EQ(again.Wait(), 2);
  EXPECT_THAT(again.err(), HasSubstr("the file a.map has changed"));
}

TEST(ExperimentsTest, ItDoesNotResumeWithAnotherObjectModel) {
  const auto run = [](const char* class_name) {
    WriteScratchFile(
        "fom.xml",
        absl::StrCat(
            "<objectModel><objects><objectClass><name>HLAobjectRoot</name><objectClass><name>",
            class_name, "</name></objectClass></objectClass></objects></objectModel>"));
    const std::string file = TaskFile("t", "until: 0s\nfom: [fom.xml]", {Puppet("name: a")});
    Process process(Experiment(file, {"--seeds", "1..2"}));
    process.Wait();
    return process.err();
  };
  EXPECT_THAT(run("Car"), Not(HasSubstr("has changed")));
  EXPECT_THAT(run("Van"), HasSubstr("the object model has changed"));
}

TEST(ExperimentsTest, ItResumesUnlessTheFederationHasChanged) {
  const std::string file = TaskFile("t", "until: 100ms", {Puppet("name: a")});
  const Words command = Experiment(file, {"--seeds", "1..20", "--jobs", "2"});
  size_t rows = 1;
  for (const int signal : {SIGINT, SIGKILL}) {
    Process run(command);
    WaitUntil("more rows", [&] {
      return std::filesystem::exists(ScratchPath("out/results.csv")) &&
             CsvLines().size() > rows + 1;
    });
    run.Signal(signal);
    EXPECT_EQ(run.Wait(), 128 + signal);
    rows = CsvLines().size();
    EXPECT_THAT(Contents(ScratchPath("out/results.csv")), Not(HasSubstr("failed")));
  }
  const std::string first_log = Contents(ScratchPath("out/seed=1/lrd.log"));
  WriteScratchFile("out/results.csv", "spoilt by a spreadsheet");
  Process rest(command);
  EXPECT_EQ(rest.json().at("counts").at("finished"), 20);
  EXPECT_EQ(CsvLines().size(), 21);
  EXPECT_EQ(Contents(ScratchPath("out/seed=1/lrd.log")), first_log);

  Process other(Experiment(file, {"--seeds", "1..20", "--until", "5ms"}));
  EXPECT_EQ(other.Wait(), 2);
  EXPECT_THAT(other.err(), HasSubstr("the federation has changed"));
  EXPECT_EQ(CsvLines().size(), 21);
}

}  // namespace
}  // namespace lrd::testing
