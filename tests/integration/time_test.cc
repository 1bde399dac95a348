// The rules of time, through the public SDK.

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""s;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using enum Error::Code;

void WaitForEvents(Federate& f) {
  while (f.NextEvent()) {
  }
}

TEST(TimeTest, AFederateThatAsksForForeverKeepsAnsweringOneThatSteps) {
  Federation run;
  run.Add("idle", {}, [](Federate& f) {
    const Class pong = f.Publish("Pong");
    f.Subscribe("Ping", [&](const Message&) { f.Send(pong, {}); });
    WaitForEvents(f);
    EXPECT_EQ(f.now(), kForever);
  });
  run.Add("stepper", {.step = 1ms}, [](Federate& f) {
    const Class ping = f.Publish("Ping");
    int pongs = 0;
    f.Subscribe("Pong", [&](const Message& m) { EXPECT_EQ(m.time, pongs++ * 100ms + 1ms); });
    for (int step = 0; step < 100'000 && f.Step(); ++step) {
      if (step % 100 == 0) f.Send(ping, {});
    }
    EXPECT_EQ(pongs, 1000);
  });
  run.Finish();
}

TEST(TimeTest, ARequestForForeverIsGrantedAtAnEventThatIsSentLater) {
  Federation run;
  std::atomic<bool> waiting = false;
  run.Add("a", {}, [&](Federate& f) {
    f.Subscribe("E", {});
    f.Start();
    f.RequestNextEvent();
    waiting = true;
    EXPECT_TRUE(f.NextEvent());
    EXPECT_EQ(f.now(), 5s);
    EXPECT_FALSE(f.NextEvent());
  });
  run.Add("b", {}, [&](Federate& f) {
    const Class event = f.Publish("E");
    f.Start();
    WaitUntil("the request", [&] { return waiting.load(); });
    f.SendAt(5s, event, {});
    WaitForEvents(f);
  });
  run.Finish();
}

TEST(TimeTest, AnIdleGapCostsTheSameHoweverLongItIs) {
  constexpr int kGaps = 200;
  for (const Time gap : {10ns, Time(1s)}) {
    Federation run;
    for (const char* name : {"a", "b", "c"}) {
      run.Add(name, {.lookahead = 1ns}, [=](Federate& f) {
        for (int n = 1; n <= kGaps; ++n) f.NextEvent(n * gap);
        EXPECT_EQ(f.now(), kGaps * gap);
      });
    }
    // The bytes of its stream, unlike its datagrams, do not depend on timers.
    const auto counters = run.Finish().seats(0).outcome().report().counters();
    EXPECT_LT(counters.at("unicast_bytes") / 2, kGaps * 200) << gap.count();
  }
}

TEST(TimeTest, ARequestAndItsReplyFitInOneInstant) {
  Federation run(9s);
  run.Add("client", {}, [](Federate& f) {
    const Class request = f.Publish("Request");
    f.Subscribe("Reply", {});
    f.AdvanceTo(3s);
    f.Send(request, {});
    EXPECT_TRUE(f.NextEvent());
    EXPECT_EQ(f.now(), 3s);
    EXPECT_EQ(f.microstep(), 2);
  });
  run.Add("server", {}, [](Federate& f) {
    const Class reply = f.Publish("Reply");
    f.Subscribe("Request", [&](const Message&) { f.SendAt(f.now(), reply, {}); });
    WaitForEvents(f);
  });
  run.Finish();
}

TEST(TimeTest, FederatesThatConvergeAfterDifferentCountsLeaveTheInstantTogether) {
  Federation run(2s);
  for (const auto& [name, rounds] : {std::pair("a", 3), {"b", 7}}) {
    run.Add(name, {.step = 1s, .lookahead = 0s}, [rounds](Federate& f) {
      const Class guess = f.Publish("Guess");
      int heard = 0;
      f.Subscribe("Guess", [&](const Message&) { ++heard; });
      for (int sent = 0; f.Step(); sent = heard = 0) {
        do {
          // Each guess but the first answers one from the other side, up to the last that it has.
          for (; sent < std::min(heard + 1, 3) || (sent < rounds && heard == 3); ++sent)
            f.Send(guess, {});
        } while (f.Iterate());
        EXPECT_EQ(heard, 10 - rounds);
      }
    });
  }
  run.Finish();
}

