// The cases of features.py in C++. feature_federate.py has the same for Python and plain gRPC.

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "lrd/federate.h"

namespace lrd {
namespace {

void Run() {
  Federate federate(std::chrono::seconds(1));
  const auto feature = federate.Parameter<std::string>("feature");
  const auto count = federate.Parameter<int>("objects");
  const bool publishes = federate.index() == 0;
  const Class thing = federate.Publish("Thing");
  std::vector<ObjectId> objects(publishes ? count : 0);
  for (ObjectId& object : objects) object = federate.Register(thing, "", {{"x", 0.0}});

  double seen = 0;
  const auto on_message = [&](const Message& message) {
    if (message.Get<double>("x") != ToSeconds(message.time) &&
        message.kind == Message::Kind::kUpdate)
      throw std::runtime_error("an update has the wrong value");
    ++seen;
  };
  const auto tenth = [&] {
    const double from = ToSeconds(federate.now());
    return Region{{"i", from, from + count / 10.0}};
  };
  if (feature == "ownership") {
    federate.OnOwnership([&](const Ownership& news) {
      if (news.kind == Ownership::Kind::kOffered) federate.Acquire(news.object.object);
      if (news.kind != Ownership::Kind::kAcquired) return;
      federate.Offer(news.object.object);
      ++seen;
    });
    for (const ObjectId object : objects) federate.Offer(object);
    objects.clear();
  } else if (!publishes) {
    feature == "regions" ? federate.Subscribe("Thing", tenth(), on_message)
                         : federate.Subscribe("Thing", on_message);
  }
  if (feature == "checkpoints") federate.OnSave([] { return ""; }, [](std::string_view) {});

  federate.Step();
  const auto began = std::chrono::steady_clock::now();
  const bool placed = feature == "regions";
  while (federate.Step()) {
    if (placed && !publishes) federate.MoveRegion("Thing", tenth());
    const double x = ToSeconds(federate.now()) + 1;
    double i = 0;
    for (const ObjectId object : objects) {
      placed ? federate.Update(object, {{"x", x}, Region{{"i", i++}}})
             : federate.Update(object, {{"x", x}});
    }
  }
  federate.Report("seconds", ToSeconds(std::chrono::steady_clock::now() - began));
  federate.Report("seen", seen);
}

}  // namespace
}  // namespace lrd

int main() try { lrd::Run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
