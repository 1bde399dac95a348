// Joining, leaving and observing, through the public SDK.

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "proto/client.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

#ifdef __SANITIZE_ADDRESS__
// GCC has the function, but not its header.
extern "C" size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(MembershipTest, ALateJoinerDiscoversEachObjectOnceWithItsCurrentValues) {
  Federation run;
  std::atomic<bool> done = false;
  const auto joiner = [&](Federate& f) {
    std::map<ObjectId, Time> updated;
    f.Subscribe("Thing", [&](const Message& m) {
      EXPECT_EQ(updated.contains(m.object), m.kind != Message::Kind::kDiscover);
      updated[m.object] = Time(m.Get<int64_t>("sent"));
    });
    for (int steps = 0; f.Step() && (steps < 5 || updated.size() < 1000); ++steps) {
      EXPECT_EQ(updated.size(), std::min<int64_t>(f.now() / 1ms * 10, 1000));
      for (const auto& [id, sent] : updated) ASSERT_EQ(sent, f.now() - 1ms);
    }
    done = true;
  };
  run.Add("owner", {.step = 1ms}, [&](Federate& f) {
    const Class thing = f.Publish("Thing");
    std::vector<ObjectId> things;
    while (f.Step() && !done) {
      if (f.now() == 1ms) run.Join("joiner", {.step = 1ms}, joiner);
      for (const ObjectId id : things) f.Update(id, {{"sent", f.now().count()}});
      for (int i = 0; i < 10 && things.size() < 1000; ++i)
        things.push_back(f.Register(thing, "", {{"sent", f.now().count()}}));
      std::this_thread::sleep_for(1ms);  // So that the join mostly falls among the registrations.
    }
  });
  run.Finish();
}

TEST(MembershipTest, OneThatLeavesHoldsNobodyBackAndItsLastMessagesArrive) {
  Federation run;
  run.Add("early", {.step = 1s}, [](Federate& f) {
    const Class note = f.Publish("Note");
    f.AdvanceTo(9s);
    f.Send(note, {});
    f.SendAt(20s, note, {});
  });
  std::vector<std::string> log;
  run.Add("late", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Note",
                [&](const Message& m) { log.push_back(absl::StrCat("note ", m.time / 1s)); });
    f.OnDeparture(
        [&](const Departure& d) { log.push_back(absl::StrCat(d.name, " left ", d.time / 1s)); });
    EXPECT_TRUE(f.AdvanceTo(11s));
    EXPECT_TRUE(f.AdvanceTo(30s));
  });
  run.Finish();
  EXPECT_THAT(log, ElementsAre("note 10", "note 20", "early left 20"));
}

TEST(MembershipTest, AJoinerAfterTheLastInstantFindsTheRunOver) {
  Federation run(3s);

  run.Add("a", {.step = 1s}, [&](Federate& f) {
    const Class note = f.Publish("Note");
    while (f.Step()) f.Send(note, {});
    run.Join("late", {.step = 1s}, [&](Federate& late) {
      late.Subscribe("Note", [](const Message&) { ADD_FAILURE() << "it got a message"; });
      EXPECT_FALSE(late.Step());
      EXPECT_EQ(late.now(), 3s);
    });
    WaitUntil("its admission", [&] {
      return run.client()
                 .Call(&rpc::Time::GetStatus, rpc::Ref(Federation::kId))
                 ->admissions_size() == 2;
    });
  });
  run.Finish();
}

TEST(MembershipTest, ANameCannotBeTakenTwice) {
  Federation run;
  run.Add("a", {}, [&](Federate& f) {
    f.Synchronize("started");
    EXPECT_THAT(ErrorOf(Error::Code::kAlreadyExists, [&] { Federate(run.Address("a")).Start(); }),
                HasSubstr("taken"));
  });
  run.Finish();
}

