// The command post.

#include "federates/combat/common.h"

namespace combat {
namespace {

void Command(lrd::Federate& federate, const Scenario& scenario) {
  const lrd::Class assignment = federate.Publish("Assignment");
  CommandPost post(scenario);
  federate.Subscribe("Plot", [&](const lrd::Message& m) {
    post.OnPlot(m.Get<int>("target"), PositionIn(m), m.time);
  });
  federate.Subscribe("Verdict",
                     [&](const lrd::Message& m) { post.OnVerdict(ShotIn(m, "destroyed")); });
  KeepInCheckpoints(federate, post);

  while (federate.Step()) {
    for (const Assignment& order : post.Step(scenario, federate.now()))
      federate.Send(assignment, {{"battery", order.battery}, {"target", order.target}});
  }
  federate.Report("assignments", post.assignments);
}

}  // namespace
}  // namespace combat

int main() { return combat::Run(combat::Command); }
