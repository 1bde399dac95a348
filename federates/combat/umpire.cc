// The umpire. It also takes over each stray missile, disarms it, and a step later removes it.

#include "federates/combat/common.h"

namespace combat {
namespace {

void Judge(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class verdict = federate.Publish("Verdict");
  federate.Publish("Missile");
  Umpire umpire{Dice(federate.seed())};
  federate.Subscribe("Aircraft", [&](const lrd::Message& m) {
    if (m.kind == lrd::Message::Kind::kDiscover)
      umpire.OnTakeOff(m.Get<int>("number"), m.Get<int>("wave"));
  });
  federate.Subscribe("Missile", [&](const lrd::Message& m) {
    if (m.kind == lrd::Message::Kind::kDiscover) umpire.OnLaunch(m.Get<int>("battery"));
  });
  federate.Subscribe("Strike",
                     [&](const lrd::Message& m) { umpire.OnStrike(m.Get<int>("target")); });
  federate.Subscribe("Intercept", [&](const lrd::Message& m) {
    const Shot s = umpire.Judge(scenario, ShotIn(m, "reached"));
    federate.Send(
        verdict,
        {{"battery", s.battery}, {"target", s.target}, {"fired", s.fired}, {"destroyed", s.hit}});
  });
  std::vector<lrd::ObjectId> strays;
  std::vector<lrd::ObjectId> disarmed;
  int taken_over = 0;
  federate.OnOwnership([&](const lrd::Ownership& news) {
    if (news.kind == lrd::Ownership::Kind::kOffered) federate.Acquire(news.object.object);
    if (news.kind == lrd::Ownership::Kind::kAcquired) strays.push_back(news.object.object);
  });
  KeepInCheckpoints(federate, umpire, disarmed, taken_over);

  while (federate.Step()) {
    for (const lrd::ObjectId missile : disarmed) federate.Remove(missile);
    disarmed = std::exchange(strays, {});
    for (const lrd::ObjectId missile : disarmed) federate.Update(missile, {{"disarmed", true}});
    taken_over += disarmed.size();
  }
  for (const auto& [name, total] : umpire.Conclude(scenario, federate.now()))
    federate.Report(name, total);
  federate.Report("strays_taken_over", taken_over);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Judge); }
