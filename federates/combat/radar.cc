// Search radars. Each copy is sent only the aircraft in the squares around its sites.

#include "federates/combat/common.h"

namespace combat {
namespace {

void Search(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class plot = federate.Publish("Plot");
  const Copy copy{federate.index(), federate.count()};
  lrd::Region reach;
  for (size_t site = 0; site < scenario.radars.size(); ++site) {
    const auto [x, y] = scenario.radars[site].position;
    const double km = scenario.radars[site].range_km;
    if (copy.Runs(site)) reach |= {{"x", x - km, x + km}, {"y", y - km, y + km}};
  }
  Sky sky;
  federate.Subscribe("Aircraft", reach, std::ref(sky), std::ref(sky));
  Radars radars{Dice(federate.seed())};
  KeepInCheckpoints(federate, radars, sky.numbers, sky.positions);

  while (federate.Step()) {
    for (const auto& [target, at] : radars.Step(scenario, copy, federate.now(), sky.positions))
      federate.Send(plot, {{"target", target}, {"x", at.x}, {"y", at.y}});
  }
  federate.Report("plots", radars.plots);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Search); }
