// A plant and its controller, at different rates. As a rule, each sees what the other sent a step
// before. With `same_instant`, the controller answers a measurement before the plant moves on.

#include "federates/examples/spring.h"
#include "lrd/federate.h"

namespace control_loop {
namespace {

void RunPlant(lrd::Federate& federate, bool same_instant) {
  const lrd::Class measurement = federate.Publish("Measurement");
  double force = 0;
  federate.Subscribe("Command", [&](const lrd::Message& m) { force = m.Get<double>("force"); });
  Plant plant;
  while (federate.Step()) {
    federate.Send(measurement, {{"position", plant.position}});
    while (same_instant && federate.Iterate()) {
    }
    plant.Step(force);
  }
  federate.Report("position", plant.position);
}

void RunController(lrd::Federate& federate, bool same_instant) {
  const lrd::Class command = federate.Publish("Command");
  double position = 0;
  federate.Subscribe("Measurement",
                     [&](const lrd::Message& m) { position = m.Get<double>("position"); });
  Controller controller;
  while (federate.Step()) {
    if (same_instant) federate.Iterate();
    federate.Send(command, {{"force", controller.Step(position)}});
  }
}

}  // namespace
}  // namespace control_loop

// Takes "plant" or "controller", and then "same-instant" if that is wanted.
int main(int argc, char** argv) {
  const bool is_plant = argc > 1 && std::string_view(argv[1]) == "plant";
  const bool same_instant = argc > 2 && std::string_view(argv[2]) == "same-instant";
  lrd::Options options;
  options.step = lrd::Hertz(is_plant ? control_loop::kPlantHertz : control_loop::kControllerHertz);
  if (same_instant) options.lookahead = lrd::Time(0);
  lrd::Federate federate(options);
  (is_plant ? control_loop::RunPlant : control_loop::RunController)(federate, same_instant);
}
