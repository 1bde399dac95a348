#include <chrono>
#include <iostream>

#include "lrd/federate.h"

int main() try {
  lrd::Federate federate(std::chrono::seconds(1));
  const lrd::ObjectId car = federate.Register(federate.Publish("Car"), "car", {{"x", 0.0}});
  federate.Subscribe("Car", [](const lrd::Message& message) {
    std::cout << message.sender << " is at " << message.Get<double>("x") << " m\n";
  });
  const auto speed = federate.Parameter<double>("speed");
  while (federate.Step()) {
    federate.Update(car, {{"x", speed * (lrd::ToSeconds(federate.now()) + 1)}});
  }
  federate.Report("distance", speed * lrd::ToSeconds(federate.now()));
} catch (const lrd::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
