// The umpire rolls the dice for each intercept, keeps the score, and prints the outcome.

#include <cstdio>
#include <map>
#include <vector>

#include "federates/combat/common.h"

namespace combat {
namespace {

struct WaveScore {
  int flew = 0;
  int destroyed = 0;
  int struck = 0;
};

struct BatteryScore {
  int fired = 0;
  int kills = 0;
};

void PrintRow(const std::string& name, const WaveScore& s) {
  std::printf("%-12s %8d %10d %7d %13d\n", name.c_str(), s.flew, s.destroyed, s.struck,
              s.flew - s.destroyed - s.struck);
}

void PrintOutcome(lrd::Federate& federate, const Scenario& scenario,
                  const std::vector<WaveScore>& waves, const std::vector<BatteryScore>& batteries) {
  std::printf("Outcome after %g s\n\n", lrd::ToSeconds(federate.now()));
  std::printf("%-12s %8s %10s %7s %13s\n", "wave", "aircraft", "destroyed", "struck",
              "still flying");
  WaveScore raid;
  for (size_t w = 0; w < waves.size(); ++w) {
    PrintRow(scenario.waves[w].name, waves[w]);
    raid = {raid.flew + waves[w].flew, raid.destroyed + waves[w].destroyed,
            raid.struck + waves[w].struck};
  }
  PrintRow("all", raid);

  std::printf("\n%-12s %8s %10s %7s\n", "battery", "missiles", "fired", "kills");
  int fired = 0;
  for (size_t b = 0; b < batteries.size(); ++b) {
    std::printf("%-12s %8d %10d %7d\n", scenario.batteries[b].name.c_str(),
                scenario.batteries[b].missiles, batteries[b].fired, batteries[b].kills);
    fired += batteries[b].fired;
  }
  federate.Report("aircraft", raid.flew);
  federate.Report("destroyed", raid.destroyed);
  federate.Report("struck", raid.struck);
  federate.Report("missiles_fired", fired);
}

void Judge(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class verdict = federate.Publish("Verdict");
  std::vector<WaveScore> waves(scenario.waves.size());
  std::vector<BatteryScore> batteries(scenario.batteries.size());
  std::map<lrd::ObjectId, WaveScore*> flying;
  Dice dice(federate.seed());

  federate.Subscribe("Aircraft", [&](const lrd::Message& aircraft) {
    if (aircraft.kind != lrd::Message::Kind::kDiscover) return;
    WaveScore& wave = waves.at(aircraft.Get<size_t>("wave"));
    ++wave.flew;
    flying[aircraft.object] = &wave;
  });
  federate.Subscribe("Missile", [&](const lrd::Message& missile) {
    if (missile.kind == lrd::Message::Kind::kDiscover)
      ++batteries.at(missile.Get<size_t>("battery")).fired;
  });
  federate.Subscribe("Strike", [&](const lrd::Message& strike) {
    // One that was destroyed while the verdict was on its way does not count.
    if (const auto aircraft = flying.extract(strike.Get<lrd::ObjectId>("target")))
      ++aircraft.mapped()->struck;
  });
  federate.Subscribe("Intercept", [&](const lrd::Message& intercept) {
    const auto site = intercept.Get<size_t>("battery");
    const auto target = intercept.Get<lrd::ObjectId>("target");
    const bool destroyed = intercept.Get<bool>("reached") && flying.contains(target) &&
                           dice.Chance(scenario.batteries.at(site).kill_probability);
    if (destroyed) {
      ++flying.extract(target).mapped()->destroyed;
      ++batteries[site].kills;
    }
    federate.Send(verdict, {{"battery", site},
                            {"target", target},
                            {"fired", intercept.Get<bool>("fired")},
                            {"destroyed", destroyed}});
  });

  while (federate.Step()) {
  }
  PrintOutcome(federate, scenario, waves, batteries);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Judge); }
