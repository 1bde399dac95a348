// Objects and attributes that change hands, through the public SDK.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""s;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Code = Error::Code;
using Kind = Ownership::Kind;
using Log = std::vector<std::string>;

std::string Describe(const Ownership& news) {
  constexpr const char* kKinds[] = {"offered", "requested", "acquired", "divested"};
  return absl::StrCat(ToSeconds(news.object.time), " ", kKinds[static_cast<int>(news.kind)], " ",
                      news.object.object_name, "(", absl::StrJoin(news.attributes, " "), ") ",
                      news.other);
}

Federation::Model Watcher(Log& log) {
  return [&log](Federate& f) {
    f.Subscribe("Tank", LogTo(log), LogTo(log));
    StepToEnd(f);
  };
}

// Takes what it is offered, and then counts on from the value of x that came with it.
Federation::Model Taker(Log& log, Time leaves = kForever) {
  return [&log, leaves](Federate& f) {
    f.Publish("Tank");
    f.Subscribe("Tank", [](const Message&) {});
    std::map<ObjectId, int> mine;
    f.OnOwnership([&](const Ownership& news) {
      log.push_back(Describe(news));
      if (news.kind == Kind::kOffered) f.Acquire(news.object.object, news.attributes);
      if (news.kind == Kind::kAcquired) mine[news.object.object] = news.object.Get<int>("x");
      if (news.kind == Kind::kDivested) mine.erase(news.object.object);
    });
    while (f.Step() && f.now() < leaves) {
      for (auto& [tank, x] : mine) f.Update(tank, {{"x", ++x}});
    }
  };
}

TEST(OwnershipTest, TheFirstToAskGetsAnOfferAfterTheOwnersLastUpdate) {
  Federation run(8s);
  Log giver, first, second, seen;
  run.Add("giver", {.step = 1s}, [&](Federate& f) {
    const Class tanks = f.Publish("Tank");
    const ObjectId tank = f.Register(tanks, "t", {{"x", 0}, {"fuel", 5}});
    f.OnOwnership([&](const Ownership& news) { giver.push_back(Describe(news)); });
    f.Offer(tank);
    f.UpdateAt(5s, tank, {{"x", 10}});
    f.AdvanceTo(2s);
    EXPECT_FALSE(f.Owns(tank));
    ErrorOf(Code::kNotFound, [&] { f.Update(tank, {{"x", 1}}); });
    EXPECT_THAT(ErrorOf(Code::kAlreadyExists, [&] { f.Register(tanks, "t"); }),
                HasSubstr("gave away"));
  });
  run.Add("b", {.step = 1s}, Taker(second));
  run.Add("a", {.step = 1s}, Taker(first));
  run.Add("watcher", {.step = 1s}, Watcher(seen));
  run.Finish();
  EXPECT_THAT(giver, ElementsAre("1 divested t() a"));
  EXPECT_THAT(first, ElementsAre("0 offered t() giver", "5 acquired t() giver"));
  EXPECT_THAT(second, ElementsAre("0 offered t() giver"));
  EXPECT_THAT(seen, ElementsAre("0 discover t x=0 fuel=5", "5 update x=10", "6 update x=10 fuel=5",
                                "6 update x=11", "7 update x=12", "8 update x=13"));
}

TEST(OwnershipTest, ALentAttributeIsTheBorrowersUntilItLeaves) {
  Federation run(8s);
  Log holder, borrower, late;
  run.Add("holder", {.step = 1s}, [&](Federate& f) {
    const ObjectId tank =
        f.Register(f.Publish("Tank"), "t", {{"x", 0}, {"fuel", 5}, Region{{"lane", 0}}});
    f.OnOwnership([&](const Ownership& news) { holder.push_back(Describe(news)); });
    f.Offer(tank, {"x"});
    f.AdvanceTo(3s);
    EXPECT_THAT(ErrorOf(Code::kWrongState, [&] { f.Update(tank, {{"x", 1}}); }),
                HasSubstr("lent that to borrower"));
    EXPECT_THAT(ErrorOf(Code::kWrongState, [&] { f.Offer(tank); }),
                HasSubstr("while borrower has its 'x'"));
    f.UpdateAt(5s, tank, {{"fuel", 4}, Region{{"lane", 1}}});
    f.AdvanceTo(6s);
    EXPECT_TRUE(f.Owns(tank, "x"));
    f.Update(tank, {{"x", 50}});
    StepToEnd(f);
  });
  run.Add("borrower", {.step = 1s}, Taker(borrower, 5s));
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Tank", {{"lane", 1}}, LogTo(late));
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(holder, ElementsAre("1 divested t(x) borrower", "6 acquired t(x) borrower"));
  EXPECT_THAT(late, ElementsAre("5 discover t x=1 fuel=4", "7 update x=1", "7 update x=50"));
}