TEST(TimeTest, AZeroDelayLoopThatNeverEndsIsReported) {
  Federation run;
  for (const char* name : {"a", "b"}) {
    run.Add(name, {.max_microsteps = 500}, [](Federate& f) {
      const Class ball = f.Publish("Ball");
      f.Subscribe("Ball", [&](const Message&) { f.Send(ball, {}); });
      f.AdvanceTo(2s);
      f.Send(ball, {});
      EXPECT_THROW(WaitForEvents(f), Error);
    });
  }
  EXPECT_THAT(run.Wait().error(),
              ::testing::ContainsRegex("zero-delay loop through [ab] and [ab] .* at 2s"));
}

TEST(TimeTest, SendingIntoThePastGivesTheEarliestLegalTime) {
  Federation run;
  run.Add("a", {.lookahead = 5s}, [](Federate& f) {
    const Class event = f.Publish("E");
    f.AdvanceTo(1s);
    EXPECT_THAT(ErrorOf(kInvalidArgument, [&] { f.SendAt(2s, event, {}); }),
                HasSubstr("the earliest legal time is 6s"));
    ErrorOf(kInvalidArgument, [&] { f.AdvanceTo(0s); });
    // What was promised stands until time has passed it.
    f.SetLookahead(1s);
    EXPECT_EQ(f.earliest_send(), 6s);
    f.AdvanceTo(7s);
    EXPECT_EQ(f.earliest_send(), 8s);
    f.SetLookahead(3s);
    EXPECT_EQ(f.earliest_send(), 10s);
  });
  run.Finish();
}

TEST(TimeTest, AFastSendersLaterMessageWaitsForASlowSendersEarlierOne) {
  Federation run(10s);
  std::atomic<bool> sent = false;
  run.Add("fast", {.constrained = false}, [&](Federate& f) {
    f.SendAt(9s, f.Publish("E"), {});
    f.Resign();
    sent = true;
  });
  run.Add("slow", {}, [&](Federate& f) {
    const Class event = f.Publish("E");
    f.Start();
    WaitUntil("the fast sender", [&] { return sent.load(); });
    f.SendAt(5s, event, {});
  });
  std::vector<Time> times;
  run.Add("receiver", {.regulating = false}, [&](Federate& f) {
    f.Subscribe("E", [&](const Message& m) { times.push_back(m.time); });
    WaitForEvents(f);
    EXPECT_EQ(f.now(), 10s);
  });
  run.Finish();
  EXPECT_THAT(times, ElementsAre(5s, 9s));
}

TEST(TimeTest, SixtyAndTwentyHertzMeetAndTheEndIsInclusive) {
  Federation run(100s);
  std::map<int, std::vector<Time>> times = {{20, {}}, {60, {}}};
  for (auto& [hertz, steps] : times) {
    run.Add(absl::StrCat(hertz), {.step = Hertz(hertz)}, [&steps](Federate& f) {
      while (f.Step()) steps.push_back(f.now());
    });
  }
  run.Finish();
  ASSERT_EQ(times[60].size(), 6001);
  ASSERT_EQ(times[20].size(), 2001);
  for (size_t n = 0; n < times[20].size(); ++n) ASSERT_EQ(times[20][n], times[60][3 * n]);
}

TEST(TimeTest, AFederateThatIsNeitherRegulatingNorConstrainedJustPolls) {
  Federation run;
  run.Add("model", {.step = 1s}, [](Federate& f) {
    const Class tick = f.Publish("Tick");
    bool stopped = false;
    f.Subscribe("Stop", [&](const Message& m) { stopped = !m.timestamped; });
    while (f.Step() && !stopped) f.Send(tick, {});
  });
  run.Add("cockpit", {.regulating = false, .constrained = false}, [](Federate& f) {
    const Class stop = f.Publish("Stop");
    f.Subscribe("Tick", [&](const Message& m) {
      if (m.time == 50s) f.Send(stop, {});
    });
    while (!f.finished()) f.Poll(kForever);
  });
  run.Finish();
}

