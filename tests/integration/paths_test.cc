// Which way data and promises travel, and what happens where the way is narrow.

#include <csignal>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"
#include "tests/integration/puppets.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""ms;
using ::testing::HasSubstr;
using ::testing::Not;

uint64_t Counter(const v1::Seat& seat, const std::string& name) {
  return seat.outcome().report().counters().at(name);
}

// The counters of all federates together, after a benchmark across the test hosts.
Json BenchOnHosts(Words arguments, const std::string& wrapper = "") {
  arguments.insert(arguments.end(),
                   {"--seconds", "1", "--json", "--interface", "eth0", "--launcher",
                    absl::StrCat(Runfile("tools/hosts.sh"), " on {} ", wrapper)});
  arguments.insert(arguments.begin(), "bench");
  Process bench(Lrd(arguments));
  EXPECT_EQ(bench.Wait(), 0);
  return bench.json().at("counters");
}

std::set<std::filesystem::path> NamedMemory() {
  return {std::filesystem::directory_iterator("/dev/shm"), {}};
}

TEST(PathsTest, SharedMemoryHasNoNameAndGoesWithAKilledFederate) {
  const auto named_before = NamedMemory();
  Process run(Lrd({"run", PuppetFile("", {"name: a", "name: b", "name: c, on_loss: continue"})}));
  const auto segments = [&] {
    const std::string maps = Contents(absl::StrCat("/proc/", PidOf(run, "a"), "/maps"));
    int count = 0;
    for (size_t at = 0; (at = maps.find("/memfd:lrd", at + 1)) != std::string::npos;) ++count;
    return count;
  };
  WaitUntil("all three segments", [&] { return segments() == 3; });
  EXPECT_EQ(NamedMemory(), named_before);
  kill(PidOf(run, "c"), SIGKILL);
  WaitUntil("one to go", [&] { return segments() == 2; });
  WaitForSteps(run, "a");
  for (const char* name : {"a", "b"}) kill(PidOf(run, name), SIGKILL);
  run.Wait();
  EXPECT_THAT(Contents("/proc/net/unix"), Not(HasSubstr("@lrd-")));
}

TEST(PathsTest, HostsThatShareAKernelShareNoMemory) {
  const Json counters = BenchOnHosts({"lockstep", "--federates", "3"});
  EXPECT_EQ(counters.at("shared_bytes"), 0);
  EXPECT_GT(counters.at("multicast_bytes"), 0);
}

TEST(PathsTest, DataGoesOnlyToItsSubscribersWithMoreClassesThanGroups) {
  static constexpr int kSteps = 200;
  Federation run(kSteps * 1ms);
  run.settings().set_transport(v1::TRANSPORT_MULTICAST);
  run.Add("bystander", {.step = 1ms}, StepToEnd);
  run.Add("publisher", {.step = 1ms}, [](Federate& f) {
    std::vector<Class> classes;
    for (int set = 1; set < 32; ++set) classes.push_back(f.Publish(absl::StrCat(set)));
    while (f.Step()) {
      for (const Class each : classes) f.Send(each, {{"data", std::string(10'000, 'x')}});
    }
  });
  for (int bit = 0; bit < 5; ++bit) {
    run.Add(absl::StrCat("subscriber", bit), {.step = 1ms}, [bit](Federate& f) {
      int received = 0;
      for (int set = 1; set < 32; ++set) {
        if ((set >> bit & 1) != 0)
          f.Subscribe(absl::StrCat(set), [&](const Message&) { ++received; });
      }
      StepToEnd(f);
      EXPECT_EQ(received, 16 * kSteps);
    });
  }
  const v1::Group group = run.Finish();
  EXPECT_LT(Counter(group.seats(0), "received_bytes"), 1'000'000);
  EXPECT_GT(Counter(group.seats(2), "received_bytes"), 16 * kSteps * 10'000);
}

TEST(PathsTest, InALargeRingAMemberHearsFewPromisesAStep) {
  constexpr int kMembers = 24;
  static constexpr int kSteps = 2000;
  Federation run(kSteps * 1ms);
  run.settings().set_transport(v1::TRANSPORT_MULTICAST);
  for (int index = 0; index < kMembers; ++index) {
    run.Add(absl::StrCat("f", index), {.step = 1ms}, [index](Federate& f) {
      const Class next = f.Publish(absl::StrCat((index + 1) % kMembers));
      int received = 0;
      f.Subscribe(absl::StrCat(index),
                  [&](const Message& m) { EXPECT_EQ(m.time, ++received * 1ms); });
      while (f.Step()) f.Send(next, {});
      EXPECT_EQ(received, kSteps);
    });
  }
  const v1::Group group = run.Finish();
  // In stream bytes, since datagrams include probes, which come by the second and not by the step.
  const auto per_step = [&](const std::string& counter) {
    uint64_t sum = 0;
    for (const v1::Seat& seat : group.seats()) sum += Counter(seat, counter);
    return sum / kMembers / kSteps;
  };
  constexpr int kMessage = 17;
  constexpr int kPromise = 25;
  // With nothing combined, every promise is multicast.
  EXPECT_LT(per_step("multicast_bytes"), kMessage + kPromise / 4);
  // To the hub, and to the next in the ring.
  EXPECT_LE(per_step("unicast_bytes"), 2 * kPromise);
}

TEST(PathsTest, EveryMessageArrivesWithSmallSocketBuffers) {
  const std::string small = "env LD_PRELOAD=" + Runfile("tests/integration/libsmall_buffers.so");
  for (const char* offload : {"off", "on"}) {
    Hosts({"offload", offload});
    const Json counters = BenchOnHosts({"fanout", "--federates", "4", "--bytes", "1024"}, small);
    EXPECT_LT(counters.at("repairs_sent").get<int>() * 20, counters.at("multicast_sent"));
    BenchOnHosts({"lockstep", "--federates", "4", "--bytes", "300000"}, small);
  }
}

// Last, since the limit stays.
TEST(PathsTest, ASlowLinkCausesNoStormOfRepairs) {
  Hosts({"limit", "1", "100mbit", "10ms"});
  const Json counters = BenchOnHosts({"fanout", "--federates", "4", "--bytes", "1024"});
  EXPECT_LT(counters.at("repairs_sent").get<int>() * 5, counters.at("multicast_sent"));
}

}  // namespace
}  // namespace lrd::testing
