// Paced runs. These check that nothing is early, and never how soon it comes.

#include <atomic>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/text.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::ContainsRegex;

TEST(RealTimeTest, NoGrantIsEarlyAndACockpitFollowsTheTimeAndSeesAges) {
  Federation run(600ms);
  run.settings().set_rate(2);
  run.Add("model", {.step = 10ms}, [](Federate& f) {
    const Class tick = f.Publish("Tick", Order::kReceive);
    while (f.Step()) {
      EXPECT_NE(f.ReadClock().state, ClockReading::State::kAcquiring);
      EXPECT_GE(f.ReadClock().time, f.now() / 2);
      EXPECT_GE(f.SimulationTime(), f.now());
      f.Send(tick, {{"clock", f.ReadClock().time}});
    }
    f.Synchronize("end");
  });
  run.Add("events", {}, [](Federate& f) {
    EXPECT_TRUE(f.NextEvent(400ms));
    EXPECT_GE(f.ReadClock().time, 200ms);
  });
  run.Add("cockpit", {.regulating = false, .constrained = false}, [](Federate& f) {
    int ticks = 0;
    f.Subscribe("Tick", [&](const Message& m) {
      ++ticks;
      EXPECT_GT(m.age.value_or(0s), 0s);
      EXPECT_LE(m.age, f.ReadClock().time - m.Get<Time>("clock"));
    });
    Time next = 0s;
    for (; f.SleepUntil(next); next += 100ms) EXPECT_GE(f.ReadClock().time, next / 2);
    EXPECT_EQ(next, 700ms);
    f.Synchronize("end");
    EXPECT_EQ(ticks, 61);
  });
  run.Finish();
}

// "slow" takes three steps' time over one of its steps.
v1::Group RunWithAnOverrun(v1::Settings::OverrunPolicy policy, Time& took) {
  Federation run(3s);
  run.settings().set_rate(1);
  run.settings().set_on_overrun(policy);
  for (const std::string name : {"slow", "quick"}) {
    run.Add(name, {.step = 300ms}, [&, name](Federate& f) {
      try {
        while (f.Step()) {
          if (name == "slow" && f.now() == 300ms) std::this_thread::sleep_for(900ms);
        }
        if (name == "slow") took = f.ReadClock().time;
      } catch (const Error& error) {
        EXPECT_EQ(policy, v1::Settings::OVERRUN_POLICY_FAIL) << error.what();
      }
    });
  }
  return run.Wait();
}

TEST(RealTimeTest, AnOverrunIsCountedByNameAndThePolicyIsApplied) {
  Time took{0};
  const v1::Group caught_up = RunWithAnOverrun(v1::Settings::OVERRUN_POLICY_CATCH_UP, took);
  EXPECT_EQ(caught_up.seats(0).outcome().report().overruns(), 1);
  EXPECT_EQ(caught_up.seats(1).outcome().report().overruns(), 0);
  EXPECT_EQ(RunWithAnOverrun(v1::Settings::OVERRUN_POLICY_SLIP, took).error(), "");
  EXPECT_GE(took, 3600ms);
  EXPECT_THAT(RunWithAnOverrun(v1::Settings::OVERRUN_POLICY_FAIL, took).error(),
              ContainsRegex("slow was lost: it overran: it took .* at 300ms, and had 300ms"));
}

TEST(RealTimeTest, PauseResumeAndRateActOnEveryoneAtOneTime) {
  for (const char* rate : {"rate: 1", "rate: max"}) {
    Process run(Lrd(
        {"run",
         PuppetFile(rate, {"name: a", "name: b, on_loss: continue", "name: c"}, /*on_hosts=*/true),
         "--interface", "eth0"}));
    WaitForSteps(run, "a");
    const Time paused = *model::ParseTime(Process(Lrd({"pause"})).WaitFor("is paused at (.*),"));
    for (const char* name : {"a", "b", "c"}) {
      run.WaitFor(absl::StrCat(name, " has waited .* at ", model::FormatTime(paused / 1ms * 1ms),
                               " for `lrd resume`"));
    }
    EXPECT_EQ(Status().at("paused"), true);
    kill(PidOf(run, "b"), SIGKILL);
    Process(Lrd({"rate", "0.5"})).WaitFor("is paused at");
    Process(Lrd({"resume"})).WaitFor("is at rate 0.5 from");
    WaitForSteps(run, "c");
    Process(Lrd({"rate", "max"})).WaitFor("is at rate max from");
    WaitForSteps(run, "a");
    StopPuppets();
    EXPECT_EQ(run.Wait(), 0);
  }
}

TEST(RealTimeTest, AChangeOfPaceNamesTheMemberThatHoldsItUp) {
  Process run(Lrd({"run", PuppetFile("rate: 1", {"name: a", "name: b"})}));
  WaitForSteps(run, "a");
  EXPECT_EQ(Process(Lrd({"rate", ""})).Wait(), 2);
  kill(PidOf(run, "b"), SIGSTOP);
  Process pause(Lrd({"pause", "--json"}));
  pause.WaitFor("waiting for b to agree the pace");
  kill(PidOf(run, "b"), SIGCONT);
  EXPECT_EQ(pause.json().at("paused"), true);
}

TEST(RealTimeTest, AClockThatCannotLockFailsTheRunByName) {
  Process run(Lrd({"run",
                   PuppetFile("rate: 1\nlock_bound: 1ns\nlock_timeout: 1s", {"name: a", "name: b"},
                              /*on_hosts=*/true),
                   "--interface", "eth0"}));
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.err(), ContainsRegex("[ab] was lost: its clock did not lock within 1s"));
}

TEST(RealTimeTest, ThePacedCombatCaseHasTheTraceOfTheUnpacedOne) {
  const auto run = [](const char* rate) {
    return Process(Lrd({"run", Runfile("federates/combat/combat.yaml"), "--rate", rate, "--trace",
                        "--json"}))
        .json();
  };
  const Json paced = run("300");
  EXPECT_GE(paced.at("wall_seconds"), 2);
  EXPECT_EQ(paced.at("trace"), run("max").at("trace"));
}

TEST(RealTimeTest, TheBenchmarksGiveTheirFigures) {
  for (const auto& [workload, figure] :
       {std::pair("clock", "lock_seconds"), {"realtime", "timer_p99_us"}}) {
    Words command = Lrd({"bench", workload, "--seconds", "2", "--json"});
    if (workload == std::string("clock")) command.push_back("--drift-ppm=100");
    Process bench(command);
    EXPECT_EQ(bench.Wait(), 0);
    EXPECT_TRUE(bench.json().at(figure).is_number());
  }
}

}  // namespace
}  // namespace lrd::testing