TEST(TimeTest, ADayOfMixedTimeSettingsRunsToItsEnd) {
  constexpr Time kDay = std::chrono::hours(24);
  Federation run(kDay);
  for (const bool regulating : {true, false}) {
    for (const bool constrained : {true, false}) {
      const Time step = constrained ? Time(1s) : Time(500ms);
      run.Add(absl::StrCat("r", regulating, "c", constrained),
              {.step = step, .regulating = regulating, .constrained = constrained},
              [=](Federate& f) {
                const Class state = f.Publish("State");
                int64_t timed = 0;
                f.Subscribe("State", [&](const Message& m) { timed += m.timestamped ? 1 : 0; });
                while (f.Step()) f.Send(state, {{"x", 1.5}});
                EXPECT_EQ(f.now(), kDay);
                if (!constrained) return;
                EXPECT_EQ(timed, kDay / 500ms + (regulating ? 0 : kDay / 1s));
              });
    }
  }
  run.Finish();
}

TEST(TimeTest, WithNoEndSetAFollowerStopsOnceTheRegulatorsHaveGone) {
  Federation run;
  run.Add("model", {.step = 1s}, [](Federate& f) { f.AdvanceTo(5s); });
  run.Add("follower", {.step = 1s, .regulating = false}, [](Federate& f) {
    StepToEnd(f);
    EXPECT_EQ(f.now(), 6s);
  });
  run.Finish();
}

TEST(TimeTest, AProgramWithItsOwnLoopAdvancesWithoutBlocking) {
  Federation run(3s);
  std::atomic<int> turns = 0;
  run.Add("held", {.step = 1s}, [&](Federate& f) {
    f.Start();
    WaitUntil("the other's loop", [&] { return turns > 100; });
    StepToEnd(f);
  });
  run.Add("looping", {.step = 1s}, [&](Federate& f) {
    while (!f.finished()) {
      if (!f.advancing()) f.RequestStep();
      f.Poll();
      if (f.advancing()) {
        ++turns;
        ErrorOf(kWrongState, [&] { f.RequestAdvanceTo(9s); });
      }
    }
    EXPECT_EQ(f.now(), 3s);
  });
  run.Finish();
}

TEST(TimeTest, AWaitNamesItsCauseAndCanTimeOutBeCancelledAndResume) {
  Federation run;
  std::atomic<bool> release = false;
  run.Add("stalled", {.step = 1s}, [&](Federate& f) {
    f.AdvanceTo(2s);
    WaitUntil("the release", [&] { return release.load(); });
    f.Synchronize("end");
  });
  Federate* waiter = nullptr;
  std::string logged;
  const auto log = [&](const std::string& line) {
    if (waiter == nullptr) return;
    logged = line;
    waiter->Cancel();
  };
  run.Add("waiter", {.step = 1s, .warn_after = 200ms, .log = log}, [&](Federate& f) {
    f.AdvanceTo(2s);
    EXPECT_THAT(ErrorOf(kTimedOut, [&] { f.AdvanceTo(3s, 10ms); }),
                HasSubstr("for stalled to advance"));
    waiter = &f;
    ErrorOf(kCancelled, [&] { f.AdvanceTo(3s); });
    EXPECT_THAT(logged, ContainsRegex("^waiter has waited [0-9.]+m?s at 2s for stalled to advance: "
                                      "messages may still come for 3s, and this federate asked "
                                      "for 3s$"));
    waiter = nullptr;
    std::jthread canceller([&] { f.Cancel(); });
    ErrorOf(kCancelled, [&] { f.AdvanceTo(3s); });
    ErrorOf(kTimedOut, [&] { f.Synchronize("end", 10ms); });
    release = true;
    f.Synchronize("end");
    EXPECT_TRUE(f.AdvanceTo(3s));
  });
  run.Finish();
}