TEST(OwnershipTest, AnOwnerAnswersARequestOrKeepsWhatItHas) {
  Federation run(8s);
  Log asker, seen;
  run.Add("owner", {.step = 1s}, [&](Federate& f) {
    const Class tanks = f.Publish("Tank");
    const ObjectId kept = f.Register(tanks, "kept", {{"x", 1}});
    f.Register(tanks, "spare", {{"x", 2}});
    EXPECT_THAT(ErrorOf(Code::kWrongState, [&] { f.Offer(kept); }),
                HasSubstr("ownership callback"));
    f.OnOwnership([&](const Ownership& news) {
      if (news.object.object != kept) f.Transfer(news.object.object, news.other, news.attributes);
    });
    EXPECT_THAT(ErrorOf(Code::kNotFound, [&] { f.Transfer(kept, "watcher"); }),
                HasSubstr("has not asked"));
    StepToEnd(f);
  });
  run.Add("asker", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Tank", [&](const Message& m) { f.Acquire(m.object); });
    f.OnOwnership([&](const Ownership& news) {
      asker.push_back(Describe(news));
      f.Remove(news.object.object);
    });
    StepToEnd(f);
  });
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    f.Subscribe(
        "Tank",
        [&](const Message& m) {
          LogTo(seen)(m);
          if (m.object_name == "kept") f.RequestValues(m.object);
        },
        LogTo(seen));
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(asker, ElementsAre("2 acquired spare() owner"));
  EXPECT_THAT(seen, ElementsAre("0 discover kept x=1", "0 discover spare x=2", "2 update x=1",
                                "3 update x=2", "3 remove spare"));
}

TEST(OwnershipTest, WhatAFederateLeavesBehindGoesToOneHeir) {
  for (const bool lost : {false, true}) {
    Federation run;
    Log first, second, seen;
    v1::Terms& terms = *run.Add("owner", {.step = 1s},
                                [&](Federate& f) {
                                  const ObjectId tank =
                                      f.Register(f.Publish("Tank"), "t", {{"x", 0}});
                                  f.Step();
                                  f.Update(tank, {{"x", 10}});
                                  f.AdvanceTo(3s);
                                  if (lost) f.Abandon("it failed");
                                })
                            .mutable_terms();
    terms.set_bequeaths(true);
    terms.set_on_loss(v1::LOSS_POLICY_CONTINUE);
    run.settings().set_until_ns(Time(9s).count());
    run.Add("a", {.step = 1s}, Taker(first));
    run.Add("b", {.step = 1s}, Taker(second));
    run.Add("watcher", {.step = 1s}, Watcher(seen));
    run.Finish();
    EXPECT_THAT(first, ElementsAre("4 offered t() owner", "5 acquired t() owner"));
    EXPECT_THAT(second, ElementsAre("4 offered t() owner"));
    EXPECT_THAT(seen,
                ElementsAre("0 discover t x=0", "1 update x=10", "6 update x=10", "6 update x=11",
                            "7 update x=12", "8 update x=13", "9 update x=14"));
  }
}

TEST(OwnershipTest, AnHeirThatSetsItsCallbackLateStillGetsEveryValue) {
  Federation run(9s);
  run.Add("owner", {.step = 1s},
          [&](Federate& f) {
            const ObjectId tank = f.Register(f.Publish("Tank"), "t", {{"x", 1}, {"y", 2}});
            f.AdvanceTo(3s);
            f.Update(tank, {{"x", 10}});
          })
      .mutable_terms()
      ->set_bequeaths(true);
  Log inherited;
  run.Add("heir", {.step = 1s}, [&](Federate& f) {
    f.Publish("Tank");
    f.Subscribe("Tank", [](const Message&) {});
    f.AdvanceTo(2s);
    f.OnOwnership([&](const Ownership& news) {
      news.kind == Kind::kOffered ? f.Acquire(news.object.object) : LogTo(inherited)(news.object);
    });
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(inherited, ElementsAre(AllOf(HasSubstr("x=10"), HasSubstr("y=2"))));
}

}  // namespace
}  // namespace lrd::testing
