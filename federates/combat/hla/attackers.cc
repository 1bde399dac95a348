// The raid.

#include "federates/combat/hla/common.h"

namespace combat::hla {
namespace {

void Attack(Federate& federate, const Role& role) {
  const auto aircraft_class = federate.PublishObjects("Aircraft", {"number", "wave", "x", "y"});
  const auto strike = federate.PublishInteractions("Strike", {"target"});
  Raid raid{Dice(role.seed)};
  std::map<int, Object> objects;
  federate.SubscribeInteractions("Verdict", {"battery", "target", "fired", "destroyed"},
                                 [&](const Message& m) {
                                   const Shot verdict = ShotIn(m, "destroyed");
                                   if (raid.OnVerdict(verdict))
                                     federate.Remove(objects.extract(verdict.target).mapped());
                                 });

  while (federate.Step()) {
    const Raid::News news = raid.Step(role.scenario, federate.now());
    for (const int number : news.moved) {
      const auto [x, y] = raid.flying[number].position;
      federate.Update(aircraft_class, objects[number], {{"x", x}, {"y", y}});
    }
    for (const int number : news.struck) {
      federate.Send(strike, {{"target", number}});
      federate.Remove(objects.extract(number).mapped());
    }
    for (const int number : news.new_ones) {
      const Raid::Aircraft& aircraft = raid.flying[number];
      const auto [x, y] = aircraft.position;
      objects[number] = federate.Register(
          aircraft_class, {{"number", number}, {"wave", aircraft.wave}, {"x", x}, {"y", y}});
    }
  }
}

}  // namespace
}  // namespace combat::hla

int main(int argc, char** argv) { return combat::hla::Run(argc, argv, combat::hla::Attack); }
