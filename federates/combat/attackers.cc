// The raid. Each aircraft flies its waypoints until it strikes or is destroyed.

#include <map>
#include <string>
#include <vector>

#include "federates/combat/common.h"

namespace combat {
namespace {

struct Aircraft {
  Point position;
  std::vector<Point> route;  // What is left of it, with the next waypoint last.
  double km_per_step = 0;

  // Returns true when it has reached the end of its route.
  bool Fly() {
    for (double km = km_per_step; !route.empty(); route.pop_back()) {
      km = MoveToward(position, route.back(), km);
      if (km < 0) return false;
    }
    return true;
  }
};

Aircraft TakeOff(const Wave& wave, Dice& dice) {
  const Point offset{dice.Between(-wave.spread_km, wave.spread_km),
                     dice.Between(-wave.spread_km, wave.spread_km)};
  std::vector<Point> route(wave.waypoints.rbegin(), wave.waypoints.rend());
  for (size_t i = 1; i < route.size(); ++i)
    route[i] = {route[i].x + offset.x, route[i].y + offset.y};
  return {route.back(), route, KmPerStep(wave.speed_mps)};
}

void Attack(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class aircraft_class = federate.Publish("Aircraft");
  const lrd::Class strike = federate.Publish("Strike");
  std::map<lrd::ObjectId, Aircraft> flying;
  federate.Subscribe("Verdict", [&](const lrd::Message& verdict) {
    const auto target = verdict.Get<lrd::ObjectId>("target");
    if (verdict.Get<bool>("destroyed") && flying.erase(target) != 0) federate.Remove(target);
  });

  Dice dice(federate.seed());
  std::vector<int> launched(scenario.waves.size());
  while (federate.Step()) {
    for (auto entry = flying.begin(); entry != flying.end();) {
      auto& [id, aircraft] = *entry;
      if (aircraft.Fly()) {
        federate.Send(strike, {{"target", id}});
        federate.Remove(id);
        entry = flying.erase(entry);
      } else {
        federate.Update(id, {{"x", aircraft.position.x}, {"y", aircraft.position.y}});
        ++entry;
      }
    }
    for (size_t w = 0; w < scenario.waves.size(); ++w) {
      const Wave& wave = scenario.waves[w];
      while (launched[w] < wave.aircraft &&
             wave.start + launched[w] * wave.spacing <= federate.now()) {
        const Aircraft aircraft = TakeOff(wave, dice);
        const lrd::ObjectId id = federate.Register(
            aircraft_class, wave.name + "/" + std::to_string(++launched[w]),
            {{"wave", w}, {"x", aircraft.position.x}, {"y", aircraft.position.y}});
        flying[id] = aircraft;
      }
    }
  }
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Attack); }
