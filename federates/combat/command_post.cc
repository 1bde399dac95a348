// The command post. It knows only what the radars report, and gives each track to the nearest
// battery that can take it: one missile, a look at the result, and then another if need be.

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "federates/combat/common.h"

namespace combat {
namespace {

// A track with no plot for this long is dropped.
constexpr std::chrono::seconds kTrackLife(15);

struct Track {
  Point position;
  lrd::Time seen{};
};

struct Stock {
  int missiles = 0;
  int free_channels = 0;
};

std::optional<size_t> ChooseBattery(const Scenario& scenario, const std::vector<Stock>& stocks,
                                    Point target) {
  std::optional<size_t> best;
  double best_distance = 0;
  for (size_t b = 0; b < stocks.size(); ++b) {
    const double distance = Distance(scenario.batteries[b].position, target);
    if (stocks[b].missiles == 0 || stocks[b].free_channels == 0 ||
        distance > scenario.batteries[b].range_km)
      continue;
    if (!best || distance < best_distance) {
      best = b;
      best_distance = distance;
    }
  }
  return best;
}

void Command(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class assignment = federate.Publish("Assignment");
  std::map<lrd::ObjectId, Track> tracks;
  std::set<lrd::ObjectId> taken;  // Under attack, or known to be gone.
  std::vector<Stock> stocks;
  stocks.reserve(scenario.batteries.size());
  for (const Battery& battery : scenario.batteries)
    stocks.push_back({battery.missiles, battery.channels});

  federate.Subscribe("Plot", [&](const lrd::Message& plot) {
    tracks[plot.Get<lrd::ObjectId>("target")] = {PositionIn(plot), plot.time};
  });
  federate.Subscribe("Verdict", [&](const lrd::Message& verdict) {
    Stock& stock = stocks.at(verdict.Get<size_t>("battery"));
    ++stock.free_channels;
    if (!verdict.Get<bool>("fired")) {
      ++stock.missiles;  // The target had gone before the launch.
    } else if (!verdict.Get<bool>("destroyed")) {
      taken.erase(verdict.Get<lrd::ObjectId>("target"));
    }
  });

  int assignments = 0;
  while (federate.Step()) {
    std::erase_if(tracks,
                  [&](const auto& t) { return federate.now() - t.second.seen > kTrackLife; });
    for (const auto& [target, track] : tracks) {
      if (taken.contains(target)) continue;
      const std::optional<size_t> battery = ChooseBattery(scenario, stocks, track.position);
      if (!battery) continue;
      --stocks[*battery].missiles;
      --stocks[*battery].free_channels;
      taken.insert(target);
      federate.Send(assignment, {{"battery", *battery}, {"target", target}});
      ++assignments;
    }
  }
  federate.Report("assignments", assignments);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Command); }
