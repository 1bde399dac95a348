// Missile batteries. OpenRTI cannot transfer ownership, so a missile that loses its target is
// marked and deleted, and the umpire registers one in its place.

#include "federates/combat/hla/common.h"

namespace combat::hla {
namespace {

void Defend(Federate& federate, const Role& role) {
  const auto missile_class = federate.PublishObjects("Missile", {"battery", "x", "y", "disarmed"});
  const auto intercept =
      federate.PublishInteractions("Intercept", {"battery", "target", "fired", "reached"});
  const auto report = [&](const Shot& s) {
    federate.Send(
        intercept,
        {{"battery", s.battery}, {"target", s.target}, {"fired", s.fired}, {"reached", s.hit}});
  };
  Sky sky;
  federate.SubscribeObjects("Aircraft", {"number", "x", "y"}, std::ref(sky));
  Batteries batteries;
  std::map<int, Object> objects;
  federate.SubscribeInteractions("Assignment", {"battery", "target"}, [&](const Message& m) {
    const Assignment order{m.Get<int>("battery"), m.Get<int>("target")};
    if (!role.copy.Runs(order.battery)) return;
    const std::optional<int> number = batteries.Launch(role.scenario, order, sky.positions);
    if (!number) return report({order.battery, order.target});
    const auto [x, y] = batteries.missiles[*number].position;
    objects[*number] =
        federate.Register(missile_class, {{"battery", order.battery}, {"x", x}, {"y", y}});
  });

  while (federate.Step()) {
    for (const Batteries::End& end : batteries.Step(role.scenario, sky.positions)) {
      report(end.shot);
      const Object object = objects.extract(end.missile).mapped();
      if (end.stray) federate.Update(missile_class, object, {{"disarmed", true}});
      federate.Remove(object);
    }
    for (const auto& [number, missile] : batteries.missiles)
      federate.Update(missile_class, objects[number],
                      {{"x", missile.position.x}, {"y", missile.position.y}});
  }
}

}  // namespace
}  // namespace combat::hla

int main(int argc, char** argv) { return combat::hla::Run(argc, argv, combat::hla::Defend); }
