// Runs the simulator over a range of seeds, or shows one run in full.

#include <cstdio>

#include "CLI/CLI.hpp"
#include "absl/strings/str_format.h"
#include "tests/sim/checkers.h"
#include "tests/sim/scheduler.h"
#include "tests/sim/simulation.h"

namespace lrd::sim {
namespace {

void Show(const Scenario& scenario, const Record& record) {
  absl::PrintF("%s", scenario.ToString());
  const auto ms = [](Instant time) {
    return time == kNever ? -1 : Seconds(time - Scheduler().now()) * 1e3;
  };
  for (const Life& life : record.lives) {
    absl::PrintF("\n%s, member %d: started at %s, %.3f ms; resigned %.3f ms; evicted %.3f ms; %s\n",
                 life.role->name, life.member, life.start.ToString(), ms(life.started),
                 ms(life.resigned), ms(life.evicted), life.failure.ToString());
    for (const Life::Sent& sent : life.sent)
      absl::PrintF("  sent %s at %.3f ms\n", sent.event.ToString(), ms(sent.when));
    for (const Life::Told& told : life.told) absl::PrintF("  told %s\n", told.event.ToString());
    for (const Deed& deed : life.deeds) absl::PrintF("  trader %s\n", deed.ToString());
  }
  absl::PrintF("\n%s %s\n", v1::Group::Phase_Name(record.group.phase()), record.group.error());
}

int Main(int argc, char** argv) {
  uint64_t first = 1;
  uint64_t count = 1;
  int most_failures = 1;
  bool show = false;
  CLI::App app("LRD's seeded simulator");
  app.add_option("--seed", first, "The first seed");
  app.add_option("--count", count, "How many seeds to run");
  app.add_option("--failures", most_failures, "Stop after this many have failed");
  app.add_flag("--show", show, "Print the scenario, and all that each federate sent and was told");
  CLI11_PARSE(app, argc, argv);

  int failures = 0;
  uint64_t seed = first;
  uint64_t fixed_rosters = 0;
  uint64_t evictions = 0;
  uint64_t datagrams = 0;
  uint64_t checkpoints = 0;
  uint64_t handovers = 0;
  for (; seed < first + count && failures < most_failures; ++seed) {
    const Scenario scenario = Scenario::FromSeed(seed);
    const Record record = Simulate(scenario);
    if (show) Show(scenario, record);
    fixed_rosters += scenario.HasFixedRoster() ? 1 : 0;
    evictions += std::ranges::count_if(record.lives,
                                       [](const Life& life) { return life.evicted != kNever; });
    datagrams += record.datagrams;
    checkpoints += record.checkpoints.size();
    for (const Life& life : record.lives)
      handovers += std::ranges::count_if(life.deeds, [](const Deed& d) {
        return d.kind == Deed::Kind::kGained && !d.other.empty();
      });
    const std::vector<std::string> faults = Check(scenario, record);
    if (faults.empty()) continue;
    ++failures;
    absl::PrintF("seed %d: %s\n", seed, faults.front());
    std::fflush(stdout);
  }
  absl::PrintF(
      "%d seeds, %d failed; %d traces compared, %d evictions, %d checkpoints, %d handovers, %d "
      "datagrams\n",
      seed - first, failures, fixed_rosters, evictions, checkpoints, handovers, datagrams);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace lrd::sim

int main(int argc, char** argv) { return lrd::sim::Main(argc, argv); }
