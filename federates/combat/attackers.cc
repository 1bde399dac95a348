// The raid.

#include "federates/combat/common.h"

namespace combat {
namespace {

void Attack(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class aircraft_class = federate.Publish("Aircraft");
  const lrd::Class strike = federate.Publish("Strike");
  Raid raid{Dice(federate.seed())};
  std::map<int, lrd::ObjectId> objects;
  federate.Subscribe("Verdict", [&](const lrd::Message& m) {
    const Shot verdict = ShotIn(m, "destroyed");
    if (raid.OnVerdict(verdict)) federate.Remove(objects.extract(verdict.target).mapped());
  });
  KeepInCheckpoints(federate, raid, objects);

  while (federate.Step()) {
    const Raid::News news = raid.Step(scenario, federate.now());
    for (const int number : news.moved) {
      const auto [x, y] = raid.flying[number].position;
      federate.Update(objects[number], {{"x", x}, {"y", y}, lrd::Region{{"x", x}, {"y", y}}});
    }
    for (const int number : news.struck) {
      federate.Send(strike, {{"target", number}});
      federate.Remove(objects.extract(number).mapped());
    }
    for (const int number : news.new_ones) {
      const Raid::Aircraft& aircraft = raid.flying[number];
      const auto [x, y] = aircraft.position;
      objects[number] = federate.Register(aircraft_class, aircraft.name,
                                          {{"number", number},
                                           {"wave", aircraft.wave},
                                           {"x", x},
                                           {"y", y},
                                           lrd::Region{{"x", x}, {"y", y}}});
    }
  }
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Attack); }
