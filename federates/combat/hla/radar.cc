// Search radars. OpenRTI has no subscription with regions, so each copy is sent every aircraft.

#include "federates/combat/hla/common.h"

namespace combat::hla {
namespace {

void Search(Federate& federate, const Role& role) {
  const auto plot = federate.PublishInteractions("Plot", {"target", "x", "y"});
  Sky sky;
  federate.SubscribeObjects("Aircraft", {"number", "x", "y"}, std::ref(sky));
  Radars radars{Dice(role.seed)};

  while (federate.Step()) {
    for (const auto& [target, at] :
         radars.Step(role.scenario, role.copy, federate.now(), sky.positions))
      federate.Send(plot, {{"target", target}, {"x", at.x}, {"y", at.y}});
  }
  Report(federate, "plots", radars.plots);
}

}  // namespace
}  // namespace combat::hla

int main(int argc, char** argv) { return combat::hla::Run(argc, argv, combat::hla::Search); }
