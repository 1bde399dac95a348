// Search radars. On each scan, a radar sends a plot for every aircraft that it detects.

#include <map>
#include <vector>

#include "federates/combat/common.h"

namespace combat {
namespace {

void Search(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class plot = federate.Publish("Plot");
  std::map<lrd::ObjectId, Point> aircraft;
  TrackAircraft(federate, aircraft);

  Dice dice(federate.seed());
  std::vector<lrd::Time> next_scan(scenario.radars.size());
  int plots = 0;
  while (federate.Step()) {
    for (size_t site = 0; site < scenario.radars.size(); ++site) {
      const Radar& radar = scenario.radars[site];
      if (!IsMine(federate, site) || federate.now() < next_scan[site]) continue;
      next_scan[site] += radar.scan;
      for (const auto& [id, position] : aircraft) {
        const double distance = Distance(radar.position, position);
        if (!dice.Chance(
                DetectionProbability(distance, radar.range_km, radar.detection_probability)))
          continue;
        federate.Send(plot, {{"target", id}, {"x", position.x}, {"y", position.y}});
        ++plots;
      }
    }
  }
  federate.Report("plots", plots);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Search); }
