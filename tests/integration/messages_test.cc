// Interactions, objects and values, through the public SDK.

#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""s;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum Error::Code;

// Logs a class's messages as "TIME KIND NAME X".
void Log(Federate& f, const std::string& class_name, std::vector<std::string>& log) {
  const auto note = [&log](const Message& m) {
    constexpr const char* kKinds[] = {"interaction", "discover", "update", "remove"};
    log.push_back(absl::StrCat(m.time / 1s, " ", kKinds[static_cast<int>(m.kind)], " ",
                               m.object_name, " ", m.Get("x", -1)));
  };
  f.Subscribe(class_name, note, note);
}

TEST(MessagesTest, ValuesKeepTheirTypes) {
  Federation run(0s);
  run.Add("a", {}, [](Federate& f) {
    v1::Tag proto;
    proto.set_ns(42);
    f.Send(f.Publish("All"), {{"int", -7},
                              {"big", UINT64_MAX},
                              {"real", 1.5},
                              {"yes", true},
                              {"text", std::string("a\0b", 3)},
                              {"proto", proto},
                              {"time", 2s}});
  });
  run.Add("b", {}, [](Federate& f) {
    f.Subscribe("All", [](const Message& m) {
      EXPECT_EQ(m.sender, "a");
      EXPECT_EQ(m.Get<int>("int"), -7);
      EXPECT_EQ(m.Get<double>("int"), -7);
      EXPECT_EQ(m.Get<uint64_t>("big"), UINT64_MAX);
      EXPECT_EQ(m.Get<float>("real"), 1.5);
      EXPECT_TRUE(m.Get<bool>("yes"));
      EXPECT_EQ(m.Get("time", 0s), 2s);
      EXPECT_EQ(m.Get("absent", "none"), "none");
      EXPECT_EQ(m.Get<std::string>("text"), std::string("a\0b", 3));
      EXPECT_EQ(m.Get<v1::Tag>("proto").ns(), 42);
      ErrorOf(kInvalidArgument, [&] { m.Get<int>("real"); });
      ErrorOf(kInvalidArgument, [&] { m.Get<int64_t>("big"); });
      ErrorOf(kInvalidArgument, [&] { m.Get<unsigned>("int"); });
      ErrorOf(kInvalidArgument, [&] { m.Get<double>("text"); });
      EXPECT_THAT(ErrorOf(kNotFound, [&] { m.Get<int>("nit"); }), HasSubstr("it has int, big"));
    });
    EXPECT_EQ(f.Poll(kForever), 1);
  });
  run.Finish();
}

TEST(MessagesTest, AnObjectIsDiscoveredUpdatedAndRemovedOneStepAfterEachCall) {
  Federation run(9s);
  run.Add("owner", {.step = 1s}, [](Federate& f) {
    const Class car = f.Publish("Car");
    const ObjectId first = f.Register(car, "first", {{"x", 1}});
    ErrorOf(kAlreadyExists, [&] { f.Register(car, "first"); });
    f.Step();
    f.Update(first, {{"x", 2}});
    f.UpdateAt(4s, first, {{"x", 3}});
    f.Remove(first);
    ErrorOf(kNotFound, [&] { f.Update(first, {}); });
    f.Step();
    f.Register(car, "second");
    f.AdvanceTo(6s);
  });
  std::vector<std::string> log;
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    Log(f, "Car", log);
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(log, ElementsAre("0 discover first 1", "1 update  2", "2 discover second -1",
                               "4 update  3", "4 remove first -1", "7 remove second -1"));
}

TEST(MessagesTest, ALateSubscriptionStartsWithCurrentValuesAndUnsubscribingEndsIt) {
  Federation run(9s);
  run.Add("owner", {.step = 1s}, [](Federate& f) {
    const ObjectId car = f.Register(f.Publish("Car"), "car");
    while (f.Step()) f.Update(car, {{"x", f.now() / 1s}});
  });
  std::vector<std::string> log;
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    f.AdvanceTo(3s);
    Log(f, "Car", log);
    f.AdvanceTo(6s);
    f.Unsubscribe("Car");
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_THAT(log, ElementsAre("5 discover car 3", "5 update  4", "6 update  5"));
}

