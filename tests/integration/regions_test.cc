// Subscriptions within regions, through the public SDK.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""s;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Code = Error::Code;

TEST(RegionsTest, AnObjectEntersWithItsValuesAndLeavesAsEitherMoves) {
  Federation run(12s);
  run.Add("owner", {.step = 1s}, [](Federate& f) {
    const Class thing = f.Publish("Thing");
    const ObjectId walker = f.Register(thing, "walker", {{"kind", 7}, {"x", 0}, Region{{"x", 0}}});
    f.Register(thing, "rock", {{"kind", 8}, Region{{"x", 50, 60}}});
    f.Register(thing, "weather", {{"kind", 9}});
    for (double x = 1; f.Step(); ++x) f.Update(walker, {{"x", x}, Region{{"x", x}}});
  });
  std::vector<std::string> log;
  run.Add("watcher", {.step = 1s}, [&](Federate& f) {
    f.Subscribe("Thing", {{"x", 2, 3}, {"y", -1, 1}}, LogTo(log), LogTo(log));
    while (f.Step()) {
      if (f.now() == 6s) f.MoveRegion("Thing", Region{{"x", 8}} | Region{{"x", 60, 70}});
    }
  });
  run.Finish();
  EXPECT_THAT(log, ElementsAre("0 discover weather kind=9", "2 discover walker kind=7 x=2",
                               "3 update x=3", "4 leave walker", "8 discover rock kind=8",
                               "8 discover walker kind=7 x=8", "9 leave walker"));
}

TEST(RegionsTest, AnInteractionGoesToThoseWhoseRegionItTouches) {
  Federation run(1s);
  run.Add("gun", {.step = 1s}, [](Federate& f) {
    const Class bang = f.Publish("Bang");
    for (const double x : {1.0, 5.0}) f.Send(bang, {{"x", x}, Region{{"x", x - 1, x + 1}}});
    StepToEnd(f);
  });
  std::vector<std::string> near, nowhere, all;
  const auto listener = [](std::vector<std::string>& log, const std::optional<Region>& region) {
    return [&log, region](Federate& f) {
      const auto hear = [&](const Message& m) {
        EXPECT_EQ(m.region()->boxes().at(0).at(0).upper, m.Get<double>("x") + 1);
        LogTo(log)(m);
      };
      region ? f.Subscribe("Bang", *region, hear) : f.Subscribe("Bang", hear);
      StepToEnd(f);
    };
  };
  run.Add("near", {.step = 1s}, listener(near, Region{{"x", 2, 3}}));
  run.Add("nowhere", {.step = 1s}, listener(nowhere, Region()));
  run.Add("all", {.step = 1s}, listener(all, std::nullopt));
  run.Finish();
  EXPECT_THAT(near, ElementsAre("0 interaction x=1"));
  EXPECT_THAT(nowhere, ElementsAre());
  EXPECT_THAT(all, ElementsAre("0 interaction x=1", "0 interaction x=5"));
}

TEST(RegionsTest, MistakesAreNamed) {
  EXPECT_THAT(ErrorOf(Code::kInvalidArgument, [] { Region({{"x", 2, 1}}); }),
              HasSubstr("'x' of a region cannot run from 2 to 1"));
  EXPECT_THAT(ErrorOf(Code::kInvalidArgument, [] { Region{{"x", std::nan("")}}; }),
              HasSubstr("nan"));
  EXPECT_THAT(ErrorOf(Code::kInvalidArgument, [] { (Region{{"x", 1}, {"x", 2}}); }),
              HasSubstr("named twice"));
  Federation run(1s);
  run.Add("a", {.step = 1s}, [](Federate& f) {
    f.Subscribe("Thing", [](const Message&) {});
    EXPECT_THAT(ErrorOf(Code::kNotFound, [&] { f.MoveRegion("Thing", {}); }),
                HasSubstr("'Thing' with a region"));
  });
  run.Finish();
}

// Each federate on a test host of its own. See crowd.cc.
Json RunCrowd(bool regions) {
  std::string file = "name: crowd\nuntil: 40s\nfederates:\n";
  for (int host = 1; host <= 18; ++host) {
    absl::StrAppend(&file, "  - {name: f", host, ", params: {place: ", host - 1,
                    ", regions: ", regions ? "yes" : "no", "}, run: [",
                    absl::StrJoin(OnHost(host, {Runfile("tests/integration/crowd")}), ", "),
                    "]}\n");
  }
  Process run(Lrd({"run", WriteScratchFile("crowd.yaml", file), "--interface", "eth0", "--json"}));
  EXPECT_EQ(run.Wait(), 0);
  return run.json();
}

// As if all that is multicast reached every watcher, and all that is unicast one of them.
double StreamBytesPerWatcher(const Json& run) {
  double bytes = 0;
  for (const Json& federate : run.at("federates")) {
    const Json& counters = federate.at("counters");
    bytes += counters.at("multicast_bytes").get<double>() +
             counters.at("unicast_bytes").get<double>() / 16;
  }
  return bytes;
}

TEST(RegionsTest, SixteenWatchersOfACrowdGetWhatBruteForceFindsInAFewOfTheBytes) {
  const Json with = RunCrowd(true);
  const Json without = RunCrowd(false);
  const auto bytes = [](const Json& run, int host) {
    return Member(run, absl::StrCat("f", host)).at("results").at("bytes").get<double>();
  };
  double most = 0;
  for (int host = 3; host <= 18; ++host) {
    const Json results = Member(with, absl::StrCat("f", host)).at("results");
    EXPECT_EQ(results.at("wrong"), 0);
    EXPECT_GT(results.at("entries"), 200);
    most = std::max(most, bytes(with, host) / bytes(without, host));
  }
  const double share = StreamBytesPerWatcher(with) / StreamBytesPerWatcher(without);
  std::printf("a watcher's share: %.2f%% of the streams, and at most %.2f%% on the wire\n",
              100 * share, 100 * most);
  EXPECT_LE(share, 0.03);
  // The wire also has beacons, leases and probes. They come by the second, and so by the speed.
  EXPECT_LT(most, 0.25);
}

}  // namespace
}  // namespace lrd::testing
