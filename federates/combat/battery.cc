// Missile batteries. A missile that loses its target is handed over to the umpire.

#include "federates/combat/common.h"

namespace combat {
namespace {

void Defend(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class missile_class = federate.Publish("Missile");
  const lrd::Class intercept = federate.Publish("Intercept");
  const auto report = [&](const Shot& s) {
    federate.Send(
        intercept,
        {{"battery", s.battery}, {"target", s.target}, {"fired", s.fired}, {"reached", s.hit}});
  };
  Sky sky;
  federate.Subscribe("Aircraft", std::ref(sky), std::ref(sky));
  Batteries batteries;
  std::map<int, lrd::ObjectId> objects;
  federate.Subscribe("Assignment", [&](const lrd::Message& m) {
    const Assignment order{m.Get<int>("battery"), m.Get<int>("target")};
    if (!Copy{federate.index(), federate.count()}.Runs(order.battery)) return;
    const std::optional<int> number = batteries.Launch(scenario, order, sky.positions);
    if (!number) return report({order.battery, order.target});
    const auto [x, y] = batteries.missiles[*number].position;
    objects[*number] =
        federate.Register(missile_class, "", {{"battery", order.battery}, {"x", x}, {"y", y}});
  });
  // An offer goes to the first who asks, so there is nothing to decide.
  federate.OnOwnership([](const lrd::Ownership&) {});
  KeepInCheckpoints(federate, batteries, objects, sky.numbers, sky.positions);

  while (federate.Step()) {
    for (const Batteries::End& end : batteries.Step(scenario, sky.positions)) {
      report(end.shot);
      const lrd::ObjectId object = objects.extract(end.missile).mapped();
      end.stray ? federate.Offer(object) : federate.Remove(object);
    }
    for (const auto& [number, missile] : batteries.missiles)
      federate.Update(objects[number], {{"x", missile.position.x}, {"y", missile.position.y}});
  }
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Defend); }