TEST(MessagesTest, ReceiveOrderKeepsTheSendersOrderAndArrivesBeforeASyncPoint) {
  Federation run;
  run.Add("a", {}, [](Federate& f) {
    const Class count = f.Publish("Count", Order::kReceive);
    f.Start();
    for (int n = 0; n < 100'000; ++n) f.Send(count, {{"n", n}});
    f.Synchronize("sent");
  });
  run.Add("b", {}, [](Federate& f) {
    int next = 0;
    f.Subscribe("Count", [&](const Message& m) { ASSERT_EQ(m.Get<int>("n"), next++); });
    f.Synchronize("sent");
    EXPECT_EQ(next, 100'000);
  });
  run.Finish();
}

TEST(MessagesTest, EverySizeArrivesWholeOrIsRefused) {
  constexpr size_t kLimit = 256 << 20;
  const std::vector<size_t> sizes = {0, 1, 1400, 8900, 65'000, 65'536, 16'777'217, kLimit};
  std::vector<uint64_t> words(kLimit / 8 + 1);
  std::seed_seq seed{1};
  std::ranges::generate(words, std::mt19937_64(seed));
  const std::string_view bytes = Bytes(words.data(), kLimit + 1).contents;
  Federation run(9s);
  run.Add("a", {.step = 1s}, [&](Federate& f) {
    const Class blob = f.Publish("Blob");
    for (const size_t size : sizes) {
      f.Step();
      f.Send(blob, {{"data", bytes.substr(0, size)}});
    }
    EXPECT_THAT(ErrorOf(kInvalidArgument, [&] { f.Send(blob, {{"data", bytes}}); }),
                HasSubstr("256 MiB"));
  });
  std::vector<size_t> received;
  run.Add("b", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Blob", [&](const Message& m) {
      received.push_back(m.At("data").bytes.size());
      EXPECT_TRUE(bytes.starts_with(m.At("data").bytes));
    });
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_EQ(received, sizes);
}

TEST(MessagesTest, FederatesThatEachSendMoreThanTheWindowInOneStepDoNotDeadlock) {
  for (const Order order : {Order::kTimestamp, Order::kReceive}) {
    Federation run(3s);
    for (const char* name : {"a", "b", "c"}) {
      run.Add(name, {.step = 1s}, [order](Federate& f) {
        const Class bulk = f.Publish("Bulk", order);
        int received = 0;
        f.Subscribe("Bulk", [&](const Message&) { ++received; });
        const std::string block(10'000, 'x');
        while (f.Step() && f.now() < 3s) {
          for (int i = 0; i < 1000; ++i) f.Send(bulk, {{"data", block}});
        }
        f.Synchronize("done");
        EXPECT_EQ(received, 2 * 3 * 1000);
      });
    }
    run.Finish();
  }
}

TEST(MessagesTest, AStepThatOutgrowsItsCapFailsTheRunByName) {
  Federation run;
  run.Add("flood", {.step = 1s}, [](Federate& f) {
    const Class bulk = f.Publish("Bulk");
    f.Step();
    ErrorOf(kRunFailed, [&] {
      for (int i = 0; i < 100; ++i) f.Send(bulk, {{"data", std::string(100'000, 'x')}});
      StepToEnd(f);
    });
  });
  run.Add("small", {.step = 1s, .max_step_bytes = 4 << 20}, [](Federate& f) {
    f.Subscribe("Bulk", {});
    ErrorOf(kLimitExceeded, [&] { StepToEnd(f); });
  });
  EXPECT_THAT(run.Wait().error(), HasSubstr("more than 4 MiB of messages, mostly from flood"));
}

TEST(MessagesTest, AFederateHasParametersResultsAndASeedOfItsOwn) {
  std::set<uint64_t> seeds;
  for (const uint64_t seed : {1, 1, 2}) {
    Federation run;
    run.settings().set_seed(seed);
    for (const char* name : {"a", "b"}) {
      run.Add(name, {},
              [](Federate& f) {
                EXPECT_EQ(f.Parameter<Time>("delay"), 2s);
                EXPECT_EQ(f.Parameter("absent", 5s), 5s);
                EXPECT_EQ(f.Parameter("delay", "none"), "2s");
                ErrorOf(kInvalidArgument, [&] { f.Parameter<int>("delay"); });
                EXPECT_THAT(ErrorOf(kNotFound, [&] { f.Parameter<int>("dealy"); }),
                            HasSubstr("'delay'"));
                f.Report("seed", 0);
                f.Report("seed", f.seed());
              })
          .mutable_parameters()
          ->insert({"delay", "2s"});
    }
    const v1::Group group = run.Finish();
    for (const v1::Seat& seat : group.seats()) {
      ASSERT_EQ(seat.outcome().results_size(), 1);
      seeds.insert(seat.outcome().results(0).unsigned_integer());
    }
  }
  EXPECT_EQ(seeds.size(), 4);
}

TEST(MessagesTest, EqualProtobufMessagesAreEqualBytes) {
  v1::Role rising;
  v1::Role falling;
  for (int i = 0; i < 100; ++i) {
    (*rising.mutable_parameters())[std::to_string(i)] = "x";
    (*falling.mutable_parameters())[std::to_string(99 - i)] = "x";
  }
  const Field field("role", rising);
  EXPECT_EQ(field.bytes(), Field("role", falling).bytes());
  EXPECT_EQ((Value{"role", field.type(), field.bytes()}.As<v1::Role>().parameters_size()), 100);
}

TEST(MessagesTest, ArraysKeepTheirTypeAndShape) {
  Federation run(1s);
  const std::vector<float> grid = {1, 2, 3, 4, 5, 6};
  run.Add("a", {.step = 1s}, [&](Federate& f) {
    const Class data = f.Publish("Data");
    const std::string_view contents = Bytes(grid.data(), sizeof(float) * grid.size()).contents;
    f.Send(data, {{"row", grid}, {"grid", Array{"f4 2 3", contents}}});
    EXPECT_THAT(ErrorOf(Error::Code::kInvalidArgument,
                        [&] { f.Send(data, {{"grid", Array{"f4 2 2", contents}}}); }),
                HasSubstr("do not fit the layout"));
    StepToEnd(f);
  });
  int received = 0;
  run.Add("b", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Data", [&](const Message& m) {
      ++received;
      EXPECT_EQ(m.Get<std::vector<float>>("row"), grid);
      EXPECT_EQ(m.Get<std::vector<float>>("grid"), grid);
      EXPECT_EQ(m.Get<Array>("grid").layout, "f4 2 3");
      EXPECT_THAT(
          ErrorOf(Error::Code::kInvalidArgument, [&] { m.Get<std::vector<double>>("row"); }),
          HasSubstr("is an array of f4"));
    });
    StepToEnd(f);
  });
  run.Finish();
  EXPECT_EQ(received, 1);
}

}  // namespace
}  // namespace lrd::testing