TEST(MembershipTest, AnObserverThatStopsListeningSlowsNobodyAndIsToldWhatItMissed) {
  Federation run;
  std::atomic<bool> listening = false;
  std::atomic<bool> flooded = false;
  std::atomic<bool> caught_up = false;
  run.Add("model", {.step = 1ms}, [&](Federate& f) {
    const ObjectId self = f.Register(f.Publish("State"), "self");
    const std::string block(100'000, 'x');
    f.Start();
    WaitUntil("the observer", [&] { return listening.load(); });
    for (int step = 0; step < 500 && f.Step(); ++step) f.Update(self, {{"data", block}});
    flooded = true;
    while (f.Step() && !caught_up) {
      f.Update(self, {{"after", true}});
      std::this_thread::sleep_for(1ms);
    }
  });
  std::vector<std::string> log;
  run.Add("viewer", {.constrained = false},
          [&](Federate& f) {
            EXPECT_THAT(ErrorOf(Error::Code::kWrongState, [&] { f.Publish("State"); }),
                        HasSubstr("observer"));
            const auto note = [&](const Message& m) {
              if (m.kind == Message::Kind::kDiscover) log.emplace_back("discovered");
              if (m.kind == Message::Kind::kRemove) log.emplace_back("removed");
              if (m.Find("after")) caught_up = true;
            };
            f.Subscribe("State", note, note);
            f.OnDeparture([&](const Departure& d) {
              // It may fall behind again before it has discovered anything afresh.
              if (log.back() == "removed") return;
              log.emplace_back(d.kind == Departure::Kind::kMissed ? "missed" : "left");
            });
            while (log.empty()) f.Poll(kForever);
            listening = true;
            WaitUntil("the flood", [&] { return flooded.load(); });
            while (!caught_up) f.Poll(kForever);
          })
      .mutable_terms()
      ->set_observer(true);
  run.Finish();
  log.resize(4);
  EXPECT_THAT(log, ElementsAre("discovered", "missed", "removed", "discovered"));
}

TEST(MembershipTest, AnObserverDiscoversMoreThanItMayLagBy) {
  constexpr int kObjects = 400;
  Federation run;
  std::atomic<int> known = 0;
  run.Add("model", {.step = 1ms}, [&](Federate& f) {
    const Class state = f.Publish("State");
    const std::string block(100'000, 'x');
    for (int i = 0; i < kObjects && f.Step(); ++i) f.Register(state, "", {{"data", block}});
    run.Join("viewer", {.constrained = false, .observer = true}, [&](Federate& viewer) {
      viewer.Subscribe("State", [&](const Message&) { ++known; });
      viewer.OnDeparture([](const Departure& d) { ASSERT_NE(d.kind, Departure::Kind::kMissed); });
      while (known < kObjects) viewer.Poll(kForever);
    });
    WaitUntil("the viewer", [&] { return !f.Step() || known >= kObjects; });
  });
  run.Finish();
  EXPECT_EQ(known, kObjects);
}

int64_t MemoryInUse() {
#ifdef __SANITIZE_ADDRESS__
  // The sanitizer's own resident memory creeps up, though the heap stands still.
  return __sanitizer_get_current_allocated_bytes();
#else
  malloc_trim(0);  // Or a leak could hide in what earlier tests have freed.
  return std::stoull(Words(absl::StrSplit(Contents("/proc/self/statm"), ' '))[1]) * getpagesize();
#endif
}

TEST(MembershipTest, TenMillionStepsWithASlowSubscriberLeaveMemoryFlat) {
  constexpr int kSteps = 10'000'000;
  constexpr int kStretch = 500'000;
  Federation run(kSteps * 1ms);
  run.Add("fast", {.step = 1ms, .constrained = false}, [](Federate& f) {
    const ObjectId self = f.Register(f.Publish("State"));
    while (f.Step()) f.Update(self, {{"x", 1.5}});
  });
  run.Add("slow", {.step = 1ms, .regulating = false}, [](Federate& f) {
    int received = 0;
    f.Subscribe("State", [&](const Message&) { ++received; });
    std::vector<int64_t> samples;
    for (int step = 0; f.Step(); ++step) {
      if (step % 5000 == 0) std::this_thread::sleep_for(2ms);
      // Long enough for the background thread to fill the inbox.
      if (step % 10'000 == 0 && step < kStretch / 2) std::this_thread::sleep_for(200ms);
      // Not at the end, when the publisher may have gone, and freed what it kept.
      if (step % kStretch == 0 && step > 0 && step < kSteps) samples.push_back(MemoryInUse());
    }
    EXPECT_EQ(received, kSteps + 1);
    // A leak shows in every stretch. Buffers double only a few times, but at any time.
    std::vector<int64_t> growth;
    for (size_t i = 1; i < samples.size(); ++i) growth.push_back(samples[i] - samples[i - 1]);
    std::ranges::sort(growth);
    const int64_t usual = growth[growth.size() / 2];
    const int64_t total = samples.back() - samples.front();
    std::cout << "memory grew by " << usual << " bytes in the median stretch, and " << total
              << " in all\n";
    EXPECT_LT(usual, kStretch / 2);
    EXPECT_LT(total, 24 << 20);
  });
  run.Finish();
}

}  // namespace
}  // namespace lrd::testing