TEST(TimeTest, AWaiterThatWasHeldUpSkipsTheWarningsThatItMissed) {
  Federation run(1s);
  std::atomic<bool> release = false;
  run.Add("stalled", {.step = 1s}, [&](Federate& f) {
    f.Start();
    WaitUntil("the release", [&] { return release.load(); });
  });
  std::vector<std::string> lines;
  const auto log = [&](const std::string& line) {
    if (!absl::StrContains(line, "for stalled to advance")) return;
    lines.push_back(line);
    if (lines.size() == 1) std::this_thread::sleep_for(100ms);  // As a debugger would hold it.
    if (lines.size() == 2) release = true;
  };
  run.Add("waiter", {.step = 1s, .warn_after = 10ms, .log = log}, StepToEnd);
  run.Finish();
  ASSERT_GE(lines.size(), 2);
  EXPECT_THAT(lines[1], Not(ContainsRegex("waited [248]0ms")));
}

TEST(TimeTest, AWaitIsLoggedThoughItIsSpreadOverManyShortCalls) {
  Federation run(1s);
  std::atomic<bool> polled = false;
  std::atomic<bool> retried = false;
  run.Add("stalled", {.step = 1s}, [&](Federate& f) {
    f.Start();
    WaitUntil("both lines", [&] { return polled && retried; });
  });
  const auto logging_to = [](std::atomic<bool>& flag) {
    return Options{.step = 1s, .warn_after = 200ms, .log = [&flag](const std::string& line) {
                     if (absl::StrContains(line, "stalled to advance")) flag = true;
                   }};
  };
  run.Add("poller", logging_to(polled), [&](Federate& f) {
    f.Start();
    f.RequestAdvanceTo(1s);
    WaitUntil("the grant", [&] {
      f.Poll();
      return !f.advancing();
    });
  });
  run.Add("retrier", logging_to(retried), [&](Federate& f) {
    f.Start();
    while (!retried) {
      try {
        f.AdvanceTo(1s, 5ms);
        return;
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), kTimedOut);
      }
    }
  });
  run.Finish();
}

TEST(TimeTest, ARelayLoopGivesOneTraceWhateverTheTimeouts) {
  std::set<std::string> traces;
  for (const Time timeout : {0ns, 20'000ns, kForever}) {
    Federation run(2s);
    run.settings().set_trace(true);
    for (int i = 0; i < 3; ++i) {
      run.Add(absl::StrCat("relay", i), {.lookahead = i * 1ms}, [i, timeout](Federate& f) {
        const Class next = f.Publish(absl::StrCat((i + 1) % 3));
        f.Subscribe(absl::StrCat(i),
                    [&](const Message& m) { f.Send(next, {{"hops", m.Get<int>("hops") + 1}}); });
        f.Send(next, {{"hops", 0}});
        while (!f.finished()) {
          try {
            f.NextEvent(kForever, timeout);
          } catch (const Error& error) {
            ASSERT_EQ(error.code(), kTimedOut);
            std::this_thread::yield();
          }
        }
      });
    }
    traces.insert(run.Finish().seats(0).outcome().trace());
  }
  EXPECT_EQ(traces.size(), 1);
  EXPECT_NE(*traces.begin(), "");
}

TEST(TimeTest, NobodyPassesASyncPointUntilAllHaveReachedItAsOften) {
  Federation run;
  std::atomic<int> arrivals = 0;
  for (const char* name : {"a", "b", "c"}) {
    run.Add(name, {}, [&](Federate& f) {
      for (int round = 1; round <= 20; ++round) {
        ++arrivals;
        f.Synchronize("round");
        EXPECT_GE(arrivals, 3 * round);
      }
    });
  }
  run.Finish();
}

}  // namespace
}  // namespace lrd::testing
