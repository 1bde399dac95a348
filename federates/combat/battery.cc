// Missile batteries. A missile flies straight at its target, until it gets there, the target has
// gone, or it has flown the battery's range.

#include <map>
#include <vector>

#include "federates/combat/common.h"

namespace combat {
namespace {

struct Missile {
  lrd::ObjectId id = 0;
  size_t battery = 0;
  lrd::ObjectId target = 0;
  Point position;
  double km_left = 0;
};

void Defend(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class missile_class = federate.Publish("Missile");
  const lrd::Class intercept = federate.Publish("Intercept");
  const auto report = [&](size_t battery, lrd::ObjectId target, bool fired, bool reached) {
    federate.Send(
        intercept,
        {{"battery", battery}, {"target", target}, {"fired", fired}, {"reached", reached}});
  };

  std::map<lrd::ObjectId, Point> aircraft;
  TrackAircraft(federate, aircraft);
  std::vector<Missile> missiles;
  federate.Subscribe("Assignment", [&](const lrd::Message& order) {
    const auto site = order.Get<size_t>("battery");
    const auto target = order.Get<lrd::ObjectId>("target");
    if (!IsMine(federate, site)) return;
    if (!aircraft.contains(target)) return report(site, target, /*fired=*/false, /*reached=*/false);
    const Battery& battery = scenario.batteries.at(site);
    const lrd::ObjectId id = federate.Register(
        missile_class, "",
        {{"battery", site}, {"x", battery.position.x}, {"y", battery.position.y}});
    missiles.push_back({id, site, target, battery.position, battery.range_km});
  });

  // Returns true while the missile flies on.
  const auto fly = [&](Missile& missile) {
    const auto target = aircraft.find(missile.target);
    const double km = KmPerStep(scenario.batteries[missile.battery].missile_speed_mps);
    const bool reached =
        target != aircraft.end() && MoveToward(missile.position, target->second, km) >= 0;
    missile.km_left -= km;
    if (!reached && target != aircraft.end() && missile.km_left > 0) {
      federate.Update(missile.id, {{"x", missile.position.x}, {"y", missile.position.y}});
      return true;
    }
    report(missile.battery, missile.target, /*fired=*/true, reached);
    federate.Remove(missile.id);
    return false;
  };
  while (federate.Step()) {
    for (auto missile = missiles.begin(); missile != missiles.end();) {
      missile = fly(*missile) ? missile + 1 : missiles.erase(missile);
    }
  }
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Defend); }
