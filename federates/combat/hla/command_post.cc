// The command post.

#include "federates/combat/hla/common.h"

namespace combat::hla {
namespace {

void Command(Federate& federate, const Role& role) {
  const auto assignment = federate.PublishInteractions("Assignment", {"battery", "target"});
  CommandPost post(role.scenario);
  federate.SubscribeInteractions("Plot", {"target", "x", "y"}, [&](const Message& m) {
    post.OnPlot(m.Get<int>("target"), PositionIn(m), m.time);
  });
  federate.SubscribeInteractions("Verdict", {"battery", "target", "fired", "destroyed"},
                                 [&](const Message& m) { post.OnVerdict(ShotIn(m, "destroyed")); });

  while (federate.Step()) {
    for (const Assignment& order : post.Step(role.scenario, federate.now()))
      federate.Send(assignment, {{"battery", order.battery}, {"target", order.target}});
  }
  Report(federate, "assignments", post.assignments);
}

}  // namespace
}  // namespace combat::hla

int main(int argc, char** argv) { return combat::hla::Run(argc, argv, combat::hla::Command); }
