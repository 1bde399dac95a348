// Saving and restoring runs, with real processes.

#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using ::testing::HasSubstr;

Words Combat(const Words& flags,
             const std::string& file = Runfile("federates/combat/combat.yaml")) {
  Words words = {"run", file, "--trace", "--json"};
  words.insert(words.end(), flags.begin(), flags.end());
  return Lrd(words);
}

// The trace covers every event since time zero, so it tells whether the later ones were the same.
Json Outcome(const Words& command) {
  Process run(command);
  EXPECT_EQ(run.Wait(), 0);
  Json outcome = {{"trace", run.json().at("trace")}};
  for (const Json summary = run.json(); const Json& member : summary.at("federates"))
    outcome[member.at("name").get<std::string>()] = member.at("results");
  return outcome;
}

std::string Refusal(const Words& command) {
  Process run(command);
  EXPECT_NE(run.Wait(), 0);
  return run.err();
}

// Waits until the services there have a run that has started.
void AwaitStart() {
  WaitUntil("the run has started", [] {
    Process status(Lrd({"status"}));
    return status.Wait() == 0 && status.out().find("running") != std::string::npos;
  });
}

TEST(CheckpointsTest, CombatSavedAtHalfTimeAndKilledEndsOnOtherHostsAsIfUnbroken) {
  const Json unbroken = Outcome(Combat({"--seed", "7"}));
  EXPECT_GT(unbroken.at("umpire").at("strays_taken_over"), 0);
  const std::string checkpoint = ScratchPath("half");
  {
    Process run(Combat({"--seed", "7", "--rate", "0.001"}));
    AwaitStart();
    Process save(Lrd({"save", checkpoint, "--at", "300s"}));
    save.WaitFor("waiting for the checkpoint");
    EXPECT_EQ(Process(Lrd({"rate", "200"})).Wait(), 0);
    EXPECT_EQ(save.Wait(), 0);
    EXPECT_THAT(save.out(), HasSubstr("saved at 300s"));
    run.Signal(SIGKILL);
  }
  EXPECT_EQ(Outcome(Combat({"--restore", checkpoint})), unbroken);

  std::string text = Contents(Runfile("federates/combat/combat.yaml"));
  for (int entry = 0; text.find("[./") != std::string::npos; ++entry) {
    text.replace(text.find("[./"), 3,
                 absl::StrCat("[", Runfile("tools/hosts.sh"), ", on, ", entry % 4 + 1, ", ",
                              Runfile("federates/combat/")));
  }
  for (const std::string name : {"scenario.yaml", "air_defence.xml"})
    WriteScratchFile(name, Contents(Runfile("federates/combat/" + name)));
  EXPECT_EQ(Outcome(Combat({"--restore", checkpoint, "--interface", "eth0", "--rate", "1000"},
                           WriteScratchFile("combat.yaml", text))),
            unbroken);
}

TEST(CheckpointsTest, ARunThatIsKilledWhileItSavesAllTheTimeLeavesAWholeCheckpoint) {
  const Json unbroken = Outcome(Combat({}));
  const std::string checkpoint = ScratchPath("newest");
  Words flags = {"--checkpoint-every", "2s", "--checkpoint", checkpoint, "--rate", "100"};
  for (int kills = 0; kills < 3; ++kills) {
    const auto contents = [&] {
      return std::filesystem::exists(checkpoint) ? Contents(checkpoint) : "";
    };
    const std::string before = contents();
    Process run(Combat(flags));
    WaitUntil("there is a new checkpoint", [&] { return contents() != before; });
    run.Signal(SIGKILL);
    if (kills == 0) flags.insert(flags.end(), {"--restore", checkpoint});
  }
  EXPECT_EQ(Outcome(Combat({"--restore", checkpoint, "--checkpoint-every", "100s", "--checkpoint",
                            checkpoint})),
            unbroken);
  EXPECT_EQ(Outcome(Combat({"--restore", checkpoint})), unbroken);
}

TEST(CheckpointsTest, AFileThatDoesNotFitIsRefusedAndNoOtherIsReplaced) {
  const std::string checkpoint = ScratchPath("good");
  Process run(Combat({"--until", "30s", "--checkpoint-every", "20s", "--checkpoint", checkpoint}));
  EXPECT_EQ(run.json().at("checkpoint_ns"), 20'000'000'000);
  const std::string good = Contents(checkpoint);
  const auto restoring = [](const std::string& text) {
    return Refusal(Combat({"--restore", WriteScratchFile("bad", text)}));
  };
  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  EXPECT_THAT(restoring(flipped), HasSubstr("is damaged"));
  EXPECT_THAT(restoring(good.substr(0, good.size() - 1)), HasSubstr("is damaged"));
  EXPECT_THAT(restoring(absl::StrReplaceAll(good, {{"LRD checkpoint 1", "LRD checkpoint 2"}})),
              HasSubstr("has the format 2"));
  EXPECT_THAT(restoring("name: x\n"), HasSubstr("is not an LRD checkpoint"));
  EXPECT_THAT(Refusal(Combat({"--restore", checkpoint, "--until", "10s"})),
              HasSubstr("taken at 20s"));
  EXPECT_THAT(Refusal(Combat({"--restore", checkpoint}, Runfile("federates/examples/hello.yaml"))),
              HasSubstr("of the federation air-defence"));
  WriteScratchFile("air_defence.xml",
                   Contents(Runfile("federates/combat/air_defence.xml")) + "<!-- -->");
  const std::string remodelled = WriteScratchFile(
      "remodelled.yaml",
      "{name: air-defence, fom: air_defence.xml, federates: [{name: a, run: [/bin/true]}]}");
  EXPECT_THAT(Refusal(Combat({"--restore", checkpoint}, remodelled)),
              HasSubstr("another object model"));
  const std::string notes = WriteScratchFile("notes", "mine");
  EXPECT_THAT(Refusal(Combat({"--checkpoint-every", "1s", "--checkpoint", notes})),
              HasSubstr("will not be replaced"));
  EXPECT_EQ(Contents(notes), "mine");
}

TEST(CheckpointsTest, AFederateThatCannotBeSavedIsNamed) {
  const std::string hello = Runfile("federates/examples/hello.yaml");
  Process periodic(
      Lrd({"run", hello, "--checkpoint-every", "1s", "--checkpoint", ScratchPath("never")}));
  EXPECT_EQ(periodic.Wait(), 1);
  EXPECT_THAT(periodic.out() + periodic.err(), HasSubstr("has no callback to save its state"));

  Process run(Lrd({"run", hello, "--rate", "0.001"}));
  AwaitStart();
  EXPECT_THAT(Refusal(Lrd({"save", ScratchPath("never")})),
              HasSubstr("has no callback to save its state"));
  EXPECT_EQ(Process(Lrd({"rate", "max"})).Wait(), 0);
  EXPECT_EQ(run.Wait(), 0);
  EXPECT_FALSE(std::filesystem::exists(ScratchPath("never")));
}

}  // namespace
}  // namespace lrd::testing
