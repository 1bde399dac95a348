// The umpire. It also registers a disarmed missile in place of each stray, and a step later removes
// it.

#include "federates/combat/hla/common.h"

namespace combat::hla {
namespace {

void Judge(Federate& federate, const Role& role) {
  const auto verdict =
      federate.PublishInteractions("Verdict", {"battery", "target", "fired", "destroyed"});
  const auto missile_class = federate.PublishObjects("Missile", {"battery", "x", "y", "disarmed"});
  Umpire umpire{Dice(role.seed)};
  federate.SubscribeObjects("Aircraft", {"number", "wave"}, [&](const Message& m) {
    if (m.Has("number")) umpire.OnTakeOff(m.Get<int>("number"), m.Get<int>("wave"));
  });
  std::map<Object, std::pair<int, Point>> missiles;  // The battery and the position.
  std::vector<std::pair<int, Point>> strays;
  federate.SubscribeObjects("Missile", {"battery", "x", "y", "disarmed"}, [&](const Message& m) {
    auto& [battery, position] = missiles[m.object];
    if (m.Has("battery")) umpire.OnLaunch(battery = m.Get<int>("battery"));
    if (m.Has("x")) position = PositionIn(m);
    if (m.Has("disarmed")) strays.emplace_back(battery, position);
    if (m.values.empty()) missiles.erase(m.object);
  });
  federate.SubscribeInteractions("Strike", {"target"},
                                 [&](const Message& m) { umpire.OnStrike(m.Get<int>("target")); });
  federate.SubscribeInteractions("Intercept", {"battery", "target", "fired", "reached"},
                                 [&](const Message& m) {
                                   const Shot s = umpire.Judge(role.scenario, ShotIn(m, "reached"));
                                   federate.Send(verdict, {{"battery", s.battery},
                                                           {"target", s.target},
                                                           {"fired", s.fired},
                                                           {"destroyed", s.hit}});
                                 });
  std::vector<Object> disarmed;
  int taken_over = 0;

  while (federate.Step()) {
    for (const Object& missile : std::exchange(disarmed, {})) federate.Remove(missile);
    for (const auto& [battery, at] : std::exchange(strays, {}))
      disarmed.push_back(federate.Register(
          missile_class, {{"battery", battery}, {"x", at.x}, {"y", at.y}, {"disarmed", true}}));
    taken_over += disarmed.size();
  }
  for (const auto& [name, total] : umpire.Conclude(role.scenario, federate.now()))
    Report(federate, name, total);
  Report(federate, "strays_taken_over", taken_over);
}

}  // namespace
}  // namespace combat::hla

int main(int argc, char** argv) { return combat::hla::Run(argc, argv, combat::hla::Judge); }
